"""The filter for Tacker's vnflcm_v2 pipeline. It must stand after keystonecontext."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any
from wsgiref.types import WSGIApplication

import webob
import webob.dec
from oslo_config import cfg
from oslo_log import log

from sfc_qplacer.api import policy, problems
from sfc_qplacer.api.callers import Permissions
from sfc_qplacer.api.errors import Unauthenticated
from sfc_qplacer.cloud.client import Json
from sfc_qplacer.descriptors import document, limits
from sfc_qplacer.graphs.errors import Conflict, Forbidden, OverLimit
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.service import Graphs
from sfc_qplacer.lcm import hosts, steering, vim, vnfcs
from sfc_qplacer.lcm.lifecycle import Lifecycle
from sfc_qplacer.lcm.tacker_server import TackerServer
from sfc_qplacer.model.errors import InvalidInput, NoPlacement

LOG = log.getLogger(__name__)

# These must match every spelling that Tacker's router takes.
_END = r"/*\n?"
_ACTIONS = "instantiate|scale|heal|terminate|change_ext_conn|change_vnfpkg"
_OPERATION = re.compile(rf"/vnf_instances/([^/]+)/({_ACTIONS}){_END}")
_INSTANCE = re.compile(rf"/vnf_instances/([^/]+)(/terminate)?{_END}")
_GIVING_UP = re.compile(rf"/vnf_lcm_op_occs/([^/]+)/(rollback|fail){_END}")
#: Answers to a request, as opposed to faults of ours or of the cloud.
_REFUSALS = (InvalidInput, NoPlacement, Forbidden, Conflict, OverLimit)


class LcmFilter:
    def __init__(self, tacker: WSGIApplication, conf: cfg.ConfigOpts) -> None:
        self._tacker = tacker
        self._runtime = Runtime.of(conf)
        self._enforcer = policy.enforcer(conf)

    @webob.dec.wsgify
    def __call__(self, request: webob.Request) -> webob.Response:
        if self._is_our_own(request):
            return request.get_response(self._tacker)
        posted = request.method == "POST" or "_method" in request.query_string
        asked = _OPERATION.fullmatch(request.path_info) if posted else None
        if asked and (body := _body(request)) is not None:
            with contextlib.ExitStack() as stack:
                response = self._operate(request, asked[1], asked[2], body, stack)
        else:
            response = request.get_response(self._tacker)
        if response.status_code < 300:
            with _logged("release the capacity that it held"):
                self._release(request)
            self._hide_hosts(request, response)
        return response

    def _operate(
        self,
        request: webob.Request,
        instance_id: str,
        action: str,
        body: Json,
        until_answered: contextlib.ExitStack,
    ) -> webob.Response:
        permissions = self._permissions(request)
        caller = permissions.caller if permissions else None
        tacker = TackerServer(request.environ["tacker.context"])
        lifecycle = None
        try:
            if (instance := tacker.instance(instance_id)) is not None:
                if not tacker.allows(action, instance):
                    raise Forbidden(f"policy does not allow {action} on this VNF instance")
                if steering.KEY.encode() in request.body:
                    # Tacker's reader has no limits, and lets the last of two equal keys win.
                    offload(document.parse, request.body, "body", limits.BODY)
                if _deletes_ports(action, body):
                    self._refuse_if_chained(instance, permissions)
                if action != "terminate":
                    lifecycle = Lifecycle(
                        self._runtime, tacker, caller, instance, action, body, until_answered
                    )
                    if (steered := lifecycle.steered()) is not body:
                        request.json = steered
        except _REFUSALS as error:
            LOG.info("Refusing to %s VNF instance %r: %r", action, instance_id, str(error))
            return problems.response(error, bool(caller and caller.sees_hosts))
        except Exception as error:
            # Nor does a fault open the way to hosts.
            pinning = hosts.are_named(body.get("additionalParams"))
            passes = self._runtime.conf.sfc_qplacer.on_lcm_fault == "pass" and (
                not pinning or bool(caller and caller.may_pin_hosts)
            )
            outcome = "goes on unplaced" if passes else "is blocked"
            LOG.exception("After a fault, %s of VNF instance %r %s", action, instance_id, outcome)
            if not passes:
                return problems.response(error, bool(caller and caller.sees_hosts))
        response = request.get_response(self._tacker)
        if _scales_in(action, body) and response.status_code < 300:
            with _logged("release the capacity that it held"):
                self._runtime.planner.release(instance_id)
        if lifecycle:
            with _logged("follow up Tacker's answer"):
                lifecycle.accepted() if response.status_code < 300 else lifecycle.refused()
        return response

    def _refuse_if_chained(self, instance: Json, permissions: Permissions | None) -> None:
        """Neutron won't delete a port of a port pair, and Tacker would be stuck half-way."""
        kinds = {each["vimType"] for each in instance.get("vimConnectionInfo", {}).values()}
        graphs = Graphs(self._runtime).chaining(instance["id"]) if vim.OPENSTACK in kinds else []
        names = [
            f"graph {graph['name']!r} ({graph['id']})"
            if permissions and permissions.allow(policy.SHOW_GRAPH, graph["project_id"])
            else "a graph of another project"
            for graph in graphs
        ]
        if names:
            listed = " and ".join(dict.fromkeys(names))
            raise Conflict(f"this VNF is chained by {listed}; delete the graph first")

    def _release(self, request: webob.Request) -> None:
        """An operation that has ended the VNF, or was given up, claims nothing more."""
        owner = None
        if match := _INSTANCE.fullmatch(request.path_info):
            owner = match[1] if request.method in ("POST", "DELETE") else None
        elif match := _GIVING_UP.fullmatch(request.path_info):
            owner = TackerServer(request.environ["tacker.context"]).instance_of(match[1])
        if owner:
            self._runtime.planner.release(owner)

    def _hide_hosts(self, request: webob.Request, response: webob.Response) -> None:
        if response.content_type == "application/json" and hosts.may_be_in(response.body):
            permissions = self._permissions(request)
            if not (permissions and permissions.caller.sees_hosts):
                response.json = hosts.hidden(response.json)

    def _permissions(self, request: webob.Request) -> Permissions | None:
        try:
            return Permissions(request, self._enforcer)
        except (Unauthenticated, Forbidden):  # Tacker has other ways to sign in
            return None

    def _is_our_own(self, request: webob.Request) -> bool:
        """Whether it comes from a graph, which has placed the VNF already."""
        # Only keystonemiddleware sets this key, and it drops these headers where they are forged.
        vouched = "keystone.token_auth" in request.environ
        if vouched and request.headers.get("X-Service-Identity-Status") == "Confirmed":
            with _logged("tell whose service token it is"):
                return request.headers["X-Service-User-Id"] == self._runtime.service.user_id()
        return False


def filter_factory(
    global_config: dict[str, str], **local_config: Any
) -> Callable[[WSGIApplication], LcmFilter]:
    """PasteDeploy's way in. Tacker has already read tacker.conf into oslo.config's own object."""
    return lambda tacker: LcmFilter(tacker, cfg.CONF)


def _deletes_ports(action: str, body: Json) -> bool:
    recreates = action == "heal" and vnfcs.recreates(body)
    return action == "terminate" or recreates or _scales_in(action, body)


def _scales_in(action: str, body: Json) -> bool:
    return action == "scale" and body.get("type") == "SCALE_IN"


def _body(request: webob.Request) -> Json | None:
    try:
        body = request.json
    except (ValueError, RecursionError):
        return None  # for Tacker to refuse
    return body if isinstance(body, dict) else None


@contextlib.contextmanager
def _logged(task: str) -> Iterator[None]:
    """For work whose failure must not change Tacker's answer."""
    try:
        yield
    except Exception:
        LOG.exception("The LCM filter failed to %s", task)
