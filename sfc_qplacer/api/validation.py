"""Check a request body against a JSON Schema, and word its fault as a file's would be."""

from collections.abc import Mapping
from typing import Any

import jsonschema

from sfc_qplacer.descriptors.document import Document
from sfc_qplacer.descriptors.faults import Fault, describe, stranger


def validate(document: Document, schema: Mapping[str, Any]) -> None:
    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(document.data))
    # A misspelt key is often a missing one too; its suggestion helps more.
    misspelt = [error for error in errors if error.validator == "additionalProperties"]
    if error := jsonschema.exceptions.best_match(misspelt or errors):
        raise _fault(error).under(*error.absolute_path).in_file(document.source)


def _fault(error: Any) -> Fault:
    if error.validator == "additionalProperties" and "patternProperties" not in error.schema:
        known = error.schema.get("properties", {})
        key = next(key for key in error.instance if key not in known)
        return stranger("key", key, known, key)
    if error.validator == "required":
        return Fault(
            "is missing", next(k for k in error.validator_value if k not in error.instance)
        )
    # The library's message quotes the whole value, which may be long or secret.
    return Fault(error.message.replace(repr(error.instance), describe(error.instance), 1))
