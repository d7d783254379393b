"""Turn a YAML or JSON file into plain data, within limits."""

import json
import math
import os
from typing import Any, NamedTuple

from sfc_qplacer.descriptors import limits, yaml_reader
from sfc_qplacer.descriptors.faults import Fault, reading, require_distinct
from sfc_qplacer.model.errors import InvalidInput

FilePath = str | os.PathLike[str]


class Document(NamedTuple):
    #: What to call it in messages.
    source: str
    #: Only what JSON can hold: keys are text, and numbers are finite.
    data: Any


def read(path: FilePath, size: limits.Size = limits.DESCRIPTOR) -> Document:
    return parse(_content(path, size), os.fspath(path), size)


def read_text(path: FilePath) -> str:
    """Return a descriptor's text, for the API to parse."""
    content = _content(path, limits.DESCRIPTOR)
    parse(content, os.fspath(path))
    return content.decode(json.detect_encoding(content))


def _content(path: FilePath, size: limits.Size) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size.bytes + 1)
    except OSError as error:
        raise InvalidInput(os.fspath(path), "", f"can't be read: {error.strerror}") from None


def parse(text: str | bytes, source: str, size: limits.Size = limits.DESCRIPTOR) -> Document:
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    with reading(source):
        if len(content) > size.bytes:
            raise Fault(f"is larger than the limit of {size.mebibytes} MiB")
        try:
            return Document(source, _from_json(content, size))
        except ValueError:
            # YAML can't stand in for JSON: it is slower, and refuses some tabs and escapes.
            return Document(source, yaml_reader.load(content, size))


def _from_json(content: bytes, size: limits.Size) -> Any:
    # Counted first, since values take far more memory than the text that lists them.
    if sum(map(content.count, (b",", b"[", b"{"))) > 2 * size.values:
        raise yaml_reader.too_many_values(size)
    try:
        data = json.loads(content, object_pairs_hook=_mapping)
    except RecursionError:
        raise yaml_reader.too_deep() from None
    if _count_values(data, 0) > size.values:
        raise yaml_reader.too_many_values(size)
    return data


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        require_distinct("key", (key for key, _ in pairs))
    return mapping


def _count_values(value: Any, depth: int) -> int:
    """Count them, and refuse what Python's JSON reader takes beyond the standard."""
    if isinstance(value, float) and not math.isfinite(value):
        raise Fault(f"must be a finite number, not {json.dumps(value)}")
    if isinstance(value, str) and any("\ud800" <= c <= "\udfff" for c in value):
        raise Fault("holds half of a Unicode surrogate pair")
    if not isinstance(value, dict | list):
        return 1
    if depth == limits.NESTING:
        raise yaml_reader.too_deep()
    count = 1
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        try:
            if isinstance(step, str) and not step.isascii():
                _count_values(step, depth)
            ordinary = type(item) is int or (type(item) is str and item.isascii())
            count += 1 if ordinary else _count_values(item, depth + 1)
        except Fault as fault:
            raise fault.under(step) from None
    return count
