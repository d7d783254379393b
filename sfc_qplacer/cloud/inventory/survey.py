"""Find every host's providers in a few calls, though Placement lists only those with room."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sfc_qplacer.cloud import placement
from sfc_qplacer.cloud.client import PLACEMENT, Cloud, Json
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.placement import SHARES, Candidates
from sfc_qplacer.model.topology import DISK_GB

#: Every hypervisor has memory, while one with only dedicated CPUs has no VCPU.
ANY_HOST = {"resources": "MEMORY_MB:1"}
#: A host with no memory left still shows up if it has a unit of anything else.
_FULL_HOSTS = ("DISK_GB:1", "VCPU:1", "PCPU:1")
#: A pool shows up only beside a host that would take its disk from there.
_POOLS = ("MEMORY_MB:1,DISK_GB:1", "VCPU:1,DISK_GB:1")


class Survey:
    """The providers that Placement's answers have shown so far. The first sighting counts."""

    def __init__(self) -> None:
        self.providers: dict[str, Json] = {}
        #: The providers in each tree, by its root.
        self.trees: defaultdict[str, list[Json]] = defaultdict(list)
        #: The sharing providers that each root was seen to draw on.
        self.pools: defaultdict[str, set[str]] = defaultdict(set)
        #: Hypervisors that have no provider.
        self.unregistered: set[str] = set()
        self.sharing: set[str] = set()

    def add(self, answer: Candidates) -> set[str]:
        """Take in an answer, and return the roots that would meet its request if named."""
        for uuid, summary in answer.providers.items():
            if uuid not in self.providers:
                self.providers[uuid] = summary
                self.trees[summary["root_provider_uuid"]].append(summary)
                if SHARES in summary["traits"]:
                    self.sharing.add(uuid)
        roots = set()
        for way in answer.ways:
            used = {uuid for group in way.values() for uuid in group}
            root = self._root_of(min(used - self.sharing or used))
            pools = {uuid for uuid in used & self.sharing if self._root_of(uuid) != root}
            self.pools[root] |= pools
            # For a named host, Nova confines the group without a suffix to that host's tree.
            if pools.isdisjoint(way.get("", ())):
                roots.add(root)
        return roots

    def complete(self, cloud: Cloud, first: Candidates, hypervisors: Collection[str]) -> None:
        """Look for the hosts and the pools that the first answer did not show."""
        if missed := {uuid for uuid in hypervisors if uuid not in first.providers}:
            _refuse_truncated(cloud, first, missed)
        for resources in _FULL_HOSTS:
            if missed - self.providers.keys():
                self.add(placement.candidates(cloud, {"resources": resources}))
        if unseen := missed - self.providers.keys():
            self.unregistered = unseen - placement.providers(cloud).keys()
        for resources in _POOLS:
            if self._any_diskless(hypervisors):
                self.add(placement.candidates(cloud, {"resources": resources}))

    def _any_diskless(self, roots: Iterable[str]) -> bool:
        return any(
            not self.pools.get(root)
            and not any(DISK_GB in provider["resources"] for provider in self.trees[root])
            for root in roots
            if root in self.trees
        )

    def _root_of(self, uuid: str) -> str:
        root: str = self.providers[uuid]["root_provider_uuid"]
        return root


def _refuse_truncated(cloud: Cloud, first: Candidates, missed: set[str]) -> None:
    """Tell hosts that are full from an answer that Placement cut short without a word."""
    if with_room := missed.intersection(placement.providers(cloud, **ANY_HOST).values()):
        # A host that was freed meanwhile shows up now, and a limit gives as many as before.
        again = placement.candidates(cloud, ANY_HOST)
        if len(again.ways) == len(first.ways) and with_room.isdisjoint(again.providers):
            raise CloudError(
                PLACEMENT.name,
                f"it lists only {len(first.ways)} of the hosts that have room; raise "
                "[placement] max_allocation_candidates above the number of hosts",
            )
