"""A frozen snapshot of a cloud."""

from collections.abc import Iterable
from dataclasses import replace

from sfc_qplacer.model.index import HostIndex
from sfc_qplacer.model.network import Network
from sfc_qplacer.model.topology import Flavor, HopLatency, Host, Link, Pool, Site


class Inventory:
    """Everything that a driver may know about the cloud. Never changed once built."""

    def __init__(
        self,
        sites: tuple[Site, ...],
        latency: HopLatency = HopLatency(),  # noqa: B008 - frozen
        links: tuple[Link, ...] = (),
        flavors: tuple[Flavor, ...] = (),
        pools: tuple[Pool, ...] = (),
    ) -> None:
        self.sites = {site.name: site for site in sites}
        self.hosts = {host.name: host for site in sites for host in site.hosts}
        self.latency = latency
        self.links = links
        self.flavors = flavors
        self.pools = pools
        #: A class that no host lists limits nothing; a host that omits a listed one has none.
        self.limited = frozenset(name for host in self.hosts.values() for name in host.free)
        self.network = Network(self.sites, latency, links)
        self.index = HostIndex(sites, self.limited)

    def altered(
        self,
        hosts: Iterable[Host] = (),
        *,
        links: tuple[Link, ...] | None = None,
        pools: tuple[Pool, ...] | None = None,
    ) -> "Inventory":
        """Return a copy in which these hosts replace their namesakes."""
        changed = {host.name: host for host in hosts}
        sites = tuple(
            replace(site, hosts=tuple(changed.get(host.name, host) for host in site.hosts))
            for site in self.sites.values()
        )
        return Inventory(
            sites,
            self.latency,
            self.links if links is None else links,
            self.flavors,
            self.pools if pools is None else pools,
        )
