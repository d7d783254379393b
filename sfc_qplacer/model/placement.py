"""A checked answer, and the report that commands and the API give of it."""

from dataclasses import dataclass, field
from typing import Any

from sfc_qplacer.model import latency
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import Host, Site


def tier(site: Site, ingress: str | None) -> str:
    """Name the paper's tier that a site is in, as seen from an ingress."""
    if site.name == ingress:
        return "local"
    return "datacenter" if site.kind == "core" else "neighbour"


@dataclass(frozen=True)
class Placement:
    #: One host for each of the chain's instances, in chain order.
    hosts: list[str]
    latency: float
    #: No lawful placement has less latency than this.
    lower_bound: float
    #: Whether it is proven that none has less than this one.
    optimal: bool
    #: The chain as it was placed, with flavors resolved.
    chain: Chain = field(repr=False, compare=False)
    inventory: Inventory = field(repr=False, compare=False)
    #: The latency reached in each episode, where a learner was asked to report it.
    episodes: tuple[float, ...] = field(default=(), repr=False)

    @property
    def chosen(self) -> list[Host]:
        """The inventory's record of each of `hosts`."""
        return [self.inventory.hosts[name] for name in self.hosts]

    def report(self) -> dict[str, Any]:
        """Return it as plain data. Only `assignments[].host` names hosts."""
        chain, hosts = self.chain, self.chosen
        labels = [
            vnf.name if vnf.replicas == 1 else f"{vnf.name}[{replica}]"
            for vnf, replica, _ in chain.instances
        ]
        # A VNF's tier is as seen from the first path that passes it.
        ingresses = {
            position: route.ingress
            for route in reversed(chain.routes)
            for stage in route.stages
            for position in stage
        }
        return {
            "assignments": [
                {
                    "vnf": vnf.name,
                    "replica": replica,
                    "host": host.name,
                    "site": host.site,
                    "tier": tier(
                        self.inventory.sites[host.site], ingresses.get(k, chain.routes[0].ingress)
                    ),
                    "flavor": vnf.flavor,
                }
                for k, ((vnf, replica, _), host) in enumerate(
                    zip(chain.instances, hosts, strict=True)
                )
            ],
            "hops": [
                {
                    "path": route.name,
                    "from": route.ingress if hop.source is None else labels[hop.source],
                    "to": route.egress if hop.target is None else labels[hop.target],
                    "latency": rounded(hop.latency),
                }
                for route in chain.routes
                for hop in latency.hops(route, hosts, self.inventory.network)
            ],
            "latency": rounded(self.latency),
            "lower_bound": rounded(self.lower_bound),
            "optimal": self.optimal,
        }


def rounded(value: float) -> float:
    """Drop the noise that adding fractions leaves, and the point from a whole number."""
    return int(value) if float(value).is_integer() else round(value, 9)
