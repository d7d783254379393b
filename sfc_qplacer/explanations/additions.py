"""What an operator could add to the cloud. These name hosts, so only admins see them."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sfc_qplacer.explanations import concessions, wording
from sfc_qplacer.explanations.culprit import Culprit, find
from sfc_qplacer.explanations.trials import Change, Trials
from sfc_qplacer.model import usage
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.checker import barred_by, overbooked
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.placement import Placement, rounded
from sfc_qplacer.model.topology import Host

#: How many hosts are tried for the smallest addition to one of them.
_CANDIDATES = 6
#: A change in more places than this is no small one.
_MOST_PLACES = 4

#: Amounts to add, by host name and resource. Adding to a pool's member adds to the pool.
Extra = Mapping[tuple[str, str], int]


def that_work(
    chain: Chain, inventory: Inventory, culprit: Culprit | None, trials: Trials
) -> Iterator[Change]:
    """Yield small changes with which the chain has been placed."""
    yield from _back_in_service(chain, inventory, trials)
    if extra := _least_capacity(chain, inventory, culprit, trials):
        yield _more_capacity(chain, inventory, extra, trials)
    if chain.bandwidth_mbps:
        yield from _more_bandwidth(chain, inventory, trials)


def combined(chain: Chain, inventory: Inventory, blamed: str, trials: Trials) -> Iterator[Change]:
    """Yield capacity, hosts back in service and rules given up, where no one kind will do."""
    if trials.over():
        return
    loosest, steps = concessions.loosest(chain, inventory), []
    whole = _mended(inventory, inventory.hosts.values())
    if not trials.any(loosest, whole):
        extra = _least_capacity(loosest, whole, find(loosest, whole, trials), trials)
        if not extra:
            return
        steps.append(_more_capacity(loosest, whole, extra, trials).words)
        inventory = _grown(inventory, extra)
    if not trials.any(loosest, inventory):
        if not (change := next(_back_in_service(loosest, inventory, trials), None)):
            return
        steps.append(change.words)
        inventory = change.inventory
    if not trials.any(chain, inventory):
        if not (change := next(concessions.that_work(chain, inventory, blamed, trials), None)):
            return
        steps.append(change.words)
        chain = change.chain
    if steps:
        yield Change(" and ".join(steps), chain, inventory)


def _mended(inventory: Inventory, hosts: Iterable[Host]) -> Inventory:
    return inventory.altered(replace(host, unavailable="") for host in hosts if host.unavailable)


def _back_in_service(chain: Chain, inventory: Inventory, trials: Trials) -> Iterator[Change]:
    mended = functools.partial(_mended, inventory)
    out = [host for host in inventory.hosts.values() if host.unavailable]
    if out and not trials.over() and (placement := trials.any(chain, mended(out))):
        added = usage.claims(chain, placement.chosen)
        needed = [host for host in out if host.name in added]
        for host in needed[:_MOST_PLACES]:
            fewer = [other for other in needed if other is not host]
            if fewer and not trials.over() and trials.any(chain, mended(fewer)):
                needed = fewer
        if 0 < len(needed) <= _MOST_PLACES:
            names = wording.listed(host.name for host in needed)
            yield Change(f"with {names} back in service", chain, mended(needed))


def _least_capacity(
    chain: Chain, inventory: Inventory, culprit: Culprit | None, trials: Trials
) -> Extra | None:
    wanted: Counter[str] = Counter()
    for vnf, _, running in chain.instances:
        if not running:
            wanted.update({r: n for r, n in vnf.demands.items() if n and r in inventory.limited})

    def needed(extra: Extra) -> Extra | None:
        """Return how much of an addition some placement uses."""
        placement = None if trials.over() else trials.any(chain, _grown(inventory, extra))
        return _shortfall(placement, inventory) if placement else None

    def trimmed(extra: Extra) -> Extra:
        for place in list(extra):
            too_little = -1
            while place in extra and extra[place] - too_little > 1:
                # Most often nothing less will do, and one trial shows it.
                amount = extra[place] - 1 if too_little < 0 else (too_little + extra[place]) // 2
                if less := needed({**extra, place: amount}):
                    extra, too_little = less, max(too_little, 0)
                else:
                    too_little = amount
        return extra

    def size(extra: Extra) -> float:
        return sum(amount / wanted[resource] for (_, resource), amount in extra.items())

    def plenty(names: Sequence[str]) -> Extra:
        return {(name, resource): amount for name in names for resource, amount in wanted.items()}

    if not culprit or not wanted:
        return None
    names = _nearly_fitting(chain, inventory, culprit, wanted)
    found = [trimmed(extra) for name in names[:_CANDIDATES] if (extra := needed(plenty([name])))]
    if not found and (extra := needed(plenty(list(inventory.hosts)))):
        found = [trimmed(extra)]
    small = [extra for extra in found if len({name for name, _ in extra}) <= _MOST_PLACES]
    return min(small, key=size, default=None)


def _nearly_fitting(
    chain: Chain, inventory: Inventory, culprit: Culprit, wanted: Mapping[str, int]
) -> list[str]:
    """Rank the hosts by how little they lack for the culprit; under a budget, near ones first."""

    def rank(host: Host) -> tuple[float, float, str]:
        servers = [*culprit.claims.get(host.name, ()), culprit.vnf.demands]
        lack = sum(
            max(0, sum(s.get(resource, 0) for s in servers) - host.free.get(resource, 0)) / total
            for resource, total in wanted.items()
        )
        distance = 0.0
        if chain.max_latency is not None and (ingress := chain.routes[0].ingress):
            distance = inventory.network.between_sites(ingress, host.site)
        return distance, lack, host.name

    ranked = sorted(
        (h for h in inventory.hosts.values() if not barred_by(culprit.vnf, h)), key=rank
    )
    # Room for one of the servers before it may do as well.
    names = [host.name for host in ranked[: _CANDIDATES // 2]] + list(culprit.claims)
    return list(dict.fromkeys(names + [host.name for host in ranked[:_CANDIDATES]]))


def _grown(inventory: Inventory, extra: Extra) -> Inventory:
    amounts, pools = dict(extra), []
    for pool in inventory.pools:
        more = max((extra.get((name, pool.resource), 0) for name in pool.hosts), default=0)
        pools.append(replace(pool, free=pool.free + more))
        if more:
            amounts |= {(name, pool.resource): more for name in pool.hosts & inventory.hosts.keys()}
    free: dict[str, dict[str, int]] = {}
    for (name, resource), amount in amounts.items():
        has = free.setdefault(name, dict(inventory.hosts[name].free))
        has[resource] = has.get(resource, 0) + amount
    hosts = [replace(inventory.hosts[name], free=has) for name, has in free.items()]
    return inventory.altered(hosts, pools=tuple(pools))


def _shortfall(placement: Placement, inventory: Inventory) -> Extra:
    """Return what the real cloud lacks for a placement."""
    added = usage.claims(placement.chain, placement.chosen)
    lacking = {
        (name, resource): sum(demands.get(resource, 0) for demands in servers)
        - inventory.hosts[name].free.get(resource, 0)
        for name, servers in added.items()
        for resource in inventory.index.resources
    }
    for pool, used in zip(inventory.pools, usage.pool_use(inventory, added), strict=True):
        if members := sorted(pool.hosts & added.keys()):
            most = max(lacking.pop((name, pool.resource), 0) for name in members)
            lacking[members[0], pool.resource] = max(most, used - pool.free)
    return {place: amount for place, amount in lacking.items() if amount > 0}


def _more_capacity(chain: Chain, inventory: Inventory, extra: Extra, trials: Trials) -> Change:
    grown, short = _grown(inventory, extra), []
    if inventory.pools and (placement := trials.any(chain, grown)):
        added = usage.claims(chain, placement.chosen)
        uses = zip(inventory.pools, usage.pool_use(inventory, added), strict=True)
        short = [pool for pool, used in uses if used > pool.free]
    places: dict[str, list[str]] = {}
    for (name, resource), amount in extra.items():
        pools = [p for p in inventory.pools if p.resource == resource and name in p.hosts]
        names = [p.name for p in pools if p in short] or [p.name for p in pools]
        place = f"in the pool {wording.listed(names)}" if names else f"on {name}"
        places.setdefault(place, []).append(wording.more(amount, resource))
    words = " and ".join(f"{wording.listed(amounts)} {place}" for place, amounts in places.items())
    return Change(f"with {words}", chain, grown)


def _more_bandwidth(chain: Chain, inventory: Inventory, trials: Trials) -> Iterator[Change]:
    placement = trials.best(replace(chain, bandwidth_mbps=0), inventory, 0.05)
    if placement is None:
        return
    nics, links = overbooked(chain, inventory, placement.chosen)
    wider = inventory.altered(
        (replace(inventory.hosts[name], bandwidth_mbps=mbps) for name, mbps in nics.items()),
        links=tuple(
            replace(link, bandwidth_mbps=links.get(link, link.bandwidth_mbps))
            for link in inventory.links
        ),
    )
    if 0 < len(nics) + len(links) <= _MOST_PLACES and trials.any(chain, wider):
        places = [(f"the NIC of {name}", mbps) for name, mbps in nics.items()]
        places += (
            (f"the link from {' to '.join(link.ends)}", mbps) for link, mbps in links.items()
        )
        words = wording.listed(f"{rounded(mbps)} Mbit/s free on {where}" for where, mbps in places)
        yield Change(f"with {words}", chain, wider)
