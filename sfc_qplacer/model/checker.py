"""The hard rules. Every driver's answer passes here before anything acts on it."""

import math
from collections.abc import Iterator, Mapping, Sequence

from sfc_qplacer.model import usage
from sfc_qplacer.model.chain import Bond, Chain, Vnf
from sfc_qplacer.model.errors import BrokenPlacement
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.latency import chain_latency
from sfc_qplacer.model.topology import Host, Link

#: Sums of fractional latencies and bandwidths differ by this much with the order of adding.
TOLERANCE = 1e-9


def margin(latency: float) -> float:
    """Return how far off a latency may be and still count as the same."""
    return TOLERANCE * latency if 1 < latency < math.inf else TOLERANCE


def budget(chain: Chain) -> float:
    """Return the latency that a lawful placement stays below."""
    return math.inf if chain.max_latency is None else chain.max_latency + margin(chain.max_latency)


def check(chain: Chain, inventory: Inventory, names: Sequence[str]) -> float:
    """Return the latency of a resolved chain on these hosts, or raise BrokenPlacement."""
    if len(names) != len(chain.instances):
        raise BrokenPlacement(f"{len(names)} hosts were given for {len(chain.instances)} VNFs")
    try:
        hosts = [inventory.hosts[name] for name in names]
    except KeyError as error:
        raise BrokenPlacement(f"there is no host {error}") from None
    for breach in breaches(chain, inventory, hosts):
        raise BrokenPlacement(breach)
    latency = chain_latency(chain, hosts, inventory.network)
    if latency == math.inf:
        raise BrokenPlacement("no link joins the sites that the chain passes")
    if latency >= budget(chain):
        raise BrokenPlacement(f"latency {latency:g} is over max_latency {chain.max_latency:g}")
    return latency


def breaches(chain: Chain, inventory: Inventory, hosts: Sequence[Host]) -> Iterator[str]:
    """Describe each rule, latency aside, that is broken."""
    for (vnf, _, running), host in zip(chain.instances, hosts, strict=True):
        if running is None:
            if rule := barred_by(vnf, host):
                yield f"{vnf.name} may not use {host.name}: {rule}"
        elif running != host.name:
            yield f"{vnf.name} already runs on {running}"

    added = usage.claims(chain, hosts)
    for name, servers in added.items():
        if resource := short_of(inventory.hosts[name], servers, inventory.limited):
            yield f"{resource} of {name} is overbooked"
    if inventory.pools:
        for pool, used in zip(inventory.pools, usage.pool_use(inventory, added), strict=True):
            if used > pool.free:
                yield f"{pool.resource} of the shared pool {pool.name} is overbooked"

    for together, scope, positions in broken_bonds(chain, hosts):
        members = ", ".join(chain.instances[p].vnf.name for p in positions)
        yield f"{'affinity' if together else 'anti-affinity'} by {scope} of {members} is broken"

    if chain.bandwidth_mbps:
        nics, links = overbooked(chain, inventory, hosts)
        yield from (f"the NIC of {name} is overbooked" for name in nics)
        yield from (f"the link from {' to '.join(link.ends)} is overbooked" for link in links)


def broken_bonds(chain: Chain, hosts: Sequence[Host]) -> Iterator[Bond]:
    for bond in chain.bonds:
        domains = {hosts[p].domain(bond.scope) for p in bond.positions}
        if len(domains) != (1 if bond.together else len(bond.positions)):
            yield bond


def overbooked(
    chain: Chain, inventory: Inventory, hosts: Sequence[Host]
) -> tuple[dict[str, float], dict[Link, float]]:
    """Return the traffic on each host's NIC, and on each link, that has less bandwidth."""
    load = usage.traffic(chain, hosts, inventory.network)
    nics = {
        name: mbps
        for name, mbps in load.nics.items()
        if over(mbps, inventory.hosts[name].bandwidth_mbps)
    }
    links = {
        link: load.links[link.key]
        for link in inventory.links
        if over(load.links.get(link.key, 0), link.bandwidth_mbps)
    }
    return nics, links


def barred_by(vnf: Vnf, host: Host) -> str | None:
    """Name the rule that keeps a new replica off a host however much is free there."""
    if vnf.host is not None and vnf.host != host.name:
        return "host pin"
    if vnf.site is not None and vnf.site != host.site:
        return "site pin"
    if host.unavailable:
        return "unavailable"
    if not vnf.traits <= host.traits or not vnf.forbidden_traits.isdisjoint(host.traits):
        return "traits"
    if vnf.allowed_hosts is not None and host.name not in vnf.allowed_hosts:
        return "not eligible"
    return None


def short_of(
    host: Host, servers: Sequence[Mapping[str, int]], limited: frozenset[str]
) -> str | None:
    """Name a resource of which the host has too little for these servers together."""
    totals: dict[str, int] = {}
    for demands in servers:
        for resource, amount in demands.items():
            totals[resource] = totals.get(resource, 0) + amount
    for resource, total in totals.items():
        if total > host.free.get(resource, 0) and resource in limited:
            return resource
    for resource, parts in host.parts.items():
        if sizes := [demands[resource] for demands in servers if demands.get(resource)]:
            count, total = sure_to_hold(parts, max(sizes))
            if len(sizes) > count and sum(sizes) > total:
                return resource
    return None


def sure_to_hold(parts: Sequence[int], largest: int) -> tuple[int, int]:
    """Return a count and a total. Servers within either fit, whichever providers Nova picks.

    Each server takes a class from one provider. It is turned away only once all of them have less
    left than the largest server takes.
    """
    taken_by_then = sum(max(0, part - largest + 1) for part in parts)
    return sum(part // largest for part in parts), taken_by_then + largest - 1


def over(mbps: float, limit: float | None) -> bool:
    """Tell whether traffic exceeds the bandwidth of a NIC or link."""
    return limit is not None and mbps > limit + TOLERANCE
