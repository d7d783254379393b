"""The calls that placing a lifecycle request takes."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from oslo_log import log

from sfc_qplacer.cloud import glance, servers
from sfc_qplacer.cloud.client import Cloud, Json, in_parallel
from sfc_qplacer.cloud.credentials import sign_in
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.hypervisors import DOWN, Hypervisor
from sfc_qplacer.cloud.tacker import Tacker
from sfc_qplacer.descriptors.package_hot import LOCATION
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.graphs.reach import Reach
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.lcm import hosts, package_cache, steering, vim
from sfc_qplacer.lcm.drafts import Draft
from sfc_qplacer.lcm.errors import Unsteerable
from sfc_qplacer.lcm.stack import Stack
from sfc_qplacer.model.errors import InvalidInput

LOG = log.getLogger(__name__)

A = TypeVar("A")
B = TypeVar("B")


class Planning:
    """The package is read as the caller; flavors and images as the VIM, which will use them."""

    def __init__(self, runtime: Runtime, caller: Caller, instance: Json, connection: Json) -> None:
        self._runtime, self._caller = runtime, caller
        self._instance, self._connection = instance, connection
        self._service = runtime.service.for_request(caller.request_id)
        self._account: Cloud | None = None
        #: Whether capacity is now held for the request.
        self.holds = False

    @property
    def account(self) -> Cloud:
        if self._account is None:
            self._account = vim.account_of(self._connection, self._service)
        return self._account

    def stack(self, flavour_id: str, user_class: tuple[str, str]) -> Stack:
        """Read the package and, meanwhile, see that the VIM's account may force hosts."""

        def read() -> Stack:
            tacker = Tacker(self._runtime.cloud_of(self._caller))
            try:
                package = package_cache.load(tacker, self._instance["vnfdId"])
                return offload(Stack, package, flavour_id, user_class)
            except InvalidInput as error:  # Tacker may still make sense of it
                raise Unsteerable(str(error)) from None
            except CloudError as error:
                if error.status != 403:
                    raise
                raise Unsteerable("Tacker's policy keeps the caller from the package") from None

        return _together(read, lambda: vim.require_forced_host(self.account))[0]

    def hosts(self, server_ids: Sequence[str]) -> dict[str, Hypervisor]:
        """Ask Nova where servers are, since Tacker's record tells only where they were sent."""
        hypervisors, found = _together(
            lambda: {each.name: each for each in self._runtime.planner.hypervisors(self._service)},
            lambda: in_parallel(lambda id_: servers.locate(self._service, id_), server_ids),
        )
        return {s.id: hypervisors[s.node] for s in found if s and s.node and s.node in hypervisors}

    def place(self, draft: Draft, networks: Mapping[str, str]) -> dict[str, Json]:
        """Hold a host for each new server, and return the `nfv.VDU` entries that send it there.

        `networks` has the id of each external connection point's network.
        """
        if any(slot.pin.names_a_host for slots in draft.slots.values() for slot in slots):
            hosts.require_admin(self._caller)
        joined = {
            name: [networks[port] for port in draft.vdu(name).external if port in networks]
            for name in draft.slots
        }
        reach, images = _together(lambda: Reach(self._service, joined), lambda: self._images(draft))
        # An earlier operation that failed may have left holds; none is under way.
        self._runtime.planner.release(self._instance["id"])
        try:
            plan = self._runtime.planner.plan(
                draft.chain,
                project_id=sign_in(self.account) or "",
                request_id=self._caller.request_id,
                owner=self._instance["id"],
                user=self.account,
                images=images,
                narrow=lambda chain, seen: draft.narrow(reach.narrow(chain, seen), seen),
                submitted=True,
            )
        except InvalidInput as error:
            default = self._runtime.conf.sfc_qplacer.default_ingress
            by_default = error.field == "ingress" and draft.chain.ingress == default
            if by_default or error.source != draft.chain.source:
                raise RuntimeError(f"the plugin's settings are wrong: {error}") from error
            raise
        self.holds = True
        flavor_ids = {flavor.name: flavor.id for flavor in plan.placement.inventory.flavors}
        settings: dict[str, Json] = {}
        for position, (vnf, replica, running) in enumerate(plan.placement.chain.instances):
            if running is None:
                slot, flavor = draft.slots[vnf.name][replica], flavor_ids.get(vnf.flavor or "")
                settings |= steering.settings(slot, plan.location(position), flavor)
        LOG.info(
            "VNF instance %s is placed with latency %g: %r",
            self._instance["id"],
            plan.placement.latency,
            {key: entry[LOCATION] for key, entry in settings.items()},
        )
        return settings

    def delete_stranded(self, server_ids: Sequence[str]) -> None:
        """Delete those of these servers whose host is dead.

        To replace one, Heat would wait in vain for that host to give up its ports.
        """
        for server_id, host in self.hosts(server_ids).items():
            if host.unavailable == DOWN:
                LOG.info("Deleting server %s, which is being healed off a dead host", server_id)
                servers.delete(self.account, server_id)

    def _images(self, draft: Draft) -> dict[str, Json]:
        """Find the images in Glance, since their properties narrow the choice of hosts."""
        names = {name: slots[0].image for name, slots in draft.slots.items() if slots[0].image}
        distinct = list(set(names.values()))
        listed = in_parallel(lambda name: glance.images_named(self.account, name), distinct)
        found = dict(zip(distinct, listed, strict=True))
        return {vnf: found[name][0] for vnf, name in names.items() if len(found[name]) == 1}


def _together(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()
