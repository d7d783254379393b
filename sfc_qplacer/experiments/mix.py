"""The chains that a stream draws its arrivals from."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sfc_qplacer.experiments import workload
from sfc_qplacer.model.chain import Chain, Instance, Vnf
from sfc_qplacer.model.errors import InvalidInput, NoPlacement, unknown
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.resolve import resolve
from sfc_qplacer.model.topology import VCPU

_SAMPLE_CHAINS = 360


@dataclass(frozen=True)
class Mix:
    #: Unresolved, since which hosts take a flavor differs between the variants of a cloud.
    chains: Sequence[Chain]
    weights: Sequence[float]

    def draw(self, rng: random.Random) -> Chain:
        return rng.choices(self.chains, self.weights)[0]

    def mean_vcpus(self, cloud: Inventory) -> float:
        sizes = [sum(map(new_vcpus, resolve(chain, cloud).instances)) for chain in self.chains]
        if mean := statistics.fmean(sizes, self.weights):
            return mean
        raise InvalidInput("", "chains", "they ask for no vCPUs, which load is measured in")


def new_vcpus(instance: Instance) -> int:
    return 0 if instance.running else instance.vnf.demands.get(VCPU, 0)


def mix_of(
    chains: Sequence[Chain], weights: Sequence[float], cloud: Inventory, ingresses: Sequence[str]
) -> Mix:
    """Mix an operator's chains. With `ingresses`, each enters at any of those sites alike."""
    _require_sites(ingresses, cloud)
    entries = [
        (_entering_at(chain, site) if site else chain, weight)
        for chain, weight in zip(chains, weights, strict=True)
        for site in ingresses or [""]
    ]
    return Mix([chain for chain, _ in entries], [weight for _, weight in entries])


def sample_mix(cloud: Inventory, ingresses: Sequence[str], seed: int) -> Mix:
    """Mix the paper's random chains, with budgets that suit this cloud's distances."""
    _require_sites(ingresses, cloud)
    hosting = [site for site in cloud.sites.values() if site.hosts]
    sites = ingresses or [s.name for s in hosting if s.kind == "edge"] or [s.name for s in hosting]
    rng = random.Random(seed)
    sizes = [size for size in workload.FLAVORS if _has_flavor(cloud, size)]
    if not sizes:
        raise InvalidInput("", "CHAIN", "no flavor holds the sample VNFs; give chain files")

    def chains() -> Iterator[Chain]:
        for number in range(max(_SAMPLE_CHAINS, 3 * len(sites))):
            ingress = sites[number // 3 % len(sites)]
            chain = workload.random_chain(rng, ingress, rng.choice(workload.LENGTHS), sizes)
            yield replace(chain, max_latency=_budgets(cloud, ingress)[number % 3])

    sample = list(chains())
    return Mix(sample, [1] * len(sample))


def _has_flavor(cloud: Inventory, size: workload.Size) -> bool:
    try:
        resolve(Chain("", None, (Vnf("", workload.resources(size)),)), cloud)
    except NoPlacement:
        return False
    return True


def _budgets(cloud: Inventory, ingress: str) -> list[float]:
    """Allow two hops between racks, and a trip to no other site, the nearest or the farthest."""
    distances = (
        cloud.network.between_sites(ingress, site.name)
        for site in cloud.sites.values()
        if site.hosts and site.name != ingress
    )
    away = [distance for distance in distances if distance < math.inf] or [0]
    return [2 * (cloud.latency.site + trip) for trip in (0, min(away), max(away))]


def _entering_at(chain: Chain, site: str) -> Chain:
    """Move the ingress, and with it every end that was at the same site."""

    def moved(end: str | None) -> str | None:
        return site if end and end == chain.routes[0].ingress else end

    paths = tuple(replace(p, ingress=moved(p.ingress), egress=moved(p.egress)) for p in chain.paths)
    return replace(chain, ingress=site, egress=moved(chain.egress), paths=paths)


def _require_sites(names: Sequence[str], cloud: Inventory) -> None:
    for name in names:
        if name not in cloud.sites:
            raise InvalidInput("", "--ingress", unknown("site", name, cloud.sites))
