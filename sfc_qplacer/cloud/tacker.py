"""Tacker's VNF instances (v2), packages and VIMs."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import requests
from tackerclient.v1_0.client import VnfLCMClient

from sfc_qplacer.cloud.client import TACKER, Cloud, Json, retrying
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.model.errors import InvalidInput

#: The states in which Tacker is still working on an operation.
BUSY = ("STARTING", "PROCESSING", "ROLLING_BACK")
#: And that in which it waits to be told what to do about a failure.
UNFINISHED = (*BUSY, "FAILED_TEMP")

_PACKAGES = "/vnfpkgm/v1/vnf_packages"
_BLOCK = 256 * 1024


class _Transport:
    """Carries python-tackerclient's calls, so that they time out and fail as all others do."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    def do_request(
        self, path: str, method: str, body: str | None, headers: dict[str, str], **_: Any
    ) -> tuple[requests.Response, str]:
        headers = {**headers, "Accept": "application/json", "Content-Type": "application/json"}
        send = retrying(self._cloud.send) if method == "GET" else self._cloud.send
        reply = send(TACKER, method, path, data=body, headers=headers)
        if reply.status_code in (200, 201) and "json" not in reply.headers.get("Content-Type", ""):
            raise CloudError(TACKER.name, f"the reply to {method} {path} is not JSON")
        return reply, reply.text


class Tacker:
    """Only reads are retried: a repeated create or operation would be a second one."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    def create_instance(self, vnfd_id: str, name: str, description: str) -> Json:
        body = {"vnfdId": vnfd_id, "vnfInstanceName": name, "vnfInstanceDescription": description}
        return dict(self._client().create_vnf_instance(body))

    def instance(self, instance_id: str) -> Json | None:
        found: Json | None = self._unless_gone("show_vnf_instance", instance_id)
        return found

    def instances(self, name: str | None = None, description: str | None = None) -> list[Json]:
        given = {"vnfInstanceName": name, "vnfInstanceDescription": description}
        wanted = {field: value for field, value in given.items() if value is not None}
        query = {"filter": _equal(wanted)} if wanted else {}
        listed = self._client().list_vnf_instances(all_fields=1, **query)
        # The database compares without regard to case or trailing blanks.
        return [found for found in listed if all(found.get(k) == v for k, v in wanted.items())]

    def instantiate(self, instance_id: str, body: Json) -> None:
        self._client().instantiate_vnf_instance(quote(instance_id, safe=""), body)

    def operations(self, instance_id: str) -> list[Json]:
        """Return an instance's operations, newest first."""
        listed = self._client().list_vnf_lcm_op_occs(
            filter=_equal({"vnfInstanceId": instance_id}), fields="error", exclude_default=1
        )
        # Times are in whole seconds. Of two that began in one, an unfinished one is the later.
        return sorted(
            listed,
            key=lambda op: (
                op["startTime"],
                op["operationState"] in UNFINISHED,
                op["stateEnteredTime"],
            ),
            reverse=True,
        )

    def rollback(self, operation_id: str) -> None:
        self._unless_gone("rollback_vnf_instance", operation_id)

    def fail(self, operation_id: str) -> None:
        self._unless_gone("fail_vnf_instance", operation_id)

    def terminate(self, instance_id: str) -> None:
        self._unless_gone("terminate_vnf_instance", instance_id, {"terminationType": "FORCEFUL"})

    def delete_instance(self, instance_id: str) -> None:
        self._unless_gone("delete_vnf_instance", instance_id)

    def package(self, vnfd_id: str) -> Json | None:
        """Return the on-boarded package with this descriptor id, if the caller may use it."""
        # A descriptor id may be any text, but the filter takes only a UUID.
        plain = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", vnfd_id)
        listed = self._packages({"filter": f"(eq,vnfdId,{vnfd_id})"} if plain else {})
        return next((package for package in listed if package["vnfdId"] == vnfd_id), None)

    def find_vnfd_id(self, name_or_id: str) -> str | None:
        """Find a package by its descriptor id, its own id or its product name."""
        packages = list(self._packages({}))
        for field in ("vnfdId", "id", "vnfProductName"):
            found = sorted(p["vnfdId"] for p in packages if p.get(field) == name_or_id)
            if len(found) > 1:
                cause = f"{len(found)} VNF packages have this name; give one of {', '.join(found)}"
                raise InvalidInput("", name_or_id, cause)
            if found:
                return str(found[0])
        return None

    def open_package(self, package_id: str, limit: int) -> io.BufferedReader:
        """Open a package's zip file. Only what is read is downloaded, up to `limit` bytes."""
        return io.BufferedReader(_Content(self._cloud, package_id, limit), _BLOCK)

    def default_vim(self, project_id: str) -> Json | None:
        """Return a project's default VIM. Tacker masks its password."""
        vims = self._cloud.get(TACKER, "/v1.0/vims", params={"tenant_id": project_id})["vims"]
        return next((v for v in vims if v["is_default"] and v["tenant_id"] == project_id), None)

    def _client(self) -> Any:
        client = VnfLCMClient("2", session=self._cloud.session)  # one per call: it keeps state
        client.httpclient = _Transport(self._cloud)
        return client

    def _unless_gone(self, method: str, id_: str, *arguments: Json) -> Any:
        try:
            return getattr(self._client(), method)(quote(id_, safe=""), *arguments)
        except CloudError as error:
            if error.status == 404 and error.service == TACKER.name:
                return None
            raise

    def _packages(self, query: dict[str, str]) -> Iterator[Json]:
        while True:
            reply = retrying(self._cloud.send)(TACKER, "GET", _PACKAGES, params=query)
            yield from (p for p in reply.json() if p["onboardingState"] == "ONBOARDED")
            if "next" not in reply.links:
                return
            query = {**query, **dict(parse_qsl(urlsplit(reply.links["next"]["url"]).query))}


class _Content(io.RawIOBase):
    """A package's zip file, read by ranges: its images may run to gigabytes."""

    def __init__(self, cloud: Cloud, package_id: str, limit: int) -> None:
        self._cloud, self._path = cloud, f"{_PACKAGES}/{package_id}/package_content"
        self._allowance = limit
        reply = self._fetch(f"-{_BLOCK}")  # a zip file's directory is at its end
        self._tail = reply.content
        self._size = int(reply.headers["Content-Range"].rpartition("/")[2])
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, end = self._position, min(self._position + len(buffer), self._size)
        into_tail = start - (self._size - len(self._tail))
        if start >= end:
            return 0
        if into_tail >= 0:
            data = self._tail[into_tail : into_tail + end - start]
        else:
            self._allowance -= end - start
            if self._allowance < 0:
                raise ValueError("its directory and descriptors are over the size limit")
            data = self._fetch(f"{start}-{end - 1}").content
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    @retrying
    def _fetch(self, byte_range: str) -> requests.Response:
        headers = {"Accept": "application/zip", "Range": f"bytes={byte_range}"}
        return self._cloud.send(TACKER, "GET", self._path, headers=headers)


def _equal(fields: dict[str, str]) -> str:
    """Write a SOL013 filter, in which a quote is doubled."""
    quoted = {field: value.replace("'", "''") for field, value in fields.items()}
    return ";".join(f"(eq,{field},'{value}')" for field, value in quoted.items())
