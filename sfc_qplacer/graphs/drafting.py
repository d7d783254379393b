"""Place the members that a graph lacks around those it has, and record that as its draft."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from sfc_qplacer.cloud import glance
from sfc_qplacer.cloud.client import Cloud, Json, in_parallel
from sfc_qplacer.cloud.inventory import Snapshot
from sfc_qplacer.descriptors.chain_file import dump_chain
from sfc_qplacer.descriptors.inventory_file import dump_inventory
from sfc_qplacer.graphs import store
from sfc_qplacer.graphs.errors import Conflict
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.graphs.planner import Plan
from sfc_qplacer.graphs.reach import Reach
from sfc_qplacer.graphs.recipe import Recipe
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.store import Member
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.checker import TOLERANCE


@dataclass
class Drafter:
    runtime: Runtime
    #: The way in of one of the project's users.
    cloud: Cloud
    graph_id: str
    project_id: str
    recipe: Recipe
    #: The members that stay, with the hosts that they are now on.
    staying: Sequence[Member]
    avoid: Collection[str] = ()
    #: The bound of the graph's first placement, which holds for every later one.
    lower_bound: float | None = None
    #: Glance's record of each VNF's image, where it is already at hand.
    images: Mapping[str, Json] = field(default_factory=dict)
    finish: Callable[[Chain, Snapshot], Chain] = lambda chain, snapshot: chain

    def draft(self, record: Callable[[sa.Connection, Plan], None] | None) -> Plan:
        """Place the graph. `record` writes the caller's part beside it; None makes a dry run."""
        chain = with_running(self.recipe.chain, self.staying)
        lacking = [vnf.name for vnf in chain.vnfs if len(vnf.running) < vnf.replicas]
        networks = {vnf: self.recipe.networks_of(vnf) for vnf in lacking}
        reach = Reach(self.runtime.service.for_request(self.cloud.request_id), networks)

        def narrow(chain: Chain, snapshot: Snapshot) -> Chain:
            for member in self.staying:
                if member.host not in snapshot.nodes:
                    raise Conflict(f"{chain.vnfs[member.vnf].name} is on a host that Nova has lost")
            if self.lower_bound is not None:  # its hosts were checked when it was first placed
                chain = _without_removed_hosts(chain, snapshot)
            return self.finish(reach.narrow(chain, snapshot), snapshot)

        def prepare(plan: Plan) -> Callable[[sa.Connection], None]:
            replay, report = offload(self._replay, plan), self.report(plan)
            assignments = report.pop("assignments")

            def write(connection: sa.Connection) -> None:
                assert record is not None
                record(connection, plan)
                self._write_members(connection, plan, assignments)
                store.update(connection, self.graph_id, draft=report)
                store.save_replay(connection, self.graph_id, replay)

            return write

        return self.runtime.planner.plan(
            chain,
            project_id=self.project_id,
            request_id=self.cloud.request_id,
            owner=self.graph_id if record else None,
            user=self.cloud,
            images=self._images(lacking),
            narrow=narrow,
            avoid=self.avoid,
            replacing=self.graph_id,
            record=prepare,
        )

    def report(self, plan: Plan) -> Json:
        report = plan.placement.report()
        if self.lower_bound is not None:
            # Being the best around what stays doesn't make it the best for the whole graph.
            bound = min(self.lower_bound, report["lower_bound"])
            report |= {"lower_bound": bound, "optimal": report["latency"] <= bound + TOLERANCE}
        return report

    def _images(self, vnfs: Collection[str]) -> dict[str, Json]:
        ids = {vnf: image for vnf in vnfs if (image := self.recipe.image_of(vnf))}
        known = {image["id"]: image for image in self.images.values()}
        missing = sorted(set(ids.values()) - known.keys())
        for found in in_parallel(lambda image: glance.images_named(self.cloud, image), missing):
            known |= {image["id"]: image for image in found}
        for vnf, image_id in ids.items():
            if image_id not in known:
                raise Conflict(f"image {image_id} of {vnf} has been deleted")
        return {vnf: known[image_id] for vnf, image_id in ids.items()}

    def _write_members(self, connection: sa.Connection, plan: Plan, rows: list[Json]) -> None:
        flavors = {flavor.name: flavor.id for flavor in plan.placement.inventory.flavors}
        indexes = {vnf.name: index for index, vnf in enumerate(self.recipe.chain.vnfs)}
        staying = iter(self.staying)
        for hold_id, row in zip(plan.hold_ids, rows, strict=True):
            node, vnf = plan.snapshot.nodes[row["host"]], indexes[row["vnf"]]
            place = {"host": node.name, "service_host": node.service_host, "zone": node.zone}
            place["tier"] = row["tier"]
            if hold_id is None:
                kept = next(staying)
                store.update_members(connection, [kept.id], server_id=kept.server_id, **place)
                continue
            ranks = (member.rank for member in self.staying if member.vnf == vnf)
            member = Member(
                hold_id,
                self.graph_id,
                vnf,
                max(ranks, default=-1) + 1 + row["replica"] - _count(self.staying, vnf),
                store.Role.NEW,
                flavor=row["flavor"],
                flavor_id=flavors.get(row["flavor"]),
                **place,  # type: ignore[arg-type]
            )
            store.add_members(connection, [member])

    def _replay(self, plan: Plan) -> bytes:
        options = self.runtime.conf.sfc_qplacer
        return store.pack_replay(
            {
                "inventory": dump_inventory(plan.placement.inventory),
                "chain": dump_chain(plan.placement.chain),
                "driver": options.driver,
                "seed": options.seed,
                "time_limit": options.time_limit,
            }
        )


def with_running(chain: Chain, members: Sequence[Member]) -> Chain:
    vnfs = (
        replace(vnf, running=tuple(member.host for member in members if member.vnf == index))
        for index, vnf in enumerate(chain.vnfs)
    )
    return replace(chain, vnfs=tuple(vnfs))


def _without_removed_hosts(chain: Chain, snapshot: Snapshot) -> Chain:
    vnfs = (vnf.limited_to(snapshot.nodes) if vnf.allowed_hosts else vnf for vnf in chain.vnfs)
    return replace(chain, vnfs=tuple(vnfs))


def _count(members: Sequence[Member], vnf: int) -> int:
    return sum(member.vnf == vnf for member in members)
