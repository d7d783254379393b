"""What the API does with graphs. A refusal comes at once; the rest is left to a worker."""

import builtins
import contextlib
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from sfc_qplacer.cloud import servers
from sfc_qplacer.cloud.client import Json
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs import drift, journal, kinds, mapping, sharing, store, trusts, views
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.db import retry_on_deadlock
from sfc_qplacer.graphs.drafting import Drafter
from sfc_qplacer.graphs.errors import Conflict, OverLimit, describe
from sfc_qplacer.graphs.healing import Healer
from sfc_qplacer.graphs.lease import Lease, LeaseLost, Redirected
from sfc_qplacer.graphs.planner import Plan
from sfc_qplacer.graphs.preflight import Preflight
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.store import Graph, Status
from sfc_qplacer.graphs.tables import members
from sfc_qplacer.graphs.work import GraphLog
from sfc_qplacer.graphs.workers import Workers
from sfc_qplacer.model.blueprint import Blueprint
from sfc_qplacer.model.errors import Error


@dataclass(frozen=True)
class GraphRequest:
    name: str
    description: str
    blueprint: Blueprint
    vnf_mapping: Mapping[str, str] = field(default_factory=dict)
    vnffgd_id: str | None = None


class Graphs:
    """Callers have passed policy. Results hold only what each may see."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._db = runtime.db
        self._workers = Workers(runtime)

    def start(self) -> None:
        """Begin renewing this worker's leases, and taking over unfinished graphs."""
        self._workers.start()

    def owner(self, graph_id: str) -> str:
        return self._get(graph_id).project_id

    def create(self, caller: Caller, request: GraphRequest, dry_run: bool = False) -> Json:
        graph_id = str(uuid.uuid4())
        lease = self._workers.lease(graph_id)
        if not dry_run:
            with self._db.transaction() as connection:
                self._require_admission(connection, caller.project_id, request.name)
        checked = Preflight(self._runtime, caller, request.blueprint, request.vnf_mapping, dry_run)
        mapped = [
            member
            for index, vnf in enumerate(checked.recipe.chain.vnfs)
            for member in mapping.as_members(graph_id, index, checked.mapped.get(vnf.name, ()))
        ]

        def record(connection: sa.Connection, plan: Plan) -> None:
            self._require_admission(connection, caller.project_id, request.name)
            sharing.require_lasting(connection, mapped)
            store.add(
                connection,
                id=graph_id,
                project_id=caller.project_id,
                user_id=caller.user_id,
                name=request.name,
                description=request.description,
                vnffgd_id=request.vnffgd_id,
                status=Status.PENDING_CREATE,
                undoing=False,
                progress="placed",
                recipe=checked.recipe.dump(),
                avoided_hosts=[],
                attempt=1,
                request_id=caller.request_id,
                **lease.terms(),
            )
            store.add_members(connection, mapped)

        plan = Drafter(
            self._runtime,
            self._runtime.cloud_of(caller),
            graph_id,
            caller.project_id,
            checked.recipe,
            mapped,
            images=checked.images,
            finish=checked.finish,
        ).draft(None if dry_run else record)
        if dry_run:
            report = plan.placement.report() | {"warnings": list(checked.recipe.warnings)}
            return views.for_caller(report, caller.sees_hosts)
        log = GraphLog(graph_id, caller.request_id)
        log.info("Placed on %r", plan.placement.hosts)
        view = self.show(caller, graph_id, inspect=False)
        try:
            self._entrust(lease, caller)
        except Error as error:
            log.warning("Withdrawn, since it got no trust: %r", str(error))
            self._withdraw(lease)
            raise
        self._workers.drive(lease)
        return view

    def show(self, caller: Caller, graph_id: str, inspect: bool = True) -> Json:
        with self._db.transaction() as connection:
            graph = store.get(connection, graph_id)
            its_members = store.members_of(connection, graph_id)
            entries = journal.entries(connection, graph_id)
        chains = [e for e in entries if e.kind == kinds.PORT_CHAIN.name]
        chain_ids = [e.cloud_id for e in sorted(chains, key=lambda e: int(e.purpose)) if e.cloud_id]
        found: drift.Drift | str | None = None
        if inspect and graph.status == Status.ACTIVE:
            cloud = self._runtime.cloud_of(caller)
            try:
                found = drift.inspect(self._runtime, cloud, graph, its_members, chain_ids)
            except CloudError as error:
                found = describe(error, caller.sees_hosts)
        return views.detail(graph, its_members, chain_ids, caller.sees_hosts, found)

    def list(
        self,
        caller: Caller,
        *,
        project_id: str | None,
        limit: int,
        name: str | None = None,
        status: str | None = None,
        host: str | None = None,
        marker: str | None = None,
    ) -> builtins.list[Json]:
        on_host = None if host is None else self._on_host(caller, host)
        equal = {"project_id": project_id, "name": name, "status": status}
        with self._db.transaction() as connection:
            found = store.page(connection, equal, on_host, limit, marker)
        return [views.summary(graph, caller.sees_hosts) for graph in found]

    def delete(self, caller: Caller, graph_id: str) -> None:
        graph = self._get(graph_id)
        orphaned = graph.status in (Status.ACTIVE, Status.DELETE_FAILED) and not trusts.trustor(
            self._runtime, graph.trust_id, caller.request_id
        )
        lease = self._workers.lease(graph_id)
        ours = self._mark_for_deletion(lease, caller.request_id)
        GraphLog(graph_id, caller.request_id).info("Asked to delete it")
        if ours:
            self._hand_over(lease, graph, Status.PENDING_DELETE, caller if orphaned else None)

    def heal(
        self, caller: Caller, graph_id: str, avoid_hosts: Sequence[str] = (), dry_run: bool = False
    ) -> Json:
        graph = self._get(graph_id)
        if graph.status != Status.ACTIVE:
            raise Conflict(f"graph {graph.name!r} is {graph.status}; only an ACTIVE one is healed")
        trustor = trusts.trustor(self._runtime, graph.trust_id, caller.request_id)
        if trustor is None and caller.project_id != graph.project_id:
            raise Conflict("the graph's user has left its project; a member must heal it first")
        healer = Healer(
            self._runtime, trustor or self._runtime.cloud_of(caller), graph, avoid_hosts
        )
        if dry_run:
            return views.for_caller(healer.plan(None) | {"warnings": []}, caller.sees_hosts)
        lease = self._workers.lease(graph_id)

        def admit(connection: sa.Connection) -> Json:
            self._require_admission(connection, graph.project_id)
            return {"request_id": caller.request_id, "progress": "placed", **lease.terms()}

        replaced = healer.plan(admit)["replace"]
        GraphLog(graph_id, caller.request_id).info("Healing, to replace %r", replaced)
        view = self.show(caller, graph_id, inspect=False)
        self._hand_over(lease, graph, Status.PENDING_HEAL, None if trustor else caller)
        return view

    def replay(self, graph_id: str) -> Json:
        """Return what the driver was given for the graph's latest placement."""
        with self._db.transaction() as connection:
            return store.load_replay(connection, graph_id)

    def chaining(self, vnf_instance_id: str) -> builtins.list[Json]:
        """Return the graphs that a VNF instance is part of."""
        with self._db.transaction() as connection:
            found = store.members_where(connection, members.c.vnf_instance_id == vnf_instance_id)
            graphs = [store.get(connection, id_) for id_ in sorted({m.graph_id for m in found})]
        return [{"id": g.id, "name": g.name, "project_id": g.project_id} for g in graphs]

    def _get(self, graph_id: str) -> Graph:
        with self._db.transaction() as connection:
            return store.get(connection, graph_id)

    def _require_admission(
        self, connection: sa.Connection, project_id: str, name: str | None = None
    ) -> None:
        if name is not None and store.name_taken(connection, project_id, name):
            raise Conflict(f"the project already has a graph called {name!r}")
        most = self._runtime.conf.sfc_qplacer.max_graphs_in_progress
        if store.in_progress(connection, project_id) >= most:
            raise OverLimit(f"the project already has {most} graphs in progress; try again later")

    def _entrust(self, lease: Lease, caller: Caller) -> None:
        # If the graph is deleted or taken over meanwhile, a worker finds the trust in its journal.
        with self._workers.renewing(lease), contextlib.suppress(LeaseLost, Redirected):
            lease.begin()
            trusts.Trusts(self._runtime, lease).grant(caller)

    def _withdraw(self, lease: Lease) -> None:
        """Take back a new graph that got no trust, unless Keystone may have made one after all."""
        with contextlib.suppress(LeaseLost), lease.transaction(interruptible=False) as connection:
            if not journal.entries(connection, lease.graph_id):
                return store.remove(connection, lease.graph_id)
            store.update(connection, lease.graph_id, status=Status.PENDING_DELETE)
        self._workers.drive(lease)

    def _hand_over(
        self, lease: Lease, before: Graph, asked: Status, stand_in: Caller | None
    ) -> None:
        """Start a worker. `stand_in` takes the place of a user who has lost their rights."""
        if stand_in is not None:
            try:
                self._entrust(lease, stand_in)
            except Error:
                self._restore(lease, before, asked, stand_in.request_id)
                raise
        self._workers.drive(lease)

    def _restore(self, lease: Lease, before: Graph, asked: Status, request_id: str | None) -> None:
        """Take back a heal or a delete that has nobody to act as, unless another has followed."""
        with contextlib.suppress(LeaseLost), lease.transaction(interruptible=False) as connection:
            now = store.get(connection, before.id)
            # The request id alone won't do, since a client may use one id for all its requests.
            if (now.status, now.request_id) == (asked, request_id):
                if asked == Status.PENDING_HEAL:
                    store.conclude(connection, now, built=False)
                as_it_was = {"status": before.status, "reason": before.reason}
                return store.update(connection, before.id, **as_it_was, **store.AT_REST)
        self._workers.drive(lease)

    @retry_on_deadlock
    def _mark_for_deletion(self, lease: Lease, request_id: str | None) -> bool:
        """Return whether the lease is granted. If a worker has the graph, it will notice."""
        with self._db.transaction() as connection:
            graph = store.get(connection, lease.graph_id, lock=True)
            if graph.status == Status.ERROR:
                store.remove(connection, graph.id)
                return False
            if graph.status == Status.PENDING_DELETE:
                store.update(connection, graph.id, request_id=request_id)
                return False
            sharing.require_unused(
                connection, store.members_where(connection, members.c.graph_id == graph.id)
            )
            changes = {"undoing": False, "reason": None, "request_id": request_id}
            terms = {} if graph.lease else lease.terms()
            store.update(connection, graph.id, status=Status.PENDING_DELETE, **changes, **terms)
        return bool(terms)

    def _on_host(self, caller: Caller, host: str) -> sa.ColumnElement[bool]:
        """Go by Nova for servers that exist, since they may have been migrated."""
        running = servers.on_host(self._runtime.service.for_request(caller.request_id), host)
        planned = sa.or_(members.c.host == host, members.c.service_host == host)
        return sa.or_(members.c.server_id.in_(running), members.c.server_id.is_(None) & planned)
