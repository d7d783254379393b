"""One request, as a handler sees it: who sent it, and its checked query and body."""

import json
import re
from collections.abc import Callable

import webob

from sfc_qplacer.api.backend import Backend
from sfc_qplacer.api.callers import Permissions
from sfc_qplacer.api.errors import NotJson, TooLarge
from sfc_qplacer.api.schemas import Schema
from sfc_qplacer.api.validation import validate
from sfc_qplacer.cloud.client import Json
from sfc_qplacer.descriptors.document import Document, parse
from sfc_qplacer.descriptors.faults import reading, require_distinct
from sfc_qplacer.descriptors.limits import BODY
from sfc_qplacer.graphs.errors import NotFound
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.model.errors import InvalidInput

#: Where in a request's environment a handler notes a graph that the path doesn't name.
GRAPH_ID = "sfc_qplacer.graph_id"

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_FILES = ("template", "parameters")


class Call:
    def __init__(self, request: webob.Request, permissions: Permissions, backend: Backend) -> None:
        self.request = request
        self.permissions = permissions
        self.caller = permissions.caller
        self.graphs = backend.graphs()
        self.runtime = backend.runtime

    def url(self, path: str) -> str:
        return self.request.application_url + path

    def query(self, schema: Schema) -> dict[str, str]:
        try:
            pairs = self.request.GET
        except UnicodeError:
            raise InvalidInput("query", "", "is not UTF-8 text") from None
        with reading("query"):
            require_distinct("key", pairs.keys())
        return _checked(Document("query", dict(pairs)), schema)

    def body(self, schema: Schema) -> Json:
        """Return the body's fields. One that holds a file is always text."""
        content = self._content()
        if content and self.request.content_type.strip().lower() != "application/json":
            raise NotJson("the body must be sent as application/json")
        return offload(lambda: _checked(parse(content or b"{}", "body", BODY), schema))

    def authorize(self, rule: str, seeing_rule: str, what: str, owner: Callable[[], str]) -> str:
        """Check a rule against a thing's owner, and return it. To strangers the thing is absent."""
        missing = NotFound(f"there is no {what}")
        try:
            project_id = owner()
        except NotFound:
            raise missing from None
        foreign = project_id != self.caller.project_id
        if foreign and not self.permissions.allow(seeing_rule, project_id):
            raise missing
        self.permissions.require(rule, project_id)
        return project_id

    def _content(self) -> bytes:
        too_large = TooLarge(f"the body is larger than the limit of {BODY.mebibytes} MiB")
        length = self.request.content_length
        if length is not None and length > BODY.bytes:
            raise too_large
        if "chunked" in self.request.headers.get("Transfer-Encoding", "").lower():
            self.request.is_body_readable = True  # eventlet decodes chunks, but doesn't say so
        try:
            content = self.request.body_file.read(BODY.bytes + 1)
        except (OSError, ValueError):
            raise InvalidInput("body", "", "was not sent whole") from None
        if len(content) > BODY.bytes:
            raise too_large
        return content


def _checked(document: Document, schema: Schema) -> Json:
    validate(document, schema)
    fields: Json = document.data
    for key, value in fields.items():
        if key in _FILES and isinstance(value, dict):
            fields[key] = json.dumps(value, ensure_ascii=False)
        elif key not in _FILES and (cause := _unfit(value, is_name=key != "description")):
            raise InvalidInput(document.source, key, cause)
    return fields


def _unfit(value: object, is_name: bool) -> str | None:
    if isinstance(value, list | dict):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return next(filter(None, (_unfit(item, is_name) for item in items)), None)
    if isinstance(value, str) and _CONTROLS.search(value):
        return "must not hold control characters"
    # MySQL takes two names that differ only in trailing spaces for one.
    if isinstance(value, str) and is_name and value != value.strip():
        return "must not begin or end with white space"
    return None
