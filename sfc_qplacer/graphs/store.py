"""The rows of graphs and of their members."""

import datetime
import enum
import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa
from oslo_utils import timeutils

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.graphs import ledger
from sfc_qplacer.graphs.errors import NotFound
from sfc_qplacer.graphs.tables import graphs, members, replays

#: The columns of a graph that has no work pending.
AT_REST = {"lease": None, "lease_until": None, "undoing": False, "progress": ""}


class Status(enum.StrEnum):
    PENDING_CREATE = "PENDING_CREATE"
    ACTIVE = "ACTIVE"
    #: Creating it failed, and all of it was undone.
    ERROR = "ERROR"
    PENDING_HEAL = "PENDING_HEAL"
    PENDING_DELETE = "PENDING_DELETE"
    #: Something of it could not be removed; deleting it tries again.
    DELETE_FAILED = "DELETE_FAILED"


class Role(enum.StrEnum):
    """A member's part in the work that is pending. Without any, all are kept."""

    KEPT = "kept"
    NEW = "new"
    LEAVING = "leaving"


@dataclass(frozen=True)
class Graph:
    id: str
    project_id: str
    user_id: str
    name: str
    description: str
    vnffgd_id: str | None
    status: str
    undoing: bool
    progress: str
    reason: Json | None
    recipe: Json
    report: Json | None
    draft: Json | None
    avoided_hosts: list[str]
    attempt: int
    trust_id: str | None
    request_id: str | None
    lease: str | None
    lease_until: float | None
    created_at: datetime.datetime
    updated_at: datetime.datetime

    @property
    def removing(self) -> bool:
        """Whether all that its pending work has left to do is to remove things."""
        return self.undoing or self.status == Status.PENDING_DELETE or self.draft is None


@dataclass(frozen=True)
class Member:
    """One replica of one VNF. Its id is also that of its hold."""

    id: str
    graph_id: str
    vnf: int
    rank: int
    role: str
    host: str
    service_host: str
    zone: str
    tier: str
    flavor: str | None = None
    flavor_id: str | None = None
    mapped: bool = False
    #: Set once it is known to run on its host.
    server_id: str | None = None
    vnf_instance_id: str | None = None
    ports: Mapping[str, str] = field(default_factory=dict)


def get(connection: sa.Connection, graph_id: str, lock: bool = False) -> Graph:
    query = sa.select(graphs).where(graphs.c.id == graph_id)
    row = connection.execute(query.with_for_update() if lock else query).mappings().first()
    if row is None:
        raise NotFound(f"there is no graph {graph_id}")
    return Graph(**row)


def add(connection: sa.Connection, **values: Any) -> None:
    now = timeutils.utcnow()
    connection.execute(graphs.insert().values(created_at=now, updated_at=now, **values))


def update(connection: sa.Connection, graph_id: str, **values: Any) -> None:
    changes = {"updated_at": timeutils.utcnow(), **values}
    connection.execute(graphs.update().where(graphs.c.id == graph_id).values(changes))


def remove(connection: sa.Connection, graph_id: str) -> None:
    """Forget a graph that has nothing left in the cloud."""
    ledger.release(connection, graph_id)
    for table in (members, replays):
        connection.execute(table.delete().where(table.c.graph_id == graph_id))
    connection.execute(graphs.delete().where(graphs.c.id == graph_id))


def name_taken(connection: sa.Connection, project_id: str, name: str) -> bool:
    query = sa.select(graphs.c.id).where(graphs.c.project_id == project_id, graphs.c.name == name)
    return connection.execute(query).first() is not None


def in_progress(connection: sa.Connection, project_id: str) -> int:
    building = graphs.c.status.in_((Status.PENDING_CREATE, Status.PENDING_HEAL))
    query = sa.select(sa.func.count()).where(graphs.c.project_id == project_id, building)
    return connection.execute(query).scalar_one()


def page(
    connection: sa.Connection,
    equal: Mapping[str, str | None],
    having: sa.ColumnElement[bool] | None,
    limit: int,
    marker: str | None,
) -> list[Graph]:
    """List graphs, oldest first, by their own columns and by what a member is like."""
    query = sa.select(graphs).where(
        *(graphs.c[column] == value for column, value in equal.items() if value is not None)
    )
    if having is not None:
        query = query.where(graphs.c.id.in_(sa.select(members.c.graph_id).where(having)))
    if marker is not None:
        last = get(connection, marker)
        if equal.get("project_id") not in (None, last.project_id):
            raise NotFound(f"there is no graph {marker}")
        tied = sa.and_(graphs.c.created_at == last.created_at, graphs.c.id > last.id)
        query = query.where(sa.or_(tied, graphs.c.created_at > last.created_at))
    query = query.order_by(graphs.c.created_at, graphs.c.id).limit(limit)
    return [Graph(**row) for row in connection.execute(query).mappings()]


def members_of(connection: sa.Connection, graph_id: str) -> list[Member]:
    """Return the members that aren't on their way out, in the order of the chain's instances."""
    staying = sa.and_(members.c.graph_id == graph_id, members.c.role != Role.LEAVING)
    return members_where(connection, staying)


def members_where(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Member]:
    query = sa.select(members).where(*conditions).order_by(members.c.vnf, members.c.rank)
    return [Member(**row) for row in connection.execute(query).mappings()]


def add_members(connection: sa.Connection, added: Iterable[Member]) -> None:
    for member in added:
        connection.execute(members.insert().values(asdict(member)))


def update_members(connection: sa.Connection, ids: Collection[str], **values: Any) -> None:
    connection.execute(members.update().where(members.c.id.in_(ids)).values(values))


def remove_members(connection: sa.Connection, ids: Collection[str]) -> None:
    ledger.end(connection, ids)
    connection.execute(members.delete().where(members.c.id.in_(ids)))


def conclude(connection: sa.Connection, graph: Graph, built: bool) -> None:
    """Make the draft the graph's placement, or go back to the one before it."""
    if graph.draft is None:
        return
    its, losers = members.c.graph_id == graph.id, Role.LEAVING if built else Role.NEW
    connection.execute(members.delete().where(its, members.c.role == losers))
    connection.execute(members.update().where(its).values(role=Role.KEPT))
    ledger.settle(connection, graph.id, built)
    update(connection, graph.id, draft=None, report=graph.draft if built else graph.report)


def pack_replay(inputs: Json) -> bytes:
    return zlib.compress(json.dumps(inputs).encode())


def save_replay(connection: sa.Connection, graph_id: str, packed: bytes) -> None:
    connection.execute(replays.delete().where(replays.c.graph_id == graph_id))
    connection.execute(replays.insert().values(graph_id=graph_id, inputs=packed))


def load_replay(connection: sa.Connection, graph_id: str) -> Json:
    packed = connection.scalar(sa.select(replays.c.inputs).where(replays.c.graph_id == graph_id))
    if packed is None:
        raise NotFound(f"there is no graph {graph_id}")
    return dict(json.loads(zlib.decompress(packed)))
