"""Start a graph's new members, all at once, and see that each runs where it was planned."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sfc_qplacer.cloud import servers
from sfc_qplacer.cloud.client import Cloud, Json, in_parallel
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.tacker import BUSY, Tacker
from sfc_qplacer.graphs import kinds, ledger, store
from sfc_qplacer.graphs.errors import DeployFailed
from sfc_qplacer.graphs.store import Member
from sfc_qplacer.graphs.work import Work
from sfc_qplacer.lcm import packages, vnfcs
from sfc_qplacer.model.blueprint import Blueprint, ForwardingPath, Stop
from sfc_qplacer.model.chain import Chain, Vnf

_AT_ONCE = 16


class Refusal(NamedTuple):
    """Members that have to be placed again, and the hosts that they had better avoid."""

    vnf: str
    members: Sequence[Member]
    hosts: set[str]
    detail: str


class _Refused(Exception):
    def __init__(self, members: Sequence[Member], detail: str) -> None:
        self.hosts, self.detail = {member.host for member in members}, detail


class _Unit(Protocol):
    """Members that start, or fail, together."""

    name: str
    members: Sequence[Member]

    def start(self) -> None: ...

    def finish(self) -> None: ...


def deploy(work: Work, members: Sequence[Member]) -> list[Refusal]:
    """Bring up the new members that don't run yet, and return those that their hosts refused."""
    waiting = [m for m in members if m.role == store.Role.NEW and m.server_id is None]
    units: list[_Unit] = []
    by_package: dict[str, list[Member]] = {}
    for member in waiting:
        if (package := work.recipe.install_of(work.vnf_of(member))) is None:
            units.append(_NovaServer(work, work.vnf_of(member), [member]))
        else:
            by_package.setdefault(package, []).append(member)
    units += (_TackerInstance(work, name, its) for name, its in by_package.items())

    def attempt(unit: _Unit, starting: bool = True) -> Refusal | None:
        try:
            unit.start() if starting else unit.finish()
        except _Refused as refused:
            return Refusal(unit.name, unit.members, refused.hosts, refused.detail)
        return None

    outcomes = in_parallel(attempt, units, _AT_ONCE)
    # They all start side by side, so waiting for one after another takes no longer.
    for index, unit in enumerate(units):
        work.tell(f"waiting for {unit.name} ({index + 1} of {len(units)})")
        outcomes[index] = outcomes[index] or attempt(unit, starting=False)
    return [refusal for refusal in outcomes if refusal is not None]


@dataclass
class _NovaServer:
    work: Work
    name: str
    members: Sequence[Member]

    def start(self) -> None:
        work, [member] = self.work, self.members
        boot = work.recipe.boots[self.name]
        self._ports = {
            port["name"]: work.journal.ensure(
                kinds.PORT,
                f"{member.id}/{index}",
                port | {"name": work.title(self.name, port["name"])},
            )
            for index, port in enumerate(boot.ports)
        }
        body: Json = {
            **boot.server,
            "name": work.title(self.name, *([str(member.rank)] if member.rank else [])),
            "tags": [work.tag],
            "flavorRef": member.flavor_id,
            "host": member.service_host,
            "hypervisor_hostname": member.host,
            "availability_zone": member.zone,
            "networks": [{"port": port_id} for port_id in self._ports.values()] or "none",
        }
        if "user_data" in body:
            body["user_data"] = base64.b64encode(body["user_data"].encode()).decode()
        work.runtime.planner.submit(member.id, work.graph.request_id)
        try:
            self._server_id = work.journal.ensure(kinds.SERVER, member.id, body)
        except CloudError as error:
            marks = (member.service_host, member.host, "availability zone")
            if error.status == 400 and any(mark in error.cause for mark in marks):
                raise _Refused(self.members, error.cause) from error
            raise
        with work.lease.transaction() as connection:
            ledger.identify(connection, {member.id: (member.host, self._server_id)})

    def finish(self) -> None:
        def built() -> servers.Server | None:
            if self._server_id in servers.building(self.work.cloud, self.work.tag):
                return None
            if (server := servers.show(self.work.cloud, self._server_id)) is None:
                raise DeployFailed(f"the server of {self.name} was deleted while it started")
            return None if server.status == "BUILD" else server

        server = self.work.lease.poll(built, self.work.timeout)
        if server is None:
            raise _Refused(self.members, f"it did not start within {self.work.timeout:g} s")
        if server.status == "ERROR":
            raise _Refused(self.members, server.fault)
        _confirm(self.work, self.members, [{"server_id": server.id, "ports": self._ports}])


