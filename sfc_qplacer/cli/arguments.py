"""Command-line arguments that are read as the fields of files are."""

import argparse
from collections.abc import Callable
from typing import Any, TypeVar

from sfc_qplacer.descriptors.faults import Fault

T = TypeVar("T")


def typed(shape: Callable[[Any], T]) -> Callable[[str], T]:
    """Make an argparse type that takes what a file's field of this shape takes."""

    def convert(argument: str) -> T:
        try:
            return shape(argument)
        except Fault as fault:
            raise argparse.ArgumentTypeError(fault.cause) from None

    return convert
