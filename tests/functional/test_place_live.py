"""`sfc-qplacer place` on the live cloud: Nova boots every VNF on the host that it names."""

import json

from sfc_qplacer.cloud.inventory import read_snapshot
from sfc_qplacer.descriptors.topology_file import Topology
from tests.functional import base
from tests.functional.providers import Providers

WEB_CHAIN = base.CHECKOUT / "examples/web-chain.yaml"
SAMPLES = base.CHECKOUT / "examples/web-graph"


class PlaceLiveTest(base.FunctionalTest):
    def place(self, *arguments):
        return self.admin.json("sfc-qplacer", "place", *arguments)

    def assert_boots(self, report):
        rows = report["assignments"]
        started = [
            self.start_server(None, r["flavor"], hypervisor_hostname=r["host"]) for r in rows
        ]
        servers = [self.settled(server.id) for server in started]
        self.assertEqual(
            [("ACTIVE", row["host"], row["site"]) for row in rows],
            [(s.status, s.hypervisor_hostname, s.availability_zone) for s in servers],
        )

    def test_opnfvs_graph(self):
        folder = self.shared_file("descriptors/opnfv")
        report = self.place(
            folder / "test-one-chain-vnffgd.yaml",
            *("--vnfd", folder / "test-one-chain-vnfd1.yaml"),
            *("--vnfd", folder / "test-one-chain-vnfd2.yaml"),
            *("--ingress", "edge1"),
        )
        self.assertEqual(["local", "local"], [row["tier"] for row in report["assignments"]])
        self.assertEqual((0, True), (report["latency"], report["optimal"]))
        self.assert_boots(report)

    def test_a_graph_of_our_own(self):
        parameters = self.scratch / "parameters.yaml"
        parameters.write_text("{zone: edge2, client_port: client}")
        report = self.place(
            SAMPLES / "web-vnffgd.yaml",
            *("--vnfd", f"firewall={SAMPLES / 'firewall-vnfd.yaml'}"),
            *("--vnfd", f"monitor={SAMPLES / 'monitor-vnfd.yaml'}"),
            *("--param-file", parameters, "--ingress", "edge1"),
        )
        self.assertEqual(
            [("vnf.1c1g", "neighbour"), ("m1.tiny", "neighbour")],
            [(row["flavor"], row["tier"]) for row in report["assignments"]],
        )
        self.assertEqual((7, True), (report["latency"], report["optimal"]))
        self.assert_boots(report)

    def test_a_nearly_full_cloud_live_and_from_a_saved_inventory(self):
        # Room for the five VNFs and no more, in pieces, and not a megabyte on the other hosts.
        room = {"edge1-h1": (4, 6144), "edge2-h2": (5, 7168), "dc-h1": (4, 6144)}
        self.assertIsNotNone(self.lab)
        providers = self.useFixture(Providers(self.admin))
        snapshot = read_snapshot(self.admin.cloud, Topology())
        for name, host in snapshot.inventory.hosts.items():
            vcpus, memory_mb = room.get(name, (0, 0))
            taken = {
                "VCPU": host.free["VCPU"] - vcpus,
                "MEMORY_MB": host.free["MEMORY_MB"] - memory_mb,
            }
            providers.use(snapshot.nodes[name].uuid, **taken)
        chain = self.scratch / "chain.yaml"
        chain.write_text(WEB_CHAIN.read_text().replace("max_latency", "# max_latency"))

        live = self.place(chain)
        for kind in ("yaml", "json"):
            saved = self.scratch / f"cloud.{kind}"
            saved.write_text(self.admin.sfc_qplacer("inventory", "-f", kind).stdout)
            self.assertEqual(live, self.place(chain, "--inventory", saved))
        listed = [host for site in json.loads(saved.read_text())["sites"] for host in site["hosts"]]
        self.assertEqual(set(snapshot.nodes), {host["name"] for host in listed})

        self.assertTrue(live["optimal"])
        self.assert_boots(live)
        self.admin.sfc_qplacer("place", chain, status=3)