@dataclass
class _TackerInstance:
    work: Work
    name: str
    members: Sequence[Member]

    def start(self) -> None:
        work, install = self.work, self.work.recipe.installs[self.name]
        body = {"vnfd_id": install.package.vnfd_id, "name": work.title(self.name)}
        self._id = work.journal.ensure(kinds.VNF_INSTANCE, self.members[0].id, body)
        self._tacker = Tacker(work.cloud)
        # Tacker's own record tells whether an earlier try got as far as this.
        if not self._tacker.operations(self._id):
            request = self._request()
            for member in self.members:
                work.runtime.planner.submit(member.id, work.graph.request_id)
            work.lease.check()
            self._tacker.instantiate(self._id, request)

    def finish(self) -> None:
        def ended() -> Json | None:
            latest = self._tacker.operations(self._id)[:1]
            return latest[0] if latest and latest[0]["operationState"] not in BUSY else None

        operation = self.work.lease.poll(ended, self.work.timeout)
        if operation is None:
            raise DeployFailed(f"Tacker did not deploy {self.name} within {self.work.timeout:g} s")
        if operation["operationState"] != "COMPLETED":
            raise self._failure(operation.get("error", {}).get("detail", ""))
        instance = self._tacker.instance(self._id) or {}
        running = {(vnfc.vdu, vnfc.replica): vnfc for vnfc in vnfcs.running(instance)}
        vdus = self.work.recipe.installs[self.name].vdus
        wanted = [(vdus[vnf], replica) for vnf, replica in self._replicas()]
        if running.keys() != set(wanted):
            raise DeployFailed(f"the template of {self.name} has other servers than its VNFD")
        facts = [
            {"server_id": vnfc.server_id, "vnf_instance_id": self._id, "ports": dict(vnfc.ports)}
            for vnfc in map(running.__getitem__, wanted)
        ]
        _confirm(self.work, self.members, facts)

    def _replicas(self) -> list[tuple[str, int]]:
        seen: Counter[str] = Counter()
        replicas = []
        for vnf in map(self.work.vnf_of, self.members):
            replicas.append((vnf, seen[vnf]))
            seen[vnf] += 1
        return replicas

    def _request(self) -> Json:
        install = self.work.recipe.installs[self.name]
        chain = Chain(self.name, None, (Vnf(self.name),))
        alone = Blueprint(
            chain, (ForwardingPath("", (Stop(self.name),)),), {}, {self.name: install.package}
        )
        expanded = packages.expand(alone, self.work.cloud)[1][self.name]
        places = (servers.location(m.zone, m.service_host, m.host) for m in self.members)
        locations = dict(zip(self._replicas(), places, strict=True))
        flavors = {self.work.vnf_of(m): m.flavor_id for m in self.members if m.flavor_id}
        return expanded.request(locations, flavors)

    def _failure(self, detail: str) -> Exception:
        # Heat words it so when a server's build fails, and names the template's resource.
        if "Went to status ERROR" not in detail:
            return DeployFailed(f"Tacker could not deploy {self.name}", detail)
        vdus = self.work.recipe.installs[self.name].vdus
        resources = set(re.findall(r"resources\.([^.:\s\[]+)", detail))
        named = [m for m in self.members if vdus[self.work.vnf_of(m)] in resources]
        return _Refused(named or self.members, detail)


def _confirm(work: Work, members: Sequence[Member], facts: Sequence[Json]) -> None:
    """Record members as running, once Nova itself says that they are on their hosts."""
    for member, its in zip(members, facts, strict=True):
        node = _node(work.service, its["server_id"])
        if node != member.host:
            raise _Refused([member], f"it was started on {node} instead")
    running = list(zip(members, facts, strict=True))
    with work.lease.transaction() as connection:
        for member, its in running:
            store.update_members(connection, [member.id], **its)
        ledger.identify(connection, {m.id: (m.host, its["server_id"]) for m, its in running})
        ledger.end(connection, [member.id for member in members])


def _node(service: Cloud, server_id: str) -> str:
    server = servers.locate(service, server_id)
    if server is None or server.node is None:
        raise CloudError("Nova", f"the service account is not told the host of {server_id}")
    return server.node
