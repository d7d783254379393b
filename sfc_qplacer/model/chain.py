"""What is to be placed: VNFs, the paths through them, and the operator's rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sfc_qplacer.model.topology import Scope


@dataclass(frozen=True, slots=True)
class Vnf:
    """One function, which runs as one server per replica."""

    name: str
    demands: Mapping[str, int] = field(default_factory=dict)
    flavor: str | None = None
    traits: frozenset[str] = frozenset()
    forbidden_traits: frozenset[str] = frozenset()
    site: str | None = None
    host: str | None = None
    #: The only hosts that it may use; None for all.
    allowed_hosts: frozenset[str] | None = None
    replicas: int = 1
    #: Whether its replicas avoid each other's host.
    spread: bool = True
    #: Where its first replicas already run. They stay there and use no new capacity.
    running: tuple[str, ...] = ()
    #: The VNF package that stands for it, whose size only Tacker knows.
    vnfd_id: str | None = None

    def limited_to(self, hosts: Iterable[str]) -> "Vnf":
        """Return it with only those of its allowed hosts that are among these."""
        allowed = self.allowed_hosts
        narrowed = frozenset(hosts) if allowed is None else allowed.intersection(hosts)
        return replace(self, allowed_hosts=narrowed)


@dataclass(frozen=True, slots=True)
class Path:
    """VNF names in traffic order. An end that is not given is the chain's."""

    vnfs: tuple[str, ...]
    name: str = ""
    ingress: str | None = None
    egress: str | None = None


@dataclass(frozen=True, slots=True)
class Group:
    """An affinity or anti-affinity rule. It binds every replica of the VNFs that it names."""

    vnfs: tuple[str, ...]
    scope: Scope = "host"


class Instance(NamedTuple):
    """One replica of a VNF: the thing that gets a host."""

    vnf: Vnf
    replica: int
    #: The host that it already runs on, if any.
    running: str | None


class Route(NamedTuple):
    """A path in terms of instances: each stage holds the positions of one VNF's replicas."""

    name: str
    ingress: str | None
    stages: tuple[range, ...]
    egress: str | None


class Bond(NamedTuple):
    """A group in terms of instances: all in one scope, or each in its own."""

    together: bool
    scope: Scope
    positions: tuple[int, ...]


@dataclass(frozen=True)
class Chain:
    name: str
    #: The site where traffic enters; None if it starts at the first VNF.
    ingress: str | None
    vnfs: tuple[Vnf, ...]
    egress: str | None = None
    max_latency: float | None = None
    #: What each path carries, both directions together.
    bandwidth_mbps: float = 0
    #: Empty for one path through all VNFs in order. A VNF on no path adds no latency.
    paths: tuple[Path, ...] = ()
    affinity: tuple[Group, ...] = ()
    anti_affinity: tuple[Group, ...] = ()
    #: The file that it came from, for error messages.
    source: str = field(default="", compare=False)

    #: Every replica of every VNF, in chain order. A placement has one host for each.
    instances: tuple[Instance, ...] = field(init=False, repr=False, compare=False)
    #: Where each VNF's replicas stand in `instances`.
    positions: dict[str, range] = field(init=False, repr=False, compare=False)
    routes: tuple[Route, ...] = field(init=False, repr=False, compare=False)
    #: The operator's groups, and the implied ones that keep a VNF's replicas apart.
    bonds: tuple[Bond, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        # Not cached properties: their lock is a green one inside Tacker, and drivers run
        # in native threads.
        instances: list[Instance] = []
        positions = {}
        for vnf in self.vnfs:
            positions[vnf.name] = range(len(instances), len(instances) + vnf.replicas)
            instances += (
                Instance(vnf, k, vnf.running[k] if k < len(vnf.running) else None)
                for k in range(vnf.replicas)
            )
        object.__setattr__(self, "instances", tuple(instances))
        object.__setattr__(self, "positions", positions)
        object.__setattr__(self, "routes", self._routes())
        object.__setattr__(self, "bonds", self._bonds())

    def _routes(self) -> tuple[Route, ...]:
        return tuple(
            Route(
                path.name,
                path.ingress or self.ingress,
                tuple(self.positions[name] for name in path.vnfs),
                path.egress or self.egress,
            )
            for path in self.paths or (Path(tuple(self.positions)),)
        )

    def _bonds(self) -> tuple[Bond, ...]:
        bonds = [
            Bond(together, group.scope, tuple(p for v in group.vnfs for p in self.positions[v]))
            for together, groups in ((True, self.affinity), (False, self.anti_affinity))
            for group in groups
        ]
        sharing = {name for group in self.affinity if group.scope == "host" for name in group.vnfs}
        for vnf in self.vnfs:
            if vnf.replicas > 1 and vnf.spread and vnf.name not in sharing:
                # Replicas that already share a host count once: nobody asked to move them.
                distinct = {self.instances[p].running or p: p for p in self.positions[vnf.name]}
                bonds.append(Bond(False, "host", tuple(distinct.values())))
        return tuple(bonds)
