"""What we ask of the tacker-server that we run in. No other module touches its internals.

Its API can't serve here: it hides VIM passwords, and can't say what its policy would allow.
"""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.cloud.tacker import UNFINISHED

_SCHEMAS = {
    "instantiate": "InstantiateVnfRequest_V200",
    "scale": "ScaleVnfRequest_V200",
    "heal": "HealVnfRequest_V200",
    "change_ext_conn": "ChangeExtVnfConnectivityRequest_V200",
    "change_vnfpkg": "ChangeCurrentVnfPkgRequest_V200",
}


def is_here() -> bool:
    return "tacker.sol_refactored.api.router" in sys.modules


class TackerServer:
    """Tacker's records, as they are open to one request."""

    def __init__(self, context: Any) -> None:
        self._context = context

    @classmethod
    def for_project(cls, project_id: str) -> "TackerServer":
        from tacker import context

        return cls(context.Context(tenant_id=project_id, is_admin=False, overwrite=False))

    def instance(self, instance_id: str) -> Json | None:
        from tacker.sol_refactored import objects

        found = objects.VnfInstanceV2.get_by_id(self._context, instance_id)
        return None if found is None else dict(found.to_dict())

    def instance_of(self, operation_id: str) -> str | None:
        from tacker.sol_refactored import objects

        found = objects.VnfLcmOpOccV2.get_by_id(self._context, operation_id)
        return None if found is None else str(found.vnfInstanceId)

    def is_busy(self, instance_id: str) -> bool:
        from tacker.sol_refactored import objects

        wanted = [("eq", "vnfInstanceId", instance_id), ("in", "operationState", UNFINISHED)]
        return bool(objects.VnfLcmOpOccV2.get_dict_all(self._context, {"id"}, wanted, 1))

    @staticmethod
    @contextlib.contextmanager
    def turn(instance_id: str) -> Iterator[bool]:
        """Try for the sole right to plan for an instance. Tacker takes its own lock only later."""
        from tacker.common.coordination import COORDINATOR

        COORDINATOR.start()
        lock = COORDINATOR.get_lock(f"sfc-qplacer-{instance_id}")
        ours = lock.acquire(blocking=False)
        try:
            yield ours
        finally:
            if ours:
                lock.release()

    def allows(self, action: str, instance: Json) -> bool:
        """Make the policy check that Tacker will make later."""
        from tacker.sol_refactored.api.policies.vnflcm_v2 import POLICY_NAME
        from tacker.sol_refactored.api.router import VnflcmAPIRouterV2
        from tacker.sol_refactored.common.config import CONF

        target = None
        if CONF.oslo_policy.enhanced_tacker_policy:
            target = VnflcmAPIRouterV2.controller.controller._get_policy_target_dict(instance)
        return bool(self._context.can(POLICY_NAME.format(action), target, fatal=False))

    @staticmethod
    def is_valid(action: str, body: Json) -> bool:
        from tacker.sol_refactored.api import validator
        from tacker.sol_refactored.api.schemas import vnflcm_v2
        from tacker.sol_refactored.common.exceptions import SolValidationError

        try:
            validator.SolSchemaValidator(getattr(vnflcm_v2, _SCHEMAS[action])).validate(body)
        except SolValidationError:
            return False
        return True

    def vim(self, connections: Json | None) -> Json | None:
        """Return the VIM connection that Tacker would use, its password included."""
        from tacker.sol_refactored.common import exceptions, vim_utils

        given: Json | None = next(iter((connections or {}).values()), None)
        if given and {"accessInfo", "interfaceInfo"} <= given.keys():
            return given
        try:
            if given:
                found = vim_utils.get_vim(self._context, given.get("vimId"))
            else:
                found = vim_utils.get_default_vim(self._context)
        except exceptions.VimNotFound:
            return None
        return None if found is None else dict(found.to_dict())


def roll_back_unstarted(instance_id: str, operation_id: str) -> None:
    """End an operation that tacker-conductor never heard of, as it would when it next starts.

    Tacker records an operation and then tells its conductor, so a crash can come between.
    """
    from tacker import context
    from tacker.sol_refactored import objects
    from tacker.sol_refactored.common import coordinate, exceptions, lcm_op_occ_utils

    @coordinate.lock_vnf_instance("{instance_id}")  # type: ignore[untyped-decorator]
    def roll_back(instance_id: str) -> None:
        admin = context.Context(is_admin=True, overwrite=False)
        operation = objects.VnfLcmOpOccV2.get_by_id(admin, operation_id)
        if operation is not None and operation.operationState == "STARTING":
            lcm_op_occ_utils.update_lcmocc_status(operation, "ROLLED_BACK")
            operation.update(admin)

    # A conductor that is at work on it holds the lock.
    with contextlib.suppress(exceptions.OtherOperationInProgress):
        roll_back(instance_id)
