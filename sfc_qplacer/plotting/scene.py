"""What both panels of the picture show, and the colours that they show it in."""

import re
from collections import defaultdict
from typing import NamedTuple

from sfc_qplacer.descriptors.faults import printable
from sfc_qplacer.model import latency, usage
from sfc_qplacer.model.placement import Placement
from sfc_qplacer.model.topology import MEMORY_MB, VCPU, Host

TAKEN, CHAIN, FREE, UNAVAILABLE = "#8d99a6", "#e8710a", "#ffffff", "#f0b8b8"
OUTLINE, TEXT = "#6b7785", "#1f2933"
SITE_COLOURS = {"edge": "#e3f0fa", "core": "#ece6f5"}
PATH_COLOURS = ("#0b57d0", "#0f7b3f", "#a3238e", "#7a5200")


class Leg(NamedTuple):
    """A hop that leaves its host. An end is a host, or the name of the ingress or egress site."""

    source: Host | str
    target: Host | str
    latency: float
    colour: str


class Fill(NamedTuple):
    """Shares of one resource. A host's full size is unknown: the roomiest in its site sets it."""

    taken: float
    chain: float


class Scene:
    def __init__(self, placement: Placement) -> None:
        chain, self.inventory = placement.chain, placement.inventory
        hosts = placement.chosen
        self.used = {host.name: host for host in hosts}
        self.resources = [name for name in (VCPU, MEMORY_MB) if name in self.inventory.limited]
        self._claims = usage.claims(chain, hosts)
        self._roomiest: defaultdict[tuple[str, str], int] = defaultdict(int)
        for host in self.inventory.hosts.values():
            for resource in () if host.unavailable else self.resources:
                key = host.site, resource
                self._roomiest[key] = max(self._roomiest[key], host.free.get(resource, 0))

        numbers = {vnf.name: number for number, vnf in enumerate(chain.vnfs, 1)}
        #: The number and the name of each VNF on each used host.
        self.vnfs: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for (vnf, replica, _), host in zip(chain.instances, hosts, strict=True):
            suffix = f"[{replica}]" if vnf.replicas > 1 else ""
            self.vnfs[host.name].append((numbers[vnf.name], label(vnf.name, 24) + suffix))

        #: What each site is to the paths: "in", "out", or both.
        self.ends: defaultdict[str, set[str]] = defaultdict(set)
        self.legs: list[Leg] = []
        for index, route in enumerate(chain.routes):
            for role, site in (("in", route.ingress), ("out", route.egress)):
                if site is not None:
                    self.ends[site].add(role)
            for hop in latency.hops(route, hosts, self.inventory.network):
                source = str(route.ingress) if hop.source is None else hosts[hop.source]
                target = str(route.egress) if hop.target is None else hosts[hop.target]
                if source is not target:
                    self.legs.append(Leg(source, target, hop.latency, path_colour(index)))

    def claimed(self, host: Host, resource: str) -> int:
        return sum(demands.get(resource, 0) for demands in self._claims.get(host.name, ()))

    def fill(self, host: Host, resource: str) -> Fill:
        free = host.free.get(resource, 0)
        if not (size := max(free, self._roomiest[host.site, resource])):
            return Fill(1, 0)
        return Fill(1 - free / size, self.claimed(host, resource) / size)

    def fullest(self, host: Host) -> Fill:
        return max((self.fill(host, name) for name in self.resources), key=sum, default=Fill(0, 0))


def path_colour(index: int) -> str:
    return PATH_COLOURS[index % len(PATH_COLOURS)]


def label(name: str, length: int) -> str:
    """Shorten a name in its middle: host names differ at their ends."""
    text = printable(name)
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"


def natural(name: str | None) -> list[tuple[int, str]]:
    """A sort key that puts h2 before h10."""
    parts = re.split(r"([0-9]+)", name or "")
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)]
