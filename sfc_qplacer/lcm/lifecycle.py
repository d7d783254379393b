"""Decide what becomes of one request for a lifecycle operation."""

from contextlib import ExitStack
from typing import Any

from oslo_log import log

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.errors import Conflict
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.lcm import hosts, release, steering, vim, vnfcs
from sfc_qplacer.lcm.errors import Unsteerable
from sfc_qplacer.lcm.operations import Operation
from sfc_qplacer.lcm.planning import Planning
from sfc_qplacer.lcm.tacker_server import TackerServer

LOG = log.getLogger(__name__)


class Lifecycle:
    """A request that Tacker's policy allows. `caller` is None without a project's token."""

    def __init__(
        self,
        runtime: Runtime,
        tacker: TackerServer,
        caller: Caller | None,
        instance: Json,
        action: str,
        body: Json,
        until_answered: ExitStack,
    ) -> None:
        self._until_answered = until_answered
        self._runtime, self._tacker, self._caller = runtime, tacker, caller
        self._instance, self._action, self._body = instance, action, body
        self._params: Any = body.get("additionalParams", {})
        self._planning: Planning | None = None
        self._replaces = False

    def steered(self) -> Json:
        """Return the body that Tacker should get."""
        if not isinstance(self._params, dict) or not self._tacker.is_valid(
            self._action, self._body
        ):
            return self._body  # for Tacker to refuse
        asker = self._body if self._action == "instantiate" else self._instance
        connection = self._tacker.vim(asker.get("vimConnectionInfo"))
        if connection is None or not self._is_here(connection):
            return self._body
        steering.refuse_reserved(self._params)
        if hosts.are_named(self._params):
            hosts.require_admin(self._caller)
        params, memory = self._params, steering.Memory.of(self._instance)
        if self._makes_servers():
            params = self._placed(connection)
        elif memory and self._action == "change_vnfpkg":
            params = steering.steered(params, {}, memory, wire=memory.wired)
        params = release.undisturbed(params, self._instance)
        return self._body if params == self._params else self._body | {"additionalParams": params}

    def accepted(self) -> None:
        if self._planning and self._replaces and not vnfcs.recreates(self._body):
            self._planning.delete_stranded([vnfc.server_id for vnfc in self._healed()])

    def refused(self) -> None:
        if self._planning and self._planning.holds:
            self._runtime.planner.release(self._instance["id"])

    def _is_here(self, connection: Json) -> bool:
        aliases = self._runtime.conf.sfc_qplacer.vim_auth_urls
        if connection["vimType"] == vim.OPENSTACK:
            if vim.is_this_cloud(connection, self._runtime.service, aliases):
                return True
            LOG.info("VNF instance %s is bound for another cloud or region", self._instance["id"])
        return False

    def _makes_servers(self) -> bool:
        """Whether Tacker will make any, rather than refuse the request or do something else."""
        if self._instance["instantiationState"] != "INSTANTIATED":
            return self._action == "instantiate"
        if self._action == "heal":
            known = {vnfc.id for vnfc in vnfcs.running(self._instance)}
            return bool(self._healed()) and known >= set(self._body.get("vnfcInstanceId", ()))
        if self._action != "scale" or self._body["type"] != "SCALE_OUT":
            return False
        now, most = (
            {each["aspectId"]: each["scaleLevel"] for each in levels}.get(self._body["aspectId"], 0)
            for key in ("scaleStatus", "maxScaleLevels")
            for levels in [self._instance["instantiatedVnfInfo"].get(key, ())]
        )
        return bool(now + self._body.get("numberOfSteps", 1) <= most)

    def _healed(self) -> list[vnfcs.Vnfc]:
        listed = vnfcs.running(self._instance)
        return vnfcs.healed(listed, self._body) if self._action == "heal" else []

    def _placed(self, connection: Json) -> Json:
        ours = self._until_answered.enter_context(self._tacker.turn(self._instance["id"]))
        if not ours or self._tacker.is_busy(self._instance["id"]):
            # Its servers are about to change, and a plan for them would be out of date.
            raise Conflict(
                f"another operation on VNF instance {self._instance['id']} is unfinished"
            )
        try:
            if self._caller is None:
                raise Unsteerable("the request has no Keystone token for a project")
            if not isinstance(self._params.get("nfv", {}), dict):
                raise Unsteerable("additionalParams.nfv isn't a mapping")
            self._planning = Planning(self._runtime, self._caller, self._instance, connection)
            ingress = self._runtime.conf.sfc_qplacer.default_ingress
            operation = Operation(self._planning, self._instance, self._body, ingress)
            params: Json = getattr(operation, self._action)()
        except Unsteerable as error:
            if steering.KEY in self._params:
                raise Unsteerable(f"this VNF can't be placed as asked: {error}") from None
            message = "VNF instance %s goes to Nova unplaced (%s): %r"
            LOG.warning(message, self._instance["id"], self._action, str(error))
            params = release.unpinned(self._params, self._instance, self._healed())
        self._replaces = self._action == "heal" and params != self._params
        return params
