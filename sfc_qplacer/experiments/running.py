"""Run a study's jobs on every core, with the drivers that it compares."""

import functools
import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from tqdm import tqdm

from sfc_qplacer.drivers.base import Driver
from sfc_qplacer.drivers.loading import driver_class
from sfc_qplacer.experiments.spreading import Spreading

Job = TypeVar("Job")
Result = TypeVar("Result")

#: Not a driver to deploy with, so it has no entry point.
SPREADING = "spreading"


@functools.cache
def contender(name: str) -> Driver:
    driver = Spreading() if name == SPREADING else driver_class(name)()
    driver.report_episodes = True
    return driver


def run_jobs(work: Callable[[Job], Result], jobs: Sequence[Job], unit: str) -> list[Result]:
    """Return the results in the jobs' order, with a progress bar on standard error."""
    pool = ProcessPoolExecutor(
        # A fork would copy the locks of the progress bar's thread.
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        return list(tqdm(pool.map(work, jobs), total=len(jobs), unit=unit, mininterval=0.5))
    finally:
        pool.shutdown(cancel_futures=True)
