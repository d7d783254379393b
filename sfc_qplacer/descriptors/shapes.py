"""The parts that our formats are declared with.

A shape takes a value from a file and returns it as its field means it, or raises a Fault.
So a field, not YAML, decides whether `010` is a name or a number.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from sfc_qplacer.descriptors import limits
from sfc_qplacer.descriptors.faults import Fault, describe, stranger

T = TypeVar("T")
Shape = Callable[[Any], T]
Record = dict[str, Any]

_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
_SIZE = re.compile(r"\s*([0-9.]+)\s*([KMGT]i?B?|B)?\s*", re.IGNORECASE)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def anything(value: Any) -> Any:
    return value


def text(value: Any) -> str:
    if type(value) in (int, float):
        return str(value)
    if not isinstance(value, str):
        hint = "; put it in quotes" if isinstance(value, bool) else ""
        raise Fault(f"must be text, not {describe(value)}{hint}")
    return value


def name(value: Any) -> str:
    result = value if type(value) is str else text(value)
    if len(result) > limits.NAME_LENGTH:
        raise Fault(f"is longer than the limit of {limits.NAME_LENGTH} characters")
    if not result.strip() or "\0" in result:
        raise Fault(f"must be a name, not {describe(result)}")
    # An accented letter has two spellings that look the same.
    return result if result.isascii() else unicodedata.normalize("NFC", result)


def flag(value: Any) -> bool:
    if isinstance(value, bool | str) and str(value).lower() in _FLAGS:
        return _FLAGS[str(value).lower()]
    raise Fault(f"must be true or false, not {describe(value)}")


def number(value: Any) -> float:
    """A latency, a bandwidth or an amount: finite, and not negative."""
    result = value
    if isinstance(value, str) and len(value) < 64 and _DECIMAL.fullmatch(value.strip()):
        result = float(value)
    if type(result) not in (int, float) or result != result:
        raise Fault(f"must be a number, not {describe(value)}")
    if result < 0:
        raise Fault(f"must not be negative, but is {describe(value)}")
    if result > limits.AMOUNT:
        raise Fault(f"is over the limit of {limits.AMOUNT:,}")
    return int(result) if result == int(result) else float(result)


def positive(value: Any) -> float:
    if not (result := number(value)):
        raise Fault("must be more than 0")
    return result


def whole(least: int = 0, most: int = limits.AMOUNT) -> Shape[int]:
    def read(value: Any) -> int:
        if isinstance(value, str) and len(value) < 64 and value.isascii() and value.isdecimal():
            value = int(value)  # a float would lose a large one's last digits
        if type(value) is int and least <= value <= most:
            return value
        result = number(value)
        if not isinstance(result, int) or _THOUSANDS.fullmatch(str(value)):
            raise Fault(f"must be a whole number, with no separators, not {describe(value)}")
        if result < least:
            raise Fault(f"must be at least {least}, not {result}")
        if result > most:
            raise Fault(f"{result} is over the limit of {most:,}")
        return result

    return read


def size_in(unit: str) -> Shape[int]:
    """A size such as `512 MB`, rounded up to whole units. As in Nova, a GB is 1,024 MB."""

    def read(value: Any) -> int:
        match = _SIZE.fullmatch(name(value))
        if not match:
            raise Fault(f"must be a size such as '512 MB' or '2 GB', not {describe(value)}")
        power = "BKMGT".index((match[2] or unit)[0].upper()) - "BKMGT".index(unit[0])
        return whole()(math.ceil(number(match[1]) * 1024.0**power))

    return read


def one_of(choices: Collection[str]) -> Shape[str]:
    """One of these lower-case words, in any case."""

    def read(value: Any) -> str:
        if isinstance(value, str) and value.lower() in choices:
            return value.lower()
        raise Fault(f"must be one of {', '.join(choices)}, not {describe(value)}")

    return read


def list_of(shape: Shape[T], least: int = 0, most: int = limits.ITEMS) -> Shape[tuple[T, ...]]:
    def read(value: Any) -> tuple[T, ...]:
        if not isinstance(value, list):
            raise Fault(f"must be a list, not {describe(value)}")
        if len(value) < least:
            raise Fault("must not be empty" if least == 1 else f"must list at least {least}")
        _require_at_most(value, most)
        items: list[T] = []
        try:
            for item in value:
                items.append(shape(item))
        except Fault as fault:
            label = item.get("name") if isinstance(item, dict) else None
            raise fault.under(
                f"[{label}]" if label and isinstance(label, str) else len(items)
            ) from None
        return tuple(items)

    return read


def names(least: int = 0, most: int = limits.ITEMS) -> Shape[tuple[str, ...]]:
    """A list of names, or a single name without the brackets."""
    several = list_of(name, least, most)

    def read(value: Any) -> tuple[str, ...]:
        if isinstance(value, list | dict):
            return several(value)
        if "," in name(value):
            raise Fault(f"must be a list: put [ ] around {describe(value)}")
        return several([value])

    return read


def map_of(shape: Shape[T], most: int = limits.ITEMS) -> Shape[dict[str, T]]:
    def read(value: Any) -> dict[str, T]:
        _require_at_most(mapping(value), most)
        items = {}
        try:
            for key, item in value.items():
                items[name(key)] = shape(item)
        except Fault as fault:
            raise fault.under(key) from None
        return items

    return read


def mapping(value: Any) -> Record:
    if value is None:
        raise Fault("is empty")
    if not isinstance(value, dict):
        raise Fault(f"must be a mapping of keys to values, not {describe(value)}")
    return value


def record(
    required: Mapping[str, Shape[Any]],
    optional: Mapping[str, Shape[Any]],
    further: Callable[[str], Shape[Any] | None] = lambda key: None,
    never_empty: Collection[str] = (),
) -> Shape[Record]:
    """A mapping with these keys, and any that `further` has a shape for.

    An optional key that is left empty counts as absent, unless it is in `never_empty`.
    """
    shapes = {**required, **optional}

    def read(value: Any) -> Record:
        fields = {}
        for key, item in mapping(value).items():
            shape = shapes.get(key) or further(key)
            if shape is None:
                raise stranger("key", key, shapes, key)
            if item is not None or key in required or key in never_empty:
                try:
                    fields[key] = shape(item)
                except Fault as fault:
                    raise fault.under(key) from None
        for key in required:
            if key not in fields:
                raise Fault("is missing", key)
        return fields

    return read


def pick(fields: Mapping[str, Any], *keys: str) -> Record:
    """Return those of these fields that are given, so that the model's defaults apply."""
    return {key: fields[key] for key in keys if key in fields}


def traits(value: Any) -> tuple[str, ...]:
    """Placement spells traits in capitals, so one that is typed otherwise would match nothing."""
    return tuple(sys.intern(trait.upper()) for trait in names()(value))


def given(**fields: Any) -> Record:
    """Return the fields that are worth writing to a file."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}


def _require_at_most(items: Collection[Any], most: int) -> None:
    if len(items) > most:
        raise Fault(f"has {len(items):,} entries, over the limit of {most:,}")
