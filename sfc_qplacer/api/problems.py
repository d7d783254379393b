"""Errors as RFC 9457 problem details. A code, once released, never changes."""

from http import HTTPStatus

import webob

from sfc_qplacer.api.errors import MethodNotAllowed, NotJson, NotReady, TooLarge, Unauthenticated
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs.errors import Conflict, Forbidden, NotFound, OverLimit, describe
from sfc_qplacer.model.errors import InvalidInput, NoPlacement, OutOfTime

#: The status and code of each kind of error. The most derived class counts.
KINDS: dict[type, tuple[int, str]] = {
    InvalidInput: (400, "invalid_input"),
    Unauthenticated: (401, "unauthenticated"),
    Forbidden: (403, "forbidden"),
    NotFound: (404, "not_found"),
    MethodNotAllowed: (405, "method_not_allowed"),
    Conflict: (409, "conflict"),
    NoPlacement: (409, "no_placement"),
    OutOfTime: (409, "out_of_time"),
    TooLarge: (413, "too_large"),
    NotJson: (415, "not_json"),
    OverLimit: (429, "over_limit"),
    Exception: (500, "internal_error"),
    CloudError: (502, "cloud_error"),
    NotReady: (503, "not_ready"),
}


def response(error: Exception, reveal_hosts: bool) -> webob.Response:
    status, code = next(KINDS[kind] for kind in type(error).__mro__ if kind in KINDS)
    problem = {
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code,
        "detail": describe(error, reveal_hosts),
    }
    if isinstance(error, InvalidInput):
        problem |= {"source": error.source, "field": error.field}
    reply = webob.Response(status=status, json=problem, content_type="application/problem+json")
    if isinstance(error, MethodNotAllowed):
        reply.allow = error.allowed
    return reply
