from unittest import mock

import testtools

from sfc_qplacer.cloud.inventory import Node, Snapshot
from sfc_qplacer.graphs.reach import Reach
from sfc_qplacer.model.chain import Chain, Vnf

# The lab has no Neutron agents.
LISTINGS = {
    "networks": [{"id": "vlan", "provider:physical_network": "phys"}],
    "subnets": [],
    "agents": [
        {"host": "a", "configurations": {"bridge_mappings": {"phys": "br-ex"}}},
        {"host": "b", "configurations": {"bridge-mappings": "other:br0, phys:br1"}},
        {"host": "c", "configurations": {"bridge_mappings": {}}},
    ],
}


class ReachTest(testtools.TestCase):
    def test_a_physical_network_narrows_the_hosts_that_are_allowed(self):
        cloud = mock.Mock(pages=lambda service, path, key, *_, **__: LISTINGS[key])
        snapshot = Snapshot(None, {name: Node(name, "", name, "", {}) for name in "abc"})
        vnfs = (Vnf("any"), Vnf("some", allowed_hosts=frozenset("bc")), Vnf("portless"))
        reach = Reach(cloud, {"any": ["vlan"], "some": ["vlan"]})
        chain = reach.narrow(Chain("web", None, vnfs), snapshot)
        self.assertEqual([{"a", "b"}, {"b"}, None], [vnf.allowed_hosts for vnf in chain.vnfs])

    def test_a_segment_without_an_aggregate_narrows_nothing(self):
        listings = LISTINGS | {"subnets": [{"network_id": "vlan", "segment_id": "ipv6-only"}]}
        cloud = mock.Mock(pages=lambda service, path, key, *_, **__: listings[key])
        cloud.get.return_value = {"aggregates": []}
        snapshot = Snapshot(None, {name: Node(name, "", name, "", {}) for name in "abc"})
        chain = Reach(cloud, {"fw": ["vlan"]}).narrow(Chain("web", None, (Vnf("fw"),)), snapshot)
        self.assertEqual({"a", "b"}, chain.vnfs[0].allowed_hosts)
