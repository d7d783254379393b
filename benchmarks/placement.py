"""Compare the drivers, and measure how the default one scales. Prints Markdown tables.

python benchmarks/placement.py drivers|long|packing|scaling [--cases N] [--seed N]
"""

import argparse
import math
import random
import resource
import statistics
import time
from typing import NamedTuple

import placement_cases as cases

from sfc_qplacer import Chain, Inventory, NoPlacement, place
from sfc_qplacer.drivers.base import Driver
from sfc_qplacer.drivers.loading import driver_class
from sfc_qplacer.experiments.running import contender
from sfc_qplacer.experiments.simulation import DRIVERS
from sfc_qplacer.model.errors import NothingFits
from sfc_qplacer.placing import DEFAULT_TIME_LIMIT

#: Long enough for the solver to finish, as it is the reference.
TIME_LIMIT = 60


class Result(NamedTuple):
    latency: float
    proven: bool
    milliseconds: float


def run(chain: Chain, inventory: Inventory, driver: Driver, limit: float = TIME_LIMIT) -> Result:
    start = time.process_time()
    try:
        placement = place(chain, inventory, driver, time_limit=limit)
        latency, proven = placement.latency, placement.optimal
    except NoPlacement as refusal:
        latency, proven = math.inf, isinstance(refusal, NothingFits)
    return Result(latency, proven, 1000 * (time.process_time() - start))


def compare(problems: list[tuple[Chain, Inventory]]) -> None:
    drivers = {name: contender(name) for name in DRIVERS}
    # All drivers take turns on each problem, so that a busy machine slows them alike.
    rows = [[run(*problem, driver) for driver in drivers.values()] for problem in problems]
    least = [min(result.latency for result in row) for row in rows]
    print("| driver | placed | mean latency | best | proven | median ms | mean ms |")
    print("|---|---|---|---|---|---|---|")
    for name, results in zip(drivers, zip(*rows, strict=True), strict=True):
        placed = [result.latency for result in results if result.latency < math.inf]
        best = sum(r.latency <= low + 1e-9 for r, low in zip(results, least, strict=True))
        times = [result.milliseconds for result in results]
        print(
            f"| {name} | {len(placed)} | {statistics.mean(placed or [math.nan]):.1f} | {best}"
            f" | {sum(result.proven for result in results)}"
            f" | {statistics.median(times):.2f} | {statistics.mean(times):.2f} |"
        )


def scale(rng: random.Random, count: int) -> None:
    driver = driver_class("adaptive_q")()
    chains = [cases.chain(rng, 8) for _ in range(count)]
    print("| hosts | building the inventory, ms | proven | median ms | mean ms | peak MB |")
    print("|---|---|---|---|---|---|")
    for hosts in (54, 1000, 10_000):
        start = time.process_time()
        inventory = cases.tiers(random.Random(0), hosts)
        built = 1000 * (time.process_time() - start)
        results = [run(chain, inventory, driver, DEFAULT_TIME_LIMIT) for chain in chains]
        times = [result.milliseconds for result in results]
        print(
            f"| {hosts:,} | {built:.0f} | {sum(result.proven for result in results)}"
            f" | {statistics.median(times):.2f} | {statistics.mean(times):.2f}"
            f" | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["drivers", "long", "packing", "scaling"])
    parser.add_argument("--cases", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    if args.suite == "scaling":
        scale(rng, args.cases)
    elif args.suite == "packing":
        compare([cases.packing(rng) for _ in range(args.cases)])
    else:
        lengths = range(3, 9) if args.suite == "drivers" else range(12, 17)
        compare(
            [
                (cases.chain(rng, lengths[k % len(lengths)]), cases.tiers(rng))
                for k in range(args.cases)
            ]
        )


if __name__ == "__main__":
    main()
