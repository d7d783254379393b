"""Chains that arrive and leave: how many a cloud accepts as the load on it rises.

Arrivals are a Poisson process and stays are exponential. Every driver and every variant of
the cloud meets the same chains at the same moments, so their differences are not luck's.
"""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sfc_qplacer.experiments.mix import Mix, new_vcpus
from sfc_qplacer.experiments.results import Estimate, estimate
from sfc_qplacer.experiments.running import contender, run_jobs
from sfc_qplacer.model import usage
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.errors import InvalidInput, NoPlacement, OutOfTime
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import VCPU, Host
from sfc_qplacer.placing import place

#: The name of the cloud that the others are compared with.
AS_IT_IS = "as it is"
#: Mean stays that pass before counting starts. By then the cloud is 95% as full as it gets.
_WARM_UP = 3
#: Neighbouring arrivals fare alike, so intervals come from the means of long batches.
BATCHES = 20


class Arrival(NamedTuple):
    chain: Chain
    #: In mean stays. The warm-up is before 0.
    comes: float
    leaves: float


class Case(NamedTuple):
    cloud: str
    driver: str
    #: The vCPUs that would be in use if no chain were refused, against those free at the edge.
    load_percent: int


class Outcome(NamedTuple):
    #: NaN if the chain was refused.
    latency: float
    out_of_time: bool
    #: The share of the edge's vCPUs that was in use when it came.
    edge_use: float


class Point(NamedTuple):
    case: Case
    accepted_percent: Estimate
    #: Percentage points over the cloud as it is.
    gain: Estimate
    latency: Estimate
    edge_use_percent: Estimate
    out_of_time: int

    def row(self) -> dict[str, Any]:
        row = self.case._asdict()
        for name in ("accepted_percent", "gain", "latency", "edge_use_percent"):
            row |= zip((name, f"{name}_low", f"{name}_high"), getattr(self, name), strict=True)
        return row | {"out_of_time": self.out_of_time}


@dataclass(frozen=True)
class Stream:
    #: By name; one is AS_IT_IS.
    clouds: Mapping[str, Inventory]
    mix: Mix
    #: How many arrivals are counted at each load.
    count: int
    seed: int
    time_limit: float

    def arrivals(self, load_percent: int) -> Iterator[Arrival]:
        rng, cloud = random.Random(self.seed), self.clouds[AS_IT_IS]
        rate = load_percent / 100 * edge_vcpus(cloud) / self.mix.mean_vcpus(cloud)
        now, counted = -float(_WARM_UP), 0
        while counted < self.count:
            now += rng.expovariate(rate)
            counted += now >= 0
            yield Arrival(self.mix.draw(rng), now, now + rng.expovariate(1))


class _Tenant(NamedTuple):
    leaves: float
    claims: usage.Claims
    traffic: usage.Traffic
    edge_vcpus: int


def study(stream: Stream, drivers: Sequence[str], loads: Sequence[int]) -> list[Point]:
    cases = list(itertools.starmap(Case, itertools.product(stream.clouds, drivers, loads)))
    runs = dict(zip(cases, run_jobs(functools.partial(serve, stream), cases, "run"), strict=True))
    return [_point(case, runs[case], runs[case._replace(cloud=AS_IT_IS)]) for case in cases]


def summary(points: Sequence[Point]) -> list[dict[str, Any]]:
    def shown(value: float) -> float | None:
        return None if math.isnan(value) else round(value, 2)

    rows = []
    for point in points:
        row = point.case._asdict()
        for name in ("accepted_percent", "latency", "edge_use_percent"):
            row[name] = shown(getattr(point, name).value)
        row["gain"] = "{:+.1f} ({:+.1f} to {:+.1f})".format(*point.gain)
        if point.case.cloud == AS_IT_IS:
            row["gain"] = ""
        rows.append(row)
    if not any(row["gain"] for row in rows):
        return [{k: v for k, v in row.items() if k not in ("cloud", "gain")} for row in rows]
    return rows


def serve(stream: Stream, case: Case) -> list[Outcome]:
    """Offer each arrival to the driver, on what the chains that are still there have left."""
    cloud = stream.clouds[case.cloud]
    edge, capacity = {host.name for host in edge_hosts(cloud)}, edge_vcpus(cloud)
    tenants: list[_Tenant] = []
    outcomes = []
    # Indexing a large cloud costs more than placing on it, so wait for a chain to come or go.
    left, counted = cloud, list(tenants)
    for number, (chain, comes, leaves) in enumerate(stream.arrivals(case.load_percent)):
        tenants = [tenant for tenant in tenants if tenant.leaves > comes]
        if tenants != counted:
            left, counted = _left(cloud, tenants), list(tenants)
        edge_use = sum(tenant.edge_vcpus for tenant in tenants) / capacity
        try:
            placement = place(
                chain,
                left,
                contender(case.driver),
                seed=stream.seed + number,
                time_limit=stream.time_limit,
            )
        except NoPlacement as refusal:
            outcome = Outcome(math.nan, isinstance(refusal, OutOfTime), edge_use)
        else:
            chain, hosts = placement.chain, placement.chosen
            taken = sum(
                new_vcpus(i) for i, h in zip(chain.instances, hosts, strict=True) if h.name in edge
            )
            traffic = usage.traffic(chain, hosts, cloud.network)
            tenants.append(_Tenant(leaves, usage.claims(chain, hosts), traffic, taken))
            outcome = Outcome(placement.latency, False, edge_use)
        if comes >= 0:
            outcomes.append(outcome)
    return outcomes


def edge_hosts(cloud: Inventory) -> list[Host]:
    """Return the hosts that load is measured by: all usable ones, where none is at the edge."""
    usable = [host for host in cloud.hosts.values() if not host.unavailable]
    return [host for host in usable if cloud.sites[host.site].kind == "edge"] or usable


def edge_vcpus(cloud: Inventory) -> int:
    if vcpus := sum(host.free.get(VCPU, 0) for host in edge_hosts(cloud)):
        return vcpus
    raise InvalidInput("", "inventory", "has no free vCPUs at the edge, which load is a share of")


def _left(cloud: Inventory, tenants: Sequence[_Tenant]) -> Inventory:
    claims: dict[str, list[Mapping[str, int]]] = {}
    traffic = usage.Traffic()
    for tenant in tenants:
        for host, servers in tenant.claims.items():
            claims.setdefault(host, []).extend(servers)
        for host, mbps in tenant.traffic.nics.items():
            traffic.nics[host] += mbps
        for link, mbps in tenant.traffic.links.items():
            traffic.links[link] += mbps
    return usage.remaining(cloud, claims, traffic)


def _point(case: Case, outcomes: Sequence[Outcome], as_it_is: Sequence[Outcome]) -> Point:
    def accepted(run: Sequence[Outcome]) -> Any:
        return 100 * ~np.isnan([outcome.latency for outcome in run])

    return Point(
        case,
        accepted_percent=_by_batches(accepted(outcomes)),
        gain=_by_batches(accepted(outcomes) - accepted(as_it_is)),
        latency=_by_batches([o.latency for o in outcomes if not math.isnan(o.latency)]),
        edge_use_percent=_by_batches([100 * outcome.edge_use for outcome in outcomes]),
        out_of_time=sum(outcome.out_of_time for outcome in outcomes),
    )


def _by_batches(values: Any) -> Estimate:
    batches = [batch for batch in np.array_split(values, BATCHES) if batch.size]
    interval = estimate(batch.mean() for batch in batches)
    return interval._replace(value=float(np.mean(values))) if batches else interval
