"""/graphs: forwarding graphs, from planning to deletion."""

from functools import partial

import webob

from sfc_qplacer.api import listing, policy, schemas
from sfc_qplacer.api.call import GRAPH_ID, Call
from sfc_qplacer.api.graph_requests import read_request
from sfc_qplacer.graphs import deletions
from sfc_qplacer.graphs.errors import NotFound


def index(call: Call) -> webob.Response:
    query = call.query(schemas.LIST_GRAPHS)
    if "host" in query:
        call.permissions.require(policy.SEE_HOSTS)
    fetch = partial(
        call.graphs.list, call.caller, status=query.get("status"), host=query.get("host")
    )
    return listing.page(call, query, "graphs", policy.LIST_GRAPHS, fetch)


def create(call: Call) -> webob.Response:
    call.permissions.require(policy.CREATE_GRAPH)
    body = call.body(schemas.CREATE_GRAPH)
    dry_run = body.get("dry_run", False)
    result = call.graphs.create(call.caller, read_request(call, body), dry_run)
    if dry_run:
        return webob.Response(json={"plan": result})
    return _accepted(call, result)


def show(call: Call, graph_id: str) -> webob.Response:
    _authorize(call, policy.SHOW_GRAPH, graph_id)
    return webob.Response(json={"graph": call.graphs.show(call.caller, graph_id)})


def delete(call: Call, graph_id: str) -> webob.Response:
    try:
        _authorize(call, policy.DELETE_GRAPH, graph_id)
        deletions.remember(call.runtime.db, graph_id)
        call.graphs.delete(call.caller, graph_id)
    except NotFound:
        owner = deletions.former_owner(call.runtime.db, graph_id)
        if owner is None or not call.permissions.allow(policy.DELETE_GRAPH, owner):
            raise
        return webob.Response(status=204)
    return _accepted(call, {"id": graph_id})


def delete_by_name(call: Call) -> webob.Response:
    call.permissions.require(policy.DELETE_GRAPH)
    name, project_id = call.query(schemas.DELETE_GRAPH)["name"], call.caller.project_id
    found = call.graphs.list(
        call.caller, project_id=project_id, name=name, status=None, host=None, limit=1, marker=None
    )
    if found:
        call.request.environ[GRAPH_ID] = found[0]["id"]
        return delete(call, found[0]["id"])
    if deletions.had_name(call.runtime.db, project_id, name):
        return webob.Response(status=204)
    raise NotFound(f"there is no graph {name!r}")


def heal(call: Call, graph_id: str) -> webob.Response:
    owner = _authorize(call, policy.HEAL_GRAPH, graph_id)
    body = call.body(schemas.HEAL_GRAPH)
    avoid_hosts, dry_run = tuple(body.get("avoid_hosts", ())), body.get("dry_run", False)
    if avoid_hosts:
        call.permissions.require(policy.AVOID_HOSTS, owner)
    result = call.graphs.heal(call.caller, graph_id, avoid_hosts, dry_run)
    if dry_run:
        return webob.Response(json={"plan": result})
    return _accepted(call, result)


def replay(call: Call, graph_id: str) -> webob.Response:
    _authorize(call, policy.REPLAY_GRAPH, graph_id)
    return webob.Response(json={"replay": call.graphs.replay(graph_id)})


def _authorize(call: Call, rule: str, graph_id: str) -> str:
    owner = partial(call.graphs.owner, graph_id)
    return call.authorize(rule, policy.SHOW_GRAPH, f"graph {graph_id}", owner)


def _accepted(call: Call, graph: dict[str, object]) -> webob.Response:
    location = call.url(f"/graphs/{graph['id']}")
    return webob.Response(status=202, json={"graph": graph}, location=location)
