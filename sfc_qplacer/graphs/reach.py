"""Which hosts a network reaches. Nova doesn't ask, and finds out when a port fails to bind."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sfc_qplacer.cloud import neutron
from sfc_qplacer.cloud.client import Cloud, Json
from sfc_qplacer.cloud.hypervisors import read_aggregates
from sfc_qplacer.cloud.inventory import Snapshot
from sfc_qplacer.model.chain import Chain

#: Where the agents of Open vSwitch, OVN, SR-IOV and macvtap list their physical networks.
_MAPPINGS = ("bridge_mappings", "bridge-mappings", "device_mappings", "interface_mappings")


class Reach:
    def __init__(self, service: Cloud, networks: Mapping[str, Collection[str]]) -> None:
        """`networks` has the ids of each VNF's networks."""
        self._networks = networks
        self._service = service
        #: For each network that doesn't reach all hosts, the compute services that it does.
        self._hosts: dict[str, set[str]] = {}
        ids = {network for its in networks.values() for network in its}
        physical = {
            record["id"]: names
            for record in neutron.NETWORKS.with_ids(service, ids)
            if all(names := _physical_networks(record))  # a tunnelled segment reaches every host
        }
        if physical:
            self._by_agents(physical)
            self._by_segments(physical)

    def narrow(self, chain: Chain, snapshot: Snapshot) -> Chain:
        vnfs = []
        for vnf in chain.vnfs:
            limits = [self._hosts[n] for n in self._networks.get(vnf.name, ()) if n in self._hosts]
            if limits:
                reached = set.intersection(*limits)
                nodes = snapshot.nodes.values()
                vnf = vnf.limited_to(n.name for n in nodes if n.service_host in reached)
            vnfs.append(vnf)
        return replace(chain, vnfs=tuple(vnfs))

    def _by_agents(self, physical: Mapping[str, set[str | None]]) -> None:
        wired: dict[str, set[str]] = {}
        for agent in neutron.AGENTS.select(self._service):
            for key in agent["configurations"].keys() & _MAPPINGS:
                mappings = agent["configurations"][key]
                if isinstance(mappings, str):
                    mappings = [pair.partition(":")[0].strip() for pair in mappings.split(",")]
                wired.setdefault(agent["host"], set()).update(mappings)
        if wired:  # a back end without agents tells nothing
            for network, names in physical.items():
                self._hosts[network] = {host for host, its in wired.items() if its & names}

    def _by_segments(self, networks: Collection[str]) -> None:
        """Keep a routed network to the aggregates that Neutron maintains for its segments."""
        subnets = neutron.SUBNETS.select(self._service, network_id=sorted(networks))
        routed = [subnet for subnet in subnets if subnet.get("segment_id")]
        aggregates = {a.name: a.hosts for a in read_aggregates(self._service)} if routed else {}
        reached: dict[str, set[str]] = {}
        for subnet in routed:
            # Neutron makes none for a segment that has only IPv6 subnets.
            if (hosts := aggregates.get(f"Neutron segment id {subnet['segment_id']}")) is not None:
                reached.setdefault(subnet["network_id"], set()).update(hosts)
        self._hosts |= reached


def _physical_networks(network: Json) -> set[str | None]:
    return {each.get("provider:physical_network") for each in network.get("segments") or [network]}
