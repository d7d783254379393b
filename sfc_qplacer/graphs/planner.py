"""Place a chain on the live cloud and hold what it takes. Graphs and the LCM filter share it."""

import threading
import time
import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import sqlalchemy as sa
from oslo_config import cfg

from sfc_qplacer.cloud import placement as providers
from sfc_qplacer.cloud import servers
from sfc_qplacer.cloud.client import Cloud, Json, in_parallel
from sfc_qplacer.cloud.hypervisors import read_hypervisors
from sfc_qplacer.cloud.inventory import Snapshot, read_snapshot
from sfc_qplacer.conf.placement import driver_from
from sfc_qplacer.descriptors.topology_file import Topology, load_topology
from sfc_qplacer.graphs import ledger
from sfc_qplacer.graphs.batching import Batched
from sfc_qplacer.graphs.db import Database, retry_on_deadlock
from sfc_qplacer.graphs.errors import OverLimit
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.graphs.room import Room
from sfc_qplacer.model import usage
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.placement import Placement
from sfc_qplacer.placing import place

# Each lost race is another worker's success, so only a flood of plans gets this far.
_MAX_RACES = 200


@dataclass(frozen=True)
class Plan:
    placement: Placement
    snapshot: Snapshot
    #: For each instance, the id that its hold has or would have; None if it already runs.
    hold_ids: tuple[str | None, ...]

    def location(self, position: int) -> str:
        node = self.snapshot.nodes[self.placement.hosts[position]]
        return servers.location(node.zone, node.service_host, node.name)


#: Given a plan, returns what to write in the transaction that holds it.
Recorder = Callable[[Plan], Callable[[sa.Connection], None]]


class Planner:
    def __init__(self, conf: cfg.ConfigOpts, db: Database, service: Cloud) -> None:
        self._conf = conf
        self._db = db
        self._service = service
        # Plans in one worker would only beat each other to the ledger.
        self._turn = threading.Lock()
        # Nova makes a query for each host in this listing, so a burst of them would swamp it.
        self.hypervisors = Batched(read_hypervisors)

    def topology(self) -> Topology:
        path = self._conf.sfc_qplacer.topology_file
        return load_topology(path) if path else Topology()

    def snapshot(
        self,
        chain: Chain,
        project_id: str,
        request_id: str | None,
        user: Cloud | None = None,
        images: Mapping[str, Json] | None = None,
    ) -> Snapshot:
        return read_snapshot(
            self._service.for_request(request_id),
            self.topology(),
            project_id=project_id,
            chain=chain,
            user=user,
            images=images,
            hypervisors_of=self.hypervisors,
        )

    def plan(
        self,
        chain: Chain,
        *,
        project_id: str,
        request_id: str | None,
        owner: str | None,
        user: Cloud | None = None,
        images: Mapping[str, Json] | None = None,
        narrow: Callable[[Chain, Snapshot], Chain] | None = None,
        avoid: Collection[str] = (),
        submitted: bool = False,
        replacing: str | None = None,
        record: Recorder | None = None,
    ) -> Plan:
        """Place a chain around what others hold, and hold its own share for `owner`.

        With no owner nothing is held. `user` and `images` are as for `read_snapshot`.
        `narrow` finishes the chain once the cloud has been read. `submitted` says that the
        servers will be asked for with no further word to us. The bandwidth that `replacing`
        holds counts as free.
        """
        cloud = self._service.for_request(request_id)
        with self._db.transaction() as connection:
            before = ledger.read(connection)
        snapshot = self.snapshot(chain, project_id, request_id, user, images)
        chain = snapshot.with_images(chain)
        if narrow is not None:
            chain = narrow(chain, snapshot)
        room = Room(snapshot, before, partial(providers.consumers, cloud))
        if owner is None:
            return self._place(chain, snapshot, room, avoid, replacing)
        with self._turn:
            for _ in range(_MAX_RACES):
                plan = self._place(chain, snapshot, room, avoid, replacing or owner)
                holds = self._holds(plan, owner)
                if submitted:
                    holds = in_parallel(partial(self._with_earlier, cloud), holds)
                if self._commit(plan, room, owner, holds, record(plan) if record else None):
                    return plan
        raise OverLimit("too many placements are being made at once; try again")

    def submit(self, hold_id: str, request_id: str | None) -> None:
        """Note that a hold's server is about to be asked for."""
        with self._db.transaction() as connection:
            hold = ledger.find(connection, hold_id)
        if hold is not None and hold.earlier is None:
            earlier = self._with_earlier(self._service.for_request(request_id), hold).earlier
            with self._db.transaction() as connection:
                ledger.update(connection, hold_id, earlier=earlier, expires_at=self._expiry())

    @retry_on_deadlock
    def release(self, owner: str) -> None:
        with self._db.transaction() as connection:
            ledger.release(connection, owner)

    def _place(
        self,
        chain: Chain,
        snapshot: Snapshot,
        room: Room,
        avoid: Collection[str],
        replacing: str | None,
    ) -> Plan:
        load = usage.Traffic()
        with self._db.transaction() as connection:
            page = ledger.read(connection, since=room.version)
            if chain.bandwidth_mbps:
                load = ledger.read_traffic(connection, but_for=replacing)
        room.catch_up(page)
        options, driver = self._conf.sfc_qplacer, driver_from(self._conf)
        inventory = offload(room.inventory, load, avoid)
        placement = offload(
            place, chain, inventory, driver, seed=options.seed, time_limit=options.time_limit
        )
        ids = (None if new.running else str(uuid.uuid4()) for new in placement.chain.instances)
        return Plan(placement, snapshot, tuple(ids))

    def _holds(self, plan: Plan, owner: str) -> list[ledger.Hold]:
        placement, nodes = plan.placement, plan.snapshot.nodes
        return [
            ledger.Hold(id_, owner, host, nodes[host].uuid, dict(new.vnf.demands), self._expiry())
            for id_, new, host in zip(
                plan.hold_ids, placement.chain.instances, placement.hosts, strict=True
            )
            if id_ is not None
        ]

    @retry_on_deadlock
    def _commit(
        self,
        plan: Plan,
        room: Room,
        owner: str,
        holds: list[ledger.Hold],
        write: Callable[[sa.Connection], None] | None,
    ) -> bool:
        placement = plan.placement
        load = usage.traffic(placement.chain, placement.chosen, placement.inventory.network)
        with self._db.transaction() as connection:
            if not ledger.commit(connection, room.version, owner, holds, load):
                return False
            for hold_id, server_id in sorted(room.claims.items()):
                ledger.note_claim(connection, hold_id, server_id)
            if write is not None:
                write(connection)
        return True

    @staticmethod
    def _with_earlier(cloud: Cloud, hold: ledger.Hold) -> ledger.Hold:
        return replace(hold, earlier=list(providers.consumers(cloud, hold.provider)))

    def _expiry(self) -> float:
        return time.time() + float(self._conf.sfc_qplacer.hold_time)
