"""The parts that a cloud is made of: sites, hosts, links, pools and flavors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Resources go by their Placement class names.
VCPU, PCPU, MEMORY_MB, DISK_GB = "VCPU", "PCPU", "MEMORY_MB", "DISK_GB"

Scope = Literal["host", "rack", "site"]


@dataclass(frozen=True, slots=True)
class HopLatency:
    """The latency of one hop by how far apart its ends are. The defaults are the paper's."""

    rack: float = 1
    site: float = 3
    edge: float = 7
    core: float = 9


@dataclass(frozen=True, slots=True)
class Host:
    """A hypervisor, with what is still free on it."""

    name: str
    site: str
    free: Mapping[str, int]
    rack: str | None = None
    traits: frozenset[str] = frozenset()
    bandwidth_mbps: float | None = None
    #: Why it takes no new VNF ("disabled", "down", ...); empty if it does.
    unavailable: str = ""
    #: For a class that is spread over child providers, what each of them has free.
    parts: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def domain(self, scope: Scope) -> tuple[str, ...]:
        """Return a key that hosts share exactly when they share that scope."""
        if scope == "site":
            return (self.site,)
        if scope == "rack" and self.rack is not None:
            return (self.site, self.rack)
        return (self.site, "", self.name)


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    kind: Literal["edge", "core"] = "edge"
    hosts: tuple[Host, ...] = ()


@dataclass(frozen=True, slots=True)
class Link:
    """A measured link. It runs both ways, and both ways draw on one bandwidth."""

    ends: tuple[str, str]
    latency: float
    bandwidth_mbps: float | None = None

    @property
    def key(self) -> tuple[str, str]:
        return min(self.ends), max(self.ends)


@dataclass(frozen=True, slots=True)
class Pool:
    """A resource that several hosts draw on together, such as shared storage.

    Each member also lists the pool's free amount as its own.
    """

    name: str
    resource: str
    free: int
    hosts: frozenset[str]


@dataclass(frozen=True, slots=True)
class Flavor:
    name: str
    demands: Mapping[str, int]
    traits: frozenset[str] = frozenset()
    forbidden_traits: frozenset[str] = frozenset()
    #: The hosts that Nova would accept it on; None for all.
    hosts: frozenset[str] | None = None
    #: Whether it can stand in for a bare size, having no extra specs.
    plain: bool = True
    id: str | None = None
