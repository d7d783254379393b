"""Find the VNF at which a chain stops fitting, and count the hosts that each rule takes from it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sfc_qplacer.explanations import wording
from sfc_qplacer.explanations.trials import Trials
from sfc_qplacer.model import usage
from sfc_qplacer.model.chain import Chain, Group, Path, Vnf
from sfc_qplacer.model.checker import barred_by, budget, overbooked, short_of
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.latency import chain_latency
from sfc_qplacer.model.topology import Host

_BARS = {
    "host pin": "its host pin",
    "site pin": "its site pin",
    "unavailable": "hosts being down or disabled",
    "traits": "its traits",
    "not eligible": "the restrictions on its flavor or project",
}
_NETWORK = ("bandwidth_mbps", "sites that no link reaches", "max_latency")


class Culprit(NamedTuple):
    vnf: Vnf
    #: Whether it fails by itself, or only once the servers before it are placed.
    alone: bool
    #: The rules in the order in which they are applied, each with the hosts that it removes.
    counts: list[tuple[str, int]]
    #: What the servers before it take.
    claims: usage.Claims


def find(chain: Chain, inventory: Inventory, trials: Trials) -> Culprit | None:
    """Return the culprit of a chain that doesn't fit; None if the running VNFs break a rule."""
    new = [position for position, instance in enumerate(chain.instances) if not instance.running]
    running = [position for position, instance in enumerate(chain.instances) if instance.running]
    if not new or (running and not trials.any(part(chain, running), inventory) and trials.proven):
        return None
    hosts = [inventory.hosts[name] for _, _, name in chain.instances if name]

    def culprit(before: list[int], placed: Sequence[Host], position: int) -> Culprit:
        kept = sorted([*before, position])
        return _count(part(chain, kept), inventory, placed, kept.index(position), trials)

    # A server that fails by itself is the plainest cause, wherever it stands.
    bare = replace(chain, max_latency=None, bandwidth_mbps=0)
    for position in new:
        if trials.half_over():
            break
        if not trials.any(part(bare, [*running, position]), inventory) and trials.proven:
            return culprit(running, hosts, position)

    fits, fails = 0, len(new)
    while fails - fits > 1:
        count = (fits + fails) // 2
        if placement := trials.best(part(chain, running + new[:count]), inventory, 0.03):
            fits, hosts = count, placement.chosen
        else:
            fails = count
    return culprit(running + new[:fits], hosts, new[fits])


def part(chain: Chain, positions: Sequence[int]) -> Chain:
    """Return the chain with only these instances. Its paths skip the others."""
    replicas = Counter(chain.instances[position].vnf.name for position in positions)
    vnfs = tuple(replace(v, replicas=replicas[v.name]) for v in chain.vnfs if v.name in replicas)

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name in replicas)

    def groups(rules: tuple[Group, ...]) -> tuple[Group, ...]:
        return tuple(replace(rule, vnfs=names) for rule in rules if (names := kept(rule.vnfs)))

    rest = replace(
        chain,
        vnfs=vnfs,
        paths=tuple(
            replace(path, vnfs=names) for path in chain.paths if (names := kept(path.vnfs))
        ),
        affinity=groups(chain.affinity),
        anti_affinity=groups(chain.anti_affinity),
    )
    if chain.paths and not rest.paths:  # no traffic passes any of them
        return replace(rest, ingress=None, egress=None, paths=(Path((vnfs[0].name,)),))
    return rest


def _count(
    chain: Chain, inventory: Inventory, placed: Sequence[Host], position: int, trials: Trials
) -> Culprit:
    vnf = chain.instances[position].vnf
    others = [instance for k, instance in enumerate(chain.instances) if k != position]
    claims: dict[str, list[Mapping[str, int]]] = {}
    for (other, _, running), host in zip(others, placed, strict=True):
        if not running:
            claims.setdefault(host.name, []).append(other.demands)
    dry = [
        pool
        for pool, used in zip(inventory.pools, usage.pool_use(inventory, claims), strict=True)
        if used + vnf.demands.get(pool.resource, 0) > pool.free
    ]
    hosts = [*placed[:position], None, *placed[position:]]
    bonds = []
    for together, scope, positions in chain.bonds:
        domains = {member.domain(scope) for p in positions if (member := hosts[p])}
        if position in positions and domains:
            names = tuple(dict.fromkeys(chain.instances[p].vnf.name for p in positions))
            rule = wording.group(together, Group(names, scope))
            if len(names) == 1:
                rule = f"keeping its replicas {'together' if together else 'apart'} by {scope}"
            bonds.append((together, scope, domains, rule))

    def rule_against(host: Host) -> tuple[int, str]:
        if bar := barred_by(vnf, host):
            return list(_BARS).index(bar), _BARS[bar]
        for together, scope, domains, rule in bonds:
            if (host.domain(scope) in domains) != together:
                return 10, rule
        if short := short_of(host, [*claims.get(host.name, ()), vnf.demands], inventory.limited):
            return 20, f"lack of {wording.resource(short)}"
        for pool in dry:
            if host.name in pool.hosts:
                return 30, f"lack of shared {wording.resource(pool.resource)}"
        rule = ""  # none is known to be against it
        if not trials.over():
            rule = network_rule(chain, inventory, [other or host for other in hosts])
        return 40 + (*_NETWORK, "").index(rule), rule

    found = Counter(map(rule_against, inventory.hosts.values()))
    order = sorted(found, key=lambda rule: (rule[0], found[rule], rule[1]))
    counts = [(rule, found[rank, rule]) for rank, rule in order]
    return Culprit(vnf, not claims, counts, claims)


def network_rule(chain: Chain, inventory: Inventory, hosts: list[Host]) -> str:
    """Name the rule of the network that these hosts break; empty if there is none."""
    latency = chain_latency(chain, hosts, inventory.network)
    broken = (
        any(overbooked(chain, inventory, hosts)),
        latency == math.inf,
        latency >= budget(chain),
    )
    return next((rule for rule, is_broken in zip(_NETWORK, broken, strict=True) if is_broken), "")
