"""Nova's servers, and what a project needs in order to boot one."""

import re
import uuid
from typing import NamedTuple
from urllib.parse import quote

from oslo_utils import uuidutils

from sfc_qplacer.cloud.client import NOVA, Cloud, Json, retrying
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.hypervisors import read_services

# The first in which a request may name its host.
MICROVERSION = "2.74"


class Server(NamedTuple):
    id: str
    name: str
    status: str
    project_id: str
    #: Its hypervisor, for a reader whom Nova tells.
    node: str | None
    fault: str
    #: The host of its compute service, for the same reader.
    host: str | None = None


def show(cloud: Cloud, server_id: str) -> Server | None:
    """Return a server as its own project, or an admin, sees it."""
    found = cloud.find(NOVA, f"/servers/{quote(server_id, safe='')}", microversion=MICROVERSION)
    return None if found is None else _server(found["server"])


def locate(service: Cloud, server_id: str) -> Server | None:
    """Return any project's server with its host, for the service account.

    Nova lets only admins get another project's server by id, but policy can open listing.
    A listing leaves out cells that are down, so None doesn't prove that the server is gone.
    """
    filters = {"all_tenants": "1", "uuid": server_id, "limit": "2"}
    found = service.get(NOVA, "/servers/detail", params=filters, microversion=MICROVERSION)
    if any(server["id"] != server_id for server in found["servers"]):
        raise CloudError(NOVA.name, "policy keeps the service account from filtering servers", 403)
    return next(map(_server, found["servers"]), None)


def building(cloud: Cloud, tag: str) -> list[str]:
    """Cheap enough to poll, as `exists` is. To show a server, Nova also calls Neutron."""
    return [server["id"] for server in _listed(cloud, tags=tag, status="BUILD")]


def exists(cloud: Cloud, server_id: str) -> bool:
    return cloud.find(NOVA, f"/servers/{server_id}/metadata", microversion=MICROVERSION) is not None


def create(cloud: Cloud, body: Json) -> str:
    reply = cloud.once(NOVA, "POST", "/servers", json={"server": body}, microversion=MICROVERSION)
    return str(reply["server"]["id"])


def location(zone: str, service_host: str, node: str) -> str:
    """Name a host as a request's availability zone field takes it."""
    return f"{zone}:{service_host}:{node}"


@retrying
def may_boot(cloud: Cloud, **destination: str) -> bool:
    """Ask for a server of a flavor that doesn't exist. Nova consults its policy first."""
    unreal = {"flavorRef": str(uuid.uuid4()), "imageRef": str(uuid.uuid4())}
    try:
        create(cloud, {"name": "probe", "networks": "none", **unreal, **destination})
    except CloudError as error:
        if error.status not in (400, 403):
            raise
        return error.status == 400
    return True


def may_force_host(cloud: Cloud) -> bool:
    return may_boot(cloud, availability_zone=location("", "", str(uuid.uuid4())))


def delete(cloud: Cloud, server_id: str) -> None:
    cloud.delete(NOVA, f"/servers/{server_id}", microversion=MICROVERSION)


def force_delete(cloud: Cloud, server_id: str) -> None:
    path = f"/servers/{server_id}/action"
    cloud.unless_gone(NOVA, "POST", path, json={"forceDelete": None}, microversion=MICROVERSION)


def tagged(cloud: Cloud, tag: str) -> list[str]:
    found = [server["id"] for server in _listed(cloud, tags=tag)]
    if not found:
        # A filtered listing passes over a cell that is down in silence; a plain one tells.
        plain = cloud.get(NOVA, "/servers", microversion=MICROVERSION)["servers"]
        if any(server.get("status") == "UNKNOWN" for server in plain):
            raise CloudError(NOVA.name, "one of its cells did not answer")
    return found


def named(cloud: Cloud, name_or_id: str) -> list[str]:
    """Return the ids of the project's servers with this name, or the id itself."""
    if uuidutils.is_uuid_like(name_or_id):
        return [str(uuid.UUID(name_or_id))]
    return [s["id"] for s in _listed(cloud, name=_pattern(name_or_id)) if s["name"] == name_or_id]


def on_host(service: Cloud, host: str) -> list[str]:
    """Return the ids of all projects' servers on a host, named as a service or as a node."""
    read_services(service)  # it fails if a cell is down, which the listings would hide
    by_service = _listed(service, "/detail", all_tenants="1", host=host)
    by_node = _listed(service, "/detail", all_tenants="1", node=_pattern(host))
    return [s["id"] for s in by_service] + [s["id"] for s in by_node if _server(s).node == host]


def limits(cloud: Cloud) -> Json:
    return dict(cloud.get(NOVA, "/limits", microversion=MICROVERSION)["limits"]["absolute"])


def has_key_pair(cloud: Cloud, name: str) -> bool:
    pairs = cloud.pages(NOVA, "/os-keypairs", "keypairs", microversion=MICROVERSION)
    return any(pair["keypair"]["name"] == name for pair in pairs)


def _pattern(name: str) -> str:
    # Nova takes a name as a pattern in its database's dialect, so only plain letters are sent.
    return "^" + re.sub(r"[^A-Za-z0-9_-]+", ".+", name) + "$"


def _listed(cloud: Cloud, view: str = "", **filters: str) -> list[Json]:
    return list(cloud.pages(NOVA, f"/servers{view}", "servers", filters, microversion=MICROVERSION))


def _server(record: Json) -> Server:
    return Server(
        record["id"],
        record.get("name", ""),  # a server in a cell that is down has few fields
        record["status"],
        record["tenant_id"],
        record.get("OS-EXT-SRV-ATTR:hypervisor_hostname"),
        record.get("fault", {}).get("message", ""),
        record.get("OS-EXT-SRV-ATTR:host"),
    )
