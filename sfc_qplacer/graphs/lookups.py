"""Look up, as the user, the things that a descriptor names."""

import ipaddress
from collections.abc import Callable
from functools import partial

from sfc_qplacer.cloud import glance, neutron, servers
from sfc_qplacer.cloud.client import Cloud, Json
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.recipe import Boot
from sfc_qplacer.model.blueprint import Port, Server
from sfc_qplacer.model.errors import InvalidInput


class Lookups:
    """Each name is asked for once. A fault names the field in which it stood."""

    def __init__(self, cloud: Cloud, caller: Caller, source: str) -> None:
        self._cloud = cloud
        self._caller = caller
        self._source = source
        self._found: dict[tuple[str, str], list[Json]] = {}
        self.warnings: list[str] = []

    def fault(self, field: str, cause: str) -> InvalidInput:
        return InvalidInput(self._source, field, cause)

    def image(self, name: str, field: str) -> Json:
        image = self._one("image", name, field, partial(glance.images_named, self._cloud))
        if image["status"] != "active":
            raise self.fault(field, f"image {name!r} is {image['status']}, not active")
        return image

    def network(self, name: str, field: str) -> Json:
        network = self._one("network", name, field, partial(neutron.NETWORKS.named, self._cloud))
        if not network["shared"] and not self._may_manage(network):
            raise self.fault(field, f"network {name!r} is external: the project can't attach to it")
        return network

    def port(self, name: str, field: str) -> Json:
        def ours(name: str) -> list[Json]:
            # A network's owner also sees other projects' ports on it.
            return [p for p in neutron.PORTS.named(self._cloud, name) if self._may_manage(p)]

        return self._one("port", name, field, ours)

    def boot(self, vnf: str, server: Server) -> Boot:
        fields: Json = {"imageRef": self.image(server.image, f"{vnf}.image")["id"]}
        if server.key_name is not None:
            if not servers.has_key_pair(self._cloud, server.key_name):
                raise self.fault(f"{vnf}.key_name", f"you have no key pair {server.key_name!r}")
            fields["key_name"] = server.key_name
        if server.user_data is not None:
            fields["user_data"] = server.user_data
        if server.config_drive:
            fields["config_drive"] = True
        if server.metadata:
            fields["metadata"] = dict(server.metadata)
        return Boot(fields, [self._port(port, f"{vnf}.{port.name}") for port in server.ports])

    def _port(self, port: Port, field: str) -> Json:
        network = self.network(port.network, f"{field}.network")
        if not network["subnets"]:
            raise self.fault(f"{field}.network", f"network {port.network!r} has no subnet")
        # Neutron leaves these to the network's owner, so they are sent only where they matter.
        owners: Json = {}
        secured = network.get("port_security_enabled", port.port_security)
        if port.port_security > secured and not (port.security_groups or self._may_manage(network)):
            # It is every unchained port's default, so a refusal would bar such networks.
            cause = f"has no port security: the owner of network {port.network!r} turned it off"
            self.warnings.append(str(self.fault(field, cause)))
        elif port.port_security != secured:
            owners["port_security_enabled"] = port.port_security
        if port.mac_address is not None:
            owners["mac_address"] = port.mac_address
        if port.ip_address is not None:
            self._require_free(port.ip_address, network, f"{field}.ip_address")
            owners["fixed_ips"] = [{"ip_address": port.ip_address}]
        if owners and not self._may_manage(network):
            raise self.fault(
                field,
                f"only the owner of network {port.network!r} may set a port's {', '.join(owners)}; "
                "use a network of the project's own, or one with the port security that you need",
            )
        fields = {"name": port.name, "network_id": network["id"], **owners}
        if port.security_groups:
            find = partial(neutron.SECURITY_GROUPS.named, self._cloud)
            fields["security_groups"] = [
                self._one("security group", name, f"{field}.security_groups", find)["id"]
                for name in port.security_groups
            ]
        if port.vnic_type is not None:
            fields["binding:vnic_type"] = port.vnic_type
        return fields

    def _require_free(self, address: str, network: Json, field: str) -> None:
        subnets = neutron.SUBNETS.select(self._cloud, network_id=network["id"])
        if not any(
            ipaddress.ip_address(address) in ipaddress.ip_network(s["cidr"]) for s in subnets
        ):
            raise self.fault(field, f"{address} is in no subnet of network {network['name']!r}")
        wanted = f"ip_address={address}"
        if neutron.PORTS.select(self._cloud, network_id=network["id"], fixed_ips=wanted):
            raise self.fault(field, f"{address} is in use on network {network['name']!r}")

    def _one(self, kind: str, name: str, field: str, find: Callable[[str], list[Json]]) -> Json:
        if (kind, name) not in self._found:
            self._found[kind, name] = find(name)
        found = self._found[kind, name]
        found = [item for item in found if self._is_ours(item)] or found
        if not found:
            raise self.fault(field, f"the project has no {kind} {name!r}")
        if len(found) > 1:
            raise self.fault(field, f"{len(found)} {kind}s are called {name!r}; give its id")
        return found[0]

    def _is_ours(self, item: Json) -> bool:
        return bool(item.get("project_id", item.get("owner")) == self._caller.project_id)

    def _may_manage(self, item: Json) -> bool:
        return self._is_ours(item) or "admin" in self._caller.roles
