"""JSON schemas of request bodies and query strings."""

from typing import Any

from sfc_qplacer.graphs.store import Status

Schema = dict[str, Any]

UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
DESCRIPTION_LENGTH = 1024

_NAME = {"type": "string", "minLength": 1, "maxLength": 255}
_DESCRIPTION = {"type": "string", "maxLength": DESCRIPTION_LENGTH}
_FLAG = {"type": "boolean"}
#: The text of a YAML or JSON file, or what it would parse to.
_FILE = {"type": ["string", "object"]}


def _object(properties: Schema, *required: str) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


CREATE_GRAPH = _object(
    {
        "name": _NAME,
        "description": _DESCRIPTION,
        "template": _FILE,
        "vnffgd_id": _NAME,
        "vnffgd_name": _NAME,
        "parameters": _FILE,
        "vnf_mapping": {"type": "object", "additionalProperties": _NAME, "maxProperties": 1000},
        "symmetrical": _FLAG,
        "ingress": _NAME,
        "egress": _NAME,
        "max_latency": {"type": "number", "minimum": 0, "maximum": 1e12},
        "dry_run": _FLAG,
    },
    "name",
)
HEAL_GRAPH = _object(
    {"avoid_hosts": {"type": "array", "items": _NAME, "maxItems": 1000}, "dry_run": _FLAG}
)
CREATE_DESCRIPTOR = _object(
    {"name": _NAME, "description": _DESCRIPTION, "template": _FILE}, "name", "template"
)

_LISTING = {
    "name": _NAME,
    "project_id": _NAME,
    "all_projects": {"enum": ["true", "false"]},
    "limit": {"type": "string"},
    "marker": {"type": "string"},
}
LIST_DESCRIPTORS = _object(_LISTING)
LIST_GRAPHS = _object(
    _LISTING | {"status": {"enum": [status.value for status in Status]}, "host": _NAME}
)
DELETE_GRAPH = _object({"name": _NAME}, "name")
