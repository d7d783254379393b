"""Drive one graph to rest: built, undone or deleted.

All that a job knows is in the database, and every step can be run again. So a retry, and
another worker's takeover after a crash, both simply start from the top.
"""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs import kinds, ledger, store
from sfc_qplacer.graphs.chaining import Chainer, require_unchained
from sfc_qplacer.graphs.deploy import Refusal, deploy
from sfc_qplacer.graphs.drafting import Drafter
from sfc_qplacer.graphs.errors import DeployFailed, describe
from sfc_qplacer.graphs.lease import Lease, LeaseLost, Redirected
from sfc_qplacer.graphs.patience import Patience
from sfc_qplacer.graphs.planner import Plan
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.store import Graph, Role, Status
from sfc_qplacer.graphs.tables import members
from sfc_qplacer.graphs.trusts import Trusts
from sfc_qplacer.graphs.work import GraphLog, Work
from sfc_qplacer.model.errors import Error, NoPlacement


def run(runtime: Runtime, lease: Lease) -> None:
    patience = Patience(lease)
    while True:
        graph = lease.begin()
        log = GraphLog(graph.id, graph.request_id)
        try:
            try:
                _advance(runtime, lease, graph)
                return
            except (LeaseLost, Redirected):
                raise
            except Exception as error:
                if (pause := patience.pause_after(error)) is not None:
                    log.warning("Trying again after %r", str(error))
                    time.sleep(pause)
                    continue
                log.error("Failed: %r", str(error), exc_info=not isinstance(error, Error))
                if not _fail(lease, error, log):
                    return
        except Redirected:
            log.info("Interrupted by a request to delete it")
        patience = Patience(lease)


def _advance(runtime: Runtime, lease: Lease, graph: Graph) -> None:
    trust_id = graph.trust_id or Trusts(runtime, lease).recover()
    work = None if trust_id is None else Work(runtime, lease, graph, trust_id)
    if graph.status == Status.PENDING_HEAL and work is not None:
        _undo_heal(work) if graph.undoing else _build(work)
    elif graph.status == Status.PENDING_DELETE or graph.undoing:
        _tear_down(runtime, lease, graph, work)
    elif work is not None:
        _build(work)
    else:
        raise DeployFailed("the request was cut short before it could be taken over; send it again")


def _build(work: Work) -> None:
    if work.graph.status == Status.PENDING_HEAL:
        # Former members are about to be removed, and Neutron keeps a port that a pair has.
        Chainer(work, _all_members(work)).retract()
    while True:
        _remove_former_members(work)
        if len(work.members()) < len(work.recipe.chain.instances) and not _place_again(work):
            continue
        work.tell("starting the VNFs")
        if not (refusals := deploy(work, work.members())):
            break
        _record_refusals(work, refusals)
    work.tell("chaining the VNFs")
    chainer = Chainer(work, work.members())
    chainer.link()
    _conclude(work, built=True)
    chainer.prune()
    _remove_former_members(work)
    Trusts(work.runtime, work.lease).revoke(but=work.trust_id)
    _rest(work.lease, Status.ACTIVE, reason=None)


def _record_refusals(work: Work, refusals: Sequence[Refusal]) -> None:
    with work.lease.transaction() as connection:
        graph = store.get(connection, work.graph.id)
        for refusal in refusals:
            work.log.warning("%r refused %r: %r", refusal.hosts, refusal.vnf, refusal.detail)
        vnfs = ", ".join(dict.fromkeys(refusal.vnf for refusal in refusals))
        detail = "; ".join(f"{', '.join(sorted(each.hosts))}: {each.detail}" for each in refusals)
        if graph.attempt >= work.runtime.conf.sfc_qplacer.deploy_attempts:
            raise DeployFailed(f"{vnfs} did not start, after {graph.attempt} placements", detail)
        avoided = sorted(set(graph.avoided_hosts).union(*(each.hosts for each in refusals)))
        reason = _reason(DeployFailed(f"the host chosen for {vnfs} refused it", detail), work.log)
        store.update(
            connection, graph.id, attempt=graph.attempt + 1, avoided_hosts=avoided, reason=reason
        )
        store.remove_members(connection, [m.id for each in refusals for m in each.members])


