"""Graphs that share a VNF, and what a user has built on a graph's ports."""

from tests.functional import resilience
from tests.functional.resilience import Subject, at_once, campaign_only


@campaign_only
class SharingTest(resilience.ResilienceTest):
    def test_graphs_that_map_one_server_come_and_go_at_once(self):
        port = self.port()
        server = self.boot(self.member, networks=[{"port": port}])
        subjects = [Subject(self, self.chain("shared", "own")) for _ in range(5)]
        self.lab.boot_time(4)  # so that they reach the chaining together
        at_once(lambda subject: subject.create(vnf_mapping={"shared": server.id}), subjects)
        graphs = self.audit(besides=(port, server.id))
        self.assertEqual([None] * 5, [graph["reason"] for graph in graphs.values()])
        at_once(Subject.delete, subjects[1:])
        self.assertEqual([subjects[0].name], list(self.audit(besides=(port, server.id))))
        subjects[0].delete()
        self.assertEqual({}, self.audit(besides=(port, server.id)))
        self.assertEqual("ACTIVE", self.settled(server.id).status)

    def test_a_graph_keeps_a_vnf_for_as_long_as_another_maps_it(self):
        owner = self.api.create(self.chain("fw"))
        mapping = {"fw": owner["assignments"][0]["server_id"].upper()}  # as Nova takes it too
        user = self.api.create(self.chain("fw", "ids"), vnf_mapping=mapping)
        self.audit()
        self.assertIn(
            user["id"], self.api.expect(409, "DELETE", f"/graphs/{owner['id']}")["detail"]
        )
        self.api.delete(user["id"], owner["id"])
        self.assertEqual({}, self.audit())

    def test_a_delete_names_the_users_port_pair_that_is_in_its_way(self):
        graph = self.api.create(
            self.chain({"name": "fw", "networks": ["net0", "net0"], "vcpus": 1, "memory_mb": 512})
        )
        neutron = self.member.conn.network
        first, second = neutron.ports(device_id=graph["assignments"][0]["server_id"])
        pair = neutron.create_sfc_port_pair(ingress=first.id, egress=second.id)
        self.api.expect(202, "DELETE", f"/graphs/{graph['id']}")
        stuck = self.api.settled(graph["id"])
        neutron.delete_sfc_port_pair(pair)
        self.assertEqual("DELETE_FAILED", stuck["status"])
        self.assertIn(f"port pair {pair.id} uses a port of fw", stuck["reason"])
        self.api.delete(graph["id"])
        self.assertEqual({}, self.audit())
