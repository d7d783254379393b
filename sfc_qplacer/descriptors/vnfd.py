"""Tacker's legacy VNFD: VDUs, their connection points, and the networks behind those."""

from collections.abc import Collection
from dataclasses import replace

from sfc_qplacer.descriptors import limits, vnfd_nodes
from sfc_qplacer.descriptors.faults import Fault, at, describe, require_distinct, require_known
from sfc_qplacer.descriptors.servers import PORT_KEYS, port_from, server_from
from sfc_qplacer.descriptors.shapes import Record, name, pick
from sfc_qplacer.descriptors.tosca import NODES, Steps, Template
from sfc_qplacer.model.blueprint import Port, Server
from sfc_qplacer.model.chain import Group, Vnf
from sfc_qplacer.model.topology import DISK_GB, MEMORY_MB, VCPU

#: Each size, with its resource class and Tacker's default.
_SIZES = {"num_cpus": (VCPU, 1), "mem_size": (MEMORY_MB, 512), "disk_size": (DISK_GB, 1)}
_PLACING_KEYS = {"flavor", "capabilities", "nfv_compute", "properties", *_SIZES}
_POLICY_KEYS = {"policy", "strict", "targets", "default_instances"}
_OPTIONAL_KEYS = {"availability_zone", "vendor", "management", "artifacts", *vnfd_nodes.IGNORED}
_POLICIES = ("topology_template", "policies")


def needed_to_place(steps: Steps) -> bool:
    if steps[:2] == _POLICIES:
        return not _POLICY_KEYS.isdisjoint(steps)
    return _PLACING_KEYS.issuperset(steps[3:])


def needed_to_deploy(steps: Steps) -> bool:
    if steps[:2] == _POLICIES:
        return needed_to_place(steps)
    return _OPTIONAL_KEYS.isdisjoint(steps[3:5])


