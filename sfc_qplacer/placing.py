"""Run a driver and check its answer."""

import functools
import math
import numbers
from collections.abc import Iterable
from typing import TypeVar

from sfc_qplacer.drivers.base import Answer, Driver
from sfc_qplacer.drivers.loading import driver_class
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.checker import check, margin
from sfc_qplacer.model.errors import BrokenPlacement, Error, InvalidInput, NoPlacement
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.placement import Placement
from sfc_qplacer.model.resolve import resolve

DEFAULT_DRIVER = "adaptive_q"
DEFAULT_TIME_LIMIT = 1.0

_T = TypeVar("_T")


def place(
    chain: Chain,
    inventory: Inventory,
    driver: str | Driver = DEFAULT_DRIVER,
    *,
    seed: int = 0,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Placement:
    """Choose a host for each VNF, or raise NoPlacement."""
    if not time_limit > 0:
        raise InvalidInput("", "time_limit", f"must be more than 0 seconds, not {time_limit}")
    if isinstance(driver, str):
        driver = driver_class(driver)()
    chain = resolve(chain, inventory)
    try:
        answer = driver.place(chain, inventory, seed, time_limit)
    except NoPlacement as refusal:
        refusal.explainer = functools.partial(
            _explain, chain, inventory, type(refusal), str(refusal), time_limit
        )
        raise
    except Error:
        raise
    except Exception as error:
        raise BrokenPlacement(f"the driver {type(driver).__name__} failed: {error!r}") from error
    return checked(chain, inventory, answer)


def checked(chain: Chain, inventory: Inventory, answer: Answer) -> Placement:
    """Make a placement of a driver's answer, or raise BrokenPlacement."""
    if not isinstance(answer, Answer):
        raise BrokenPlacement(f"the driver returned a {type(answer).__name__}, not an Answer")
    hosts = _listed(answer.hosts, str, "hosts", "names")
    episodes = tuple(_listed(answer.episodes, numbers.Real, "episodes", "numbers"))
    latency, bound = check(chain, inventory, hosts), answer.lower_bound
    if not isinstance(bound, int | float | numbers.Real) or math.isnan(bound):
        raise BrokenPlacement(f"the driver's lower bound is {bound!r}, not a number")
    if bound > latency + margin(latency):
        raise BrokenPlacement(
            f"the driver's lower bound {bound} is above its own latency {latency}"
        )
    optimal = bool(max(bound, 0) >= latency - margin(latency))
    bound = latency if optimal else max(0.0, float(bound))
    return Placement(hosts, latency, bound, optimal, chain, inventory, episodes)


def _listed(values: Iterable[_T], kind: type, field: str, wanted: str) -> list[_T]:
    if isinstance(values, list | tuple) and all(isinstance(value, kind) for value in values):
        return list(values)
    raise BrokenPlacement(f"the driver's {field} are not a list of {wanted}")


def _explain(
    chain: Chain,
    inventory: Inventory,
    kind: type[NoPlacement],
    message: str,
    time_limit: float,
    reveal_hosts: bool,
) -> str:
    from sfc_qplacer.explanations.explaining import explain

    return explain(chain, inventory, kind, message, time_limit, reveal_hosts)
