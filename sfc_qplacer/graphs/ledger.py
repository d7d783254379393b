"""Holds: what plans have taken that Placement doesn't show yet, shared by all workers.

A plan is committed only if no other has been since it read the ledger.
"""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import sqlalchemy as sa

from sfc_qplacer.graphs.tables import holds, traffic, versions
from sfc_qplacer.model.usage import Traffic

_LATEST = versions.c.host == ""
#: The owner of the rows that total all others, so that no plan has to read those.
_EVERYONE = ""


@dataclass(frozen=True)
class Hold:
    id: str
    owner: str
    host: str
    provider: str
    demands: Mapping[str, int]
    expires_at: float
    #: The provider's consumers that aren't its server; None until the server is asked for.
    earlier: Sequence[str] | None = None
    server_id: str | None = None
    claimed: bool = False


class Page(NamedTuple):
    version: int
    holds: list[Hold]
    #: The hosts that got a hold after the version asked about, though it may have ended.
    changed: set[str]


def read(connection: sa.Connection, since: int | None = None) -> Page:
    version = connection.execute(sa.select(versions.c.version).where(_LATEST)).scalar_one()
    live = sa.select(holds).where(holds.c.expires_at > time.time()).order_by(holds.c.expires_at)
    changed: set[str] = set()
    if since is not None and since != version:
        newer = sa.select(versions.c.host).where(versions.c.version > since, ~_LATEST)
        changed.update(connection.scalars(newer))
    return Page(version, [Hold(**row) for row in connection.execute(live).mappings()], changed)


def read_traffic(connection: sa.Connection, but_for: str | None) -> Traffic:
    load = Traffic()
    mbps = sa.func.sum(sa.case((traffic.c.owner == _EVERYONE, 1), else_=-1) * traffic.c.mbps)
    totals = (
        sa.select(traffic.c.near, traffic.c.far, mbps)
        .where(traffic.c.owner.in_([_EVERYONE, but_for or _EVERYONE]))
        .group_by(traffic.c.near, traffic.c.far)
        .having(mbps > 0)
    )
    for near, far, total in connection.execute(totals):
        if far:
            load.links[near, far] = total
        else:
            load.nics[near] = total
    return load


def commit(
    connection: sa.Connection, version: int, owner: str, taken: Sequence[Hold], load: Traffic
) -> bool:
    """Record a plan that was made at this version; False if the ledger has moved on."""
    advance = versions.update().where(_LATEST, versions.c.version == version)
    if not connection.execute(advance.values(version=version + 1)).rowcount:
        return False
    if taken:
        hosts = {hold.host for hold in taken}
        connection.execute(versions.delete().where(versions.c.host.in_(hosts)))
        connection.execute(versions.insert(), [{"host": h, "version": version + 1} for h in hosts])
        connection.execute(holds.insert(), [asdict(hold) for hold in taken])
    _drop_traffic(connection, owner, traffic.c.draft)
    crossed = {**load.links, **{(host, ""): mbps for host, mbps in load.nics.items()}}
    for (near, far), mbps in sorted(crossed.items()):
        row = {"owner": owner, "draft": True, "near": near, "far": far, "mbps": mbps}
        connection.execute(traffic.insert(), row)
        if not _add_to_total(connection, near, far, mbps):
            connection.execute(traffic.insert(), row | {"owner": _EVERYONE, "draft": False})
    return True


def find(connection: sa.Connection, hold_id: str, lock: bool = False) -> Hold | None:
    query = sa.select(holds).where(holds.c.id == hold_id)
    row = connection.execute(query.with_for_update() if lock else query).mappings().first()
    return None if row is None else Hold(**row)


def update(connection: sa.Connection, hold_id: str, **values: object) -> None:
    connection.execute(holds.update().where(holds.c.id == hold_id).values(values))


def note_claim(connection: sa.Connection, hold_id: str, server_id: str) -> None:
    """Mark a hold as claimed, unless the server has since turned out to be another's."""
    hold = find(connection, hold_id, lock=True)
    if hold and hold.server_id in (None, server_id) and server_id not in (hold.earlier or ()):
        update(connection, hold_id, server_id=server_id, claimed=True)


def identify(connection: sa.Connection, servers: Mapping[str, tuple[str, str]]) -> None:
    """Record these holds' hosts and servers, so that no other hold takes one for its own.

    The others have to remember that themselves, since these may end long before they do.
    """
    near = sa.select(holds.c.id).where(holds.c.host.in_({host for host, _ in servers.values()}))
    # By id, so that no other row is locked, and in the order in which a plan locks them.
    locked = sa.select(holds).where(holds.c.id.in_(connection.scalars(near).all()))
    for row in connection.execute(locked.order_by(holds.c.id).with_for_update()).mappings().all():
        hold = Hold(**row)
        others = {server for host, server in servers.values() if host == hold.host}
        if hold.id in servers:
            if hold.server_id != (own := servers[hold.id][1]):
                update(connection, hold.id, server_id=own, claimed=False)
        elif hold.earlier is not None and (hold.server_id is None or hold.claimed):
            mistaken = {"server_id": None, "claimed": False} if hold.server_id in others else {}
            if mistaken or not others <= set(hold.earlier):
                update(connection, hold.id, earlier=sorted({*hold.earlier, *others}), **mistaken)


def end(connection: sa.Connection, hold_ids: Collection[str]) -> None:
    connection.execute(holds.delete().where(holds.c.id.in_(hold_ids)))


def settle(connection: sa.Connection, owner: str, built: bool) -> None:
    """End an owner's holds, and keep the bandwidth of its latest plan only if that was built."""
    end(connection, connection.scalars(sa.select(holds.c.id).where(holds.c.owner == owner)).all())
    _drop_traffic(connection, owner, traffic.c.draft != built)
    connection.execute(traffic.update().where(traffic.c.owner == owner).values(draft=False))


def release(connection: sa.Connection, owner: str) -> None:
    settle(connection, owner, built=False)
    _drop_traffic(connection, owner)


def purge_expired(connection: sa.Connection) -> None:
    expired = sa.select(holds.c.id).where(holds.c.expires_at <= time.time())
    if hold_ids := connection.scalars(expired).all():
        end(connection, hold_ids)


def _drop_traffic(connection: sa.Connection, owner: str, *where: sa.ColumnElement[bool]) -> None:
    its = sa.select(traffic).where(traffic.c.owner == owner, *where)
    for row in connection.execute(its.order_by(traffic.c.near, traffic.c.far)).all():
        if connection.execute(traffic.delete().where(traffic.c.id == row.id)).rowcount:
            _add_to_total(connection, row.near, row.far, -row.mbps)


def _add_to_total(connection: sa.Connection, near: str, far: str, mbps: float) -> bool:
    total = traffic.update().filter_by(owner=_EVERYONE, near=near, far=far)
    # Rounded, or errors would build up over the years.
    return bool(
        connection.execute(total.values(mbps=sa.func.round(traffic.c.mbps + mbps, 6))).rowcount
    )
