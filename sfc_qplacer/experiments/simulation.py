"""The paper's simulation: random chains on its 54 hosts, each placed by every driver."""

import functools
import importlib.util
import itertools
import random
import statistics
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sfc_qplacer.experiments import workload
from sfc_qplacer.experiments.running import SPREADING, contender, run_jobs
from sfc_qplacer.placing import place

DRIVERS = ("adaptive_q", "exact", "greedy", "paper_q", "plain_q", SPREADING)
#: Other tenants have up to this share of a test's cloud.
BUSIEST = 0.5
#: Far more than any driver needs, so that a slow machine gives the same answers.
_TIME_LIMIT = 60
# Longest first: even three tests fill the figure of episodes.
_CELLS = list(itertools.product(reversed(workload.LENGTHS), workload.DEMANDS))


class Trial(NamedTuple):
    """One driver's answer to one test."""

    test: int
    length: int
    demand: str
    driver: str
    latency: float
    #: The least latency that the test allows; None if no driver proved it.
    optimum: float | None
    proven: bool
    cpu_ms: float
    episodes: tuple[float, ...]

    def row(self) -> dict[str, Any]:
        return self._asdict() | {"episodes": len(self.episodes) or None}


def installed_drivers() -> list[str]:
    return [name for name in DRIVERS if name != "exact" or importlib.util.find_spec("ortools")]


def simulate(tests: int, seed: int, drivers: Sequence[str]) -> list[Trial]:
    work = functools.partial(run_test, seed=seed, drivers=tuple(drivers))
    return list(itertools.chain.from_iterable(run_jobs(work, range(tests), "test")))


def run_test(test: int, seed: int, drivers: tuple[str, ...]) -> list[Trial]:
    _warm_up(drivers)
    rng = random.Random(f"{seed}/{test}")
    length, demand = _CELLS[test % len(_CELLS)]
    inventory = workload.paper_cloud(rng, busy=rng.uniform(0, BUSIEST))
    ingress = rng.choice(workload.EDGE_SITES)
    chain = workload.random_chain(rng, ingress, length, workload.DEMANDS[demand])
    driver_seed = rng.getrandbits(31)

    trials = []
    for name in drivers:
        started = time.process_time()
        answer = place(chain, inventory, contender(name), seed=driver_seed, time_limit=_TIME_LIMIT)
        cpu_ms = (time.process_time() - started) * 1000
        outcome = (answer.latency, None, answer.optimal, cpu_ms, answer.episodes)
        trials.append(Trial(test, length, demand, name, *outcome))
    optimum = min((trial.latency for trial in trials if trial.proven), default=None)
    return [trial._replace(optimum=optimum) for trial in trials]


def summary(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    rows = []
    for driver in dict.fromkeys(trial.driver for trial in trials):
        own = [trial for trial in trials if trial.driver == driver]
        rows.append(
            {
                "driver": driver,
                "tests": len(own),
                "mean_latency": round(statistics.fmean(t.latency for t in own), 2),
                "optimal_percent": round(
                    100 * statistics.fmean(t.latency == t.optimum for t in own), 1
                ),
                "median_cpu_ms": round(statistics.median(t.cpu_ms for t in own), 2),
            }
        )
    return rows


@functools.cache
def _warm_up(drivers: tuple[str, ...]) -> None:
    """Keep each driver's imports out of the first test's time."""
    rng = random.Random(0)
    chain = workload.random_chain(rng, workload.EDGE_SITES[0], 3)
    for name in drivers:
        place(chain, workload.paper_cloud(rng), contender(name), time_limit=_TIME_LIMIT)
