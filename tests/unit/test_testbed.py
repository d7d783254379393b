"""What the test bed decides without a cloud or a namespace."""

import testtools

from sfc_qplacer import Chain, Inventory, place
from sfc_qplacer.descriptors.topology_file import load_topology
from sfc_qplacer.model.chain import Vnf
from sfc_qplacer.model.topology import VCPU, Host, Site
from tools.testbed.sfc_testbed import TOPOLOGY_FILE
from tools.testbed.sfc_testbed.campaign import Run
from tools.testbed.sfc_testbed.scenarios import SCENARIOS

#: The 9-host lab's free vCPUs, beside the client and the server.
EMPTY = {"edge1": 10, "edge2": 18, "edge3": 18, "dc": 34}


class ScenariosTest(testtools.TestCase):
    def test_load_alone_brings_each_about(self):
        topology = load_topology(TOPOLOGY_FILE)
        self.assertEqual(42, len(set(SCENARIOS)))
        for scenario in SCENARIOS:
            sites = [
                Site(name, "core" if name == "dc" else "edge", (Host(name, name, {VCPU: vcpus}),))
                for name, vcpus in (EMPTY | scenario.room()).items()
            ]
            inventory = Inventory((*sites, Site("core")), topology.latency, topology.links)
            vnfs = tuple(Vnf(f"vnf{k}", {VCPU: 1}) for k in range(scenario.length))

            report = place(Chain("c", "edge1", vnfs, "edge1"), inventory).report()

            taken = {assignment["tier"] for assignment in report["assignments"]}
            self.assertEqual(set(scenario.tiers.split("+")), taken, scenario)


class MissesTest(testtools.TestCase):
    GOOD = Run(
        "neighbour", 3, "adaptive_q", "", "neighbour", "vnf1 vnf2 vnf3 server", 40, 41, 0.5, 1
    )

    def misses(self, **changes):
        return list(self.GOOD._replace(**changes).misses())

    def test_rtt_may_be_off_by_a_tenth_or_a_millisecond(self):
        for predicted, rtt, missed in [
            (40, 44.4, 0),
            (40, 44.6, 1),
            (40, 36, 1),
            (0, 1.4, 0),
            (0, 1.6, 1),
        ]:
            self.assertEqual(missed, len(self.misses(predicted_ms=predicted, rtt_ms=rtt)), rtt)

    def test_hops_must_come_in_order(self):
        self.assertEqual(
            ["traceroute shows vnf2 vnf1 vnf3 server"], self.misses(trace="vnf2 vnf1 vnf3 server")
        )

    def test_only_the_plugin_must_take_the_tiers(self):
        self.assertEqual(["the chain took local"], self.misses(tiers_taken="local"))
        self.assertEqual([], self.misses(tiers_taken="local", placer="nova"))