def _place_again(work: Work) -> bool:
    """Return False if the new members that did start are in the way, and have been given up."""

    def fence(connection: sa.Connection, plan: Plan) -> None:
        work.lease.fence(connection)

    work.tell("placing again without the hosts that refused")
    with work.lease.transaction() as connection:
        graph = store.get(connection, work.graph.id)
    bound = (graph.draft or {}).get("lower_bound")
    members, avoid = work.members(), graph.avoided_hosts
    try:
        Drafter(
            work.runtime, work.cloud, graph.id, graph.project_id, work.recipe, members, avoid, bound
        ).draft(fence)
    except NoPlacement:
        # An affinity rule or max_latency may tie what remains to where they are.
        if not (started := [m.id for m in members if m.role == Role.NEW and not m.mapped]):
            raise
        with work.lease.transaction() as connection:
            store.remove_members(connection, started)
        return False
    return True


def _undo_heal(work: Work) -> None:
    work.tell("undoing the heal")
    _conclude(work, built=False)
    Chainer(work, work.members()).retract()
    _remove_former_members(work)
    _rest(work.lease, Status.ACTIVE)


def _tear_down(runtime: Runtime, lease: Lease, graph: Graph, work: Work | None) -> None:
    with lease.transaction() as connection:
        ledger.end(connection, [member.id for member in store.members_of(connection, graph.id)])
    if work is not None:
        work.tell("removing the chains")
        work.journal.prune(kinds.OF_CHAINS)
        work.tell("removing the VNFs")
        try:
            work.journal.prune(kinds.OF_VNFS)
        except CloudError as error:
            if error.status == 500:
                require_unchained(work, _all_members(work))
            raise
    Trusts(runtime, lease).revoke()
    if graph.status == Status.PENDING_DELETE:
        with lease.transaction() as connection:
            store.remove(connection, graph.id)
        GraphLog(graph.id, graph.request_id).info("Deleted")
        return
    with lease.transaction() as connection:
        connection.execute(members.delete().where(members.c.graph_id == graph.id))
        ledger.release(connection, graph.id)
    _rest(lease, Status.ERROR, trust_id=None, draft=None, report=None)


def _remove_former_members(work: Work) -> None:
    present = {
        member.id
        for member in _all_members(work)
        if member.role == Role.NEW or member.server_id is not None
    }
    work.journal.prune(kinds.OF_VNFS, lambda purpose: purpose.partition("/")[0] in present)


def _all_members(work: Work) -> list[store.Member]:
    """Unlike `work.members`, also those on their way out."""
    with work.lease.transaction() as connection:
        return store.members_where(connection, members.c.graph_id == work.graph.id)


def _conclude(work: Work, built: bool) -> None:
    with work.lease.transaction() as connection:
        store.conclude(connection, store.get(connection, work.graph.id), built)


def _rest(lease: Lease, status: Status, **changes: object) -> None:
    with lease.transaction() as connection:
        store.update(connection, lease.graph_id, status=status, **store.AT_REST, **changes)
    GraphLog(lease.graph_id, lease.request_id).info("Now %s", status)


def _fail(lease: Lease, error: Exception, log: GraphLog) -> bool:
    """Record why a step failed for good, and return whether there is anything left to do."""
    reason = _reason(error, log)
    with lease.transaction() as connection:
        graph = store.get(connection, lease.graph_id)
        if graph.reason is not None and (graph.undoing or isinstance(error, NoPlacement)):
            joint = "undoing it failed too" if graph.undoing else "without that host"
            reason = {key: f"{graph.reason[key]}; {joint}: {text}" for key, text in reason.items()}
        if not graph.removing:
            store.update(connection, graph.id, undoing=True, reason=reason)
            return True
    built = graph.status != Status.PENDING_DELETE and not graph.undoing
    if built:
        lead = "it runs, but what it no longer needs could not all be removed; heal it again"
        reason = {key: f"{lead}: {text}" for key, text in reason.items()}
    runs = built or graph.status == Status.PENDING_HEAL
    _rest(lease, Status.ACTIVE if runs else Status.DELETE_FAILED, reason=reason)
    return False


def _reason(error: Exception, log: GraphLog) -> dict[str, str]:
    return {"member": describe(error, False, log), "admin": describe(error, True, log)}
