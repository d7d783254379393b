"""The kinds of thing that a graph creates, and how each is labelled, found again and removed."""

import abc
import time
from collections.abc import Callable
from dataclasses import dataclass

from sfc_qplacer.cloud import neutron, servers
from sfc_qplacer.cloud.client import TACKER, Cloud, Json
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.tacker import BUSY, Tacker
from sfc_qplacer.graphs.errors import DeployFailed
from sfc_qplacer.lcm import tacker_server

#: Seconds after which a request to remove something is taken to have come to nothing.
_ASK_AGAIN = 15

#: Calls a function until it returns True, and raises if that takes too long.
Waiter = Callable[[Callable[[], bool], str], None]


class Kind(abc.ABC):
    name: str

    @abc.abstractmethod
    def create(self, cloud: Cloud, body: Json, label: str) -> str:
        """Make one call that creates it, marked with the label, and return its id."""

    @abc.abstractmethod
    def find(self, cloud: Cloud, label: str) -> list[str]:
        """Return the id of everything that has the label."""

    @abc.abstractmethod
    def remove(self, cloud: Cloud, cloud_id: str, wait: Waiter) -> None:
        """Return once it is gone, which it may already be."""


class InNeutron(Kind):
    def __init__(self, collection: neutron.Collection) -> None:
        self.collection = collection
        self.name = collection.item

    def create(self, cloud: Cloud, body: Json, label: str) -> str:
        return self.collection.create(cloud, body | {"description": label})

    def find(self, cloud: Cloud, label: str) -> list[str]:
        found = self.collection.select(cloud, description=label)
        # networking-sfc ignores a filter that it doesn't know.
        return [item["id"] for item in found if item["description"] == label]

    def remove(self, cloud: Cloud, cloud_id: str, wait: Waiter) -> None:
        self.collection.delete(cloud, cloud_id)


class _Server(Kind):
    name = "server"

    def create(self, cloud: Cloud, body: Json, label: str) -> str:
        return servers.create(cloud, body | {"tags": [*body.get("tags", ()), label]})

    def find(self, cloud: Cloud, label: str) -> list[str]:
        return servers.tagged(cloud, label)

    def remove(self, cloud: Cloud, cloud_id: str, wait: Waiter) -> None:
        servers.delete(cloud, cloud_id)
        asked = time.monotonic()

        def gone() -> bool:
            nonlocal asked
            if time.monotonic() - asked > _ASK_AGAIN:
                # Soft-deleted, it keeps its capacity. Or the request went to a dying host.
                server = servers.show(cloud, cloud_id)
                soft = server is not None and server.status == "SOFT_DELETED"
                (servers.force_delete if soft else servers.delete)(cloud, cloud_id)
                asked = time.monotonic()
            return not servers.exists(cloud, cloud_id)

        wait(gone, f"server {cloud_id} was not deleted")


class _VnfInstance(Kind):
    name = "vnf_instance"

    def create(self, cloud: Cloud, body: Json, label: str) -> str:
        return str(Tacker(cloud).create_instance(body["vnfd_id"], body["name"], label)["id"])

    def find(self, cloud: Cloud, label: str) -> list[str]:
        return [instance["id"] for instance in Tacker(cloud).instances(description=label)]

    def remove(self, cloud: Cloud, cloud_id: str, wait: Waiter) -> None:
        tacker, failure = Tacker(cloud), f"VNF instance {cloud_id} was not deleted"
        try:
            wait(_Dismantling(tacker, cloud_id).step, failure)
        except DeployFailed:
            latest = next(iter(tacker.operations(cloud_id)), {})
            if latest.get("operationState") != "STARTING" or not tacker_server.is_here():
                raise
            tacker_server.roll_back_unstarted(cloud_id, latest["id"])
            wait(_Dismantling(tacker, cloud_id).step, failure)


@dataclass
class _Dismantling:
    """One try at removing a VNF instance, from whatever state it is in."""

    tacker: Tacker
    instance_id: str
    #: When Tacker was asked to terminate it or to roll it back.
    asked: float | None = None

    def step(self) -> bool:
        """Return whether it is gone."""
        try:
            return self._step()
        except CloudError as error:
            if error.status != 409:  # Tacker keeps its lock for a moment after an operation
                raise
            return False

    def _step(self) -> bool:
        latest = next(iter(self.tacker.operations(self.instance_id)), {})
        if latest.get("operationState") in BUSY:
            return False
        if (instance := self.tacker.instance(self.instance_id)) is None:
            return True
        failed = latest.get("operationState") == "FAILED_TEMP"
        if not failed and instance["instantiationState"] != "INSTANTIATED":
            self.tacker.delete_instance(self.instance_id)
            return True
        # Only a rollback removes the stack of a failed instantiation.
        rolling_back = failed and latest["operation"] == "INSTANTIATE"
        if self.asked is not None:
            if rolling_back and time.monotonic() - self.asked < _ASK_AGAIN:
                return False  # it shows as failed until the conductor takes the rollback up
            detail = latest.get("error", {}).get("detail", "")
            raise CloudError(TACKER.name, f"{self.instance_id} was not removed: {detail}", 500)
        if rolling_back:
            self.tacker.rollback(latest["id"])
        else:
            if failed:
                self.tacker.fail(latest["id"])
            self.tacker.terminate(self.instance_id)
        self.asked = time.monotonic()
        return False


PORT = InNeutron(neutron.PORTS)
SERVER = _Server()
VNF_INSTANCE = _VnfInstance()
PORT_PAIR = InNeutron(neutron.PORT_PAIRS)
PORT_PAIR_GROUP = InNeutron(neutron.PORT_PAIR_GROUPS)
FLOW_CLASSIFIER = InNeutron(neutron.FLOW_CLASSIFIERS)
PORT_CHAIN = InNeutron(neutron.PORT_CHAINS)

#: Both in the order of creating, the VNFs first.
OF_VNFS: tuple[Kind, ...] = (PORT, SERVER, VNF_INSTANCE)
OF_CHAINS = (PORT_PAIR, PORT_PAIR_GROUP, FLOW_CLASSIFIER, PORT_CHAIN)