class LegacyVnfd:
    """One VNFD, as the forwarder that a graph knows it by."""

    def __init__(self, template: Template, forwarder: str) -> None:
        self._template = template
        self.source = template.source
        self._vdus = template.nodes(vnfd_nodes.VDU_TYPES, vnfd_nodes.VDU)
        if not self._vdus:
            raise Fault(f"has no {vnfd_nodes.VDU_TYPES[0]}, so this is no legacy VNFD", *NODES)
        self._links = template.nodes(vnfd_nodes.VL_TYPES, vnfd_nodes.VL)
        self._points = template.nodes(vnfd_nodes.CP_TYPES, vnfd_nodes.CP)
        for node, kind in template.types.items():
            if not any(node in known for known in (self._vdus, self._links, self._points)):
                cause = f"{describe(kind)} can't be deployed; only VDU, CP and VL nodes can"
                template.cannot_deploy(cause, *NODES, node, "type")

        #: By VDU name.
        self.vnfs: dict[str, Vnf] = {}
        for vdu, fields in self._vdus.items():
            with at(*NODES, vdu):
                label = forwarder if len(self._vdus) == 1 else f"{forwarder}.{vdu}"
                self.vnfs[vdu] = self._vnf(label, fields)
        #: The VDU of each connection point.
        self.bindings = {point: self._binding(point) for point in self._points}
        self.groups: dict[str, list[Group]] = {"affinity": [], "anti-affinity": []}
        with at(*_POLICIES):
            for steps, policy in vnfd_nodes.policies(template.topology.get("policies", [])):
                with at(*steps):
                    self._apply(policy)

    def _vnf(self, label: str, fields: Record) -> Vnf:
        properties = fields["properties"]
        self._template.notes.ignored.update(pick(properties, *vnfd_nodes.IGNORED))
        for key in pick(properties, *vnfd_nodes.FOREIGN):
            raise Fault("containers and reservations are not supported", "properties", key)
        # Nova's forms: zone, zone:host, and zone:host:node.
        zone, *forced = properties.get("availability_zone", "").split(":")
        host = next(filter(None, reversed(forced)), None)
        vnf = Vnf(label, flavor=properties.get("flavor"), site=zone or None, host=host)
        if vnf.flavor is not None:
            return vnf
        compute = fields.get("capabilities", {}).get("nfv_compute", {}).get("properties", {})
        for key in pick(compute, *vnfd_nodes.TUNING):
            cause = "needs a flavor with extra specs; make one, and name it in properties.flavor"
            raise Fault(cause, "capabilities", "nfv_compute", "properties", key)
        demands = {resource: compute.get(key, size) for key, (resource, size) in _SIZES.items()}
        return replace(vnf, demands=demands)

    def _binding(self, point: str) -> str:
        needs = self._points[point].get("requirements", {})
        with at(*NODES, point, "requirements"):
            if not needs.get("virtualBinding"):
                raise Fault("is missing", "virtualBinding")
            require_known("VDU", [needs["virtualBinding"]], self._vdus, "virtualBinding")
            if needs.get("virtualLink"):
                require_known("virtual link", [needs["virtualLink"]], self._links, "virtualLink")
        return str(needs["virtualBinding"])

    def _apply(self, policy: Record) -> None:
        with at("type"):
            kind = name(policy.get("type"))
        if kind == vnfd_nodes.SCALING_TYPE:
            scaling = vnfd_nodes.SCALING(policy)["properties"]
            require_known("VDU", scaling["targets"], self.vnfs, "properties", "targets")
            for vdu in scaling["targets"]:
                self.vnfs[vdu] = replace(
                    self.vnfs[vdu], replicas=scaling.get("default_instances", 1)
                )
        elif kind == vnfd_nodes.PLACEMENT_TYPE:
            placement = vnfd_nodes.PLACEMENT(policy)
            targets = placement.get("targets", ())
            require_known("VDU", targets, self.vnfs, "targets")
            require_distinct("VDU", targets, "targets")
            if not placement["properties"].get("strict", True):
                self._template.notes.ignored.add("placement policies that are not strict")
            elif targets:
                group = Group(tuple(self.vnfs[vdu].name for vdu in targets))
                self.groups[placement["properties"].get("policy", "affinity")].append(group)
        else:
            self._template.notes.ignored.add(kind)

    def servers(self, chained: Collection[str]) -> dict[str, Server]:
        """Return how to boot each VNF, given the connection points that paths pass."""
        servers = {}
        for vdu, vnf in self.vnfs.items():
            points = [point for point, bound in self.bindings.items() if bound == vdu]
            if len(points) > limits.PORTS:
                raise Fault(f"has more than the limit of {limits.PORTS} ports", *NODES, vdu)
            points.sort(key=lambda p: self._points[p]["properties"].get("order", limits.AMOUNT))
            ports = [self._port(point, point in chained) for point in points]
            properties = self._vdus[vdu]["properties"]
            if "image" not in properties:
                cause = "is missing: name an image in Glance, since no artifact is fetched"
                self._missing(cause, vdu, "properties", "image")
            elif all(ports):
                with at(*NODES, vdu):
                    servers[vnf.name] = server_from(
                        properties, list(filter(None, ports)), vnf.replicas
                    )
        return servers

    def _port(self, point: str, chained: bool) -> Port | None:
        properties = self._points[point]["properties"]
        link = self._points[point]["requirements"].get("virtualLink")
        if link is None:
            self._missing("is missing", point, "requirements", "virtualLink")
            return None
        network = pick(self._links[link]["properties"], "network_id", "network_name")
        if not network:
            cause = "is missing: name an existing network, since none is created"
            self._missing(cause, link, "properties", "network_name")
            return None
        fields = {"name": point, "network": next(iter(network.values()))}
        fields |= pick(properties, *PORT_KEYS)
        if "anti_spoofing_protection" in properties:
            fields["port_security"] = properties["anti_spoofing_protection"]
        if properties.get("type") == "sriov":
            fields["vnic_type"] = "direct"
        with at(*NODES, point):
            port = port_from(fields, chained)
        if port.port_security and properties.get("allowed_address_pairs"):
            cause = "is not supported; turn anti_spoofing_protection off instead"
            self._template.cannot_deploy(
                cause, *NODES, point, "properties", "allowed_address_pairs"
            )
        return port

    def _missing(self, cause: str, *steps: str) -> None:
        if self._template.deploying:
            raise Fault(cause, *NODES, *steps)
