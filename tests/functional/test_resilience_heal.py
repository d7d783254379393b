"""Dead hosts, drift and maintenance."""

import time
from unittest import mock

from tests.functional import graph_fixtures, packages, resilience
from tests.functional.resilience import campaign_only


def places(graph):
    return [(row["vnf"], row["host"], row["server_id"]) for row in graph["assignments"]]


def states(graph):
    return [row["state"] for row in graph["assignments"]]


class HealTest(resilience.ResilienceTest):
    ingress = "edge2"

    def create(self, *vnfs, **keys):
        return self.admin_api.show(self.api.create(self.chain(*vnfs, **keys))["id"])

    def heal(self, graph, api=None, **body):
        (api or self.api).expect(202, "POST", f"/graphs/{graph['id']}/heal", body)
        return self.audit()[graph["name"]]

    def on_host(self, host):
        listed = self.admin_api.listed(host=host, all_projects="true")
        return [graph["id"] for graph in listed if graph["project_id"] == self.project.id]

    def migrate(self, server_id, host):
        self.admin.conn.compute.live_migrate_server(server_id, host=host, block_migration="auto")
        self.wait_until(lambda: self.settled(server_id).hypervisor_hostname == host, "migration")

    def test_show_tells_of_drift_and_heal_replaces_only_what_was_lost(self):
        graph = self.create("fw", "nat", "ids", anti_affinity=[["fw", "nat", "ids"]])
        fw, nat, ids = graph["assignments"]
        # It has no zone of its own to stay in, once Nova is told the host outright.
        self.admin.conn.compute.post(
            f"/servers/{ids['server_id']}/action",
            json={"os-migrateLive": {"host": "dc-h1", "block_migration": "auto", "force": True}},
            microversion="2.67",
            raise_exc=True,
        )
        self.wait_until(lambda: self.settled(ids["server_id"]).compute_host == "dc-h1", "the move")
        self.set_host(fw["host"], down=True)
        seen = self.api.show(graph["id"])
        self.assertEqual(["HOST_DOWN", "OK", "MIGRATED"], states(seen))
        self.assertEqual(("DEGRADED", 1 + 9), (seen["health"], seen["current_latency"]))
        self.assertNotIn(fw["host"], str(seen))
        self.assertEqual([[graph["id"]], []], [self.on_host("dc-h1"), self.on_host(ids["host"])])

        self.delete_server(nat["server_id"])
        seen = self.api.show(graph["id"])
        self.assertEqual(("DELETED", None), (states(seen)[1], seen["current_latency"]))

        healed = self.heal(graph)
        self.assertEqual(("ids", "dc-h1", ids["server_id"]), places(healed)[2])
        self.assertEqual(4, len({fw["host"], *(host for _, host, _ in places(healed))}))
        self.assertEqual(graph["port_chain_ids"], healed["port_chain_ids"])
        self.assertEqual(healed["latency"], healed["current_latency"])

    def test_maintenance_builds_a_replacement_before_it_removes_a_replica(self):
        graph = self.create({"name": "fw", "flavor": "m1.tiny", "replicas": 2})
        (_, host, old), kept = places(graph)
        path, avoid = f"/graphs/{graph['id']}/heal", {"avoid_hosts": [host]}
        self.assertEqual([graph["id"]], self.on_host(host))
        plan = self.admin_api.expect(200, "POST", path, avoid | {"dry_run": True})["plan"]
        self.assertEqual(["fw"], plan["replace"])
        self.assertEqual(graph, self.admin_api.show(graph["id"]))

        self.lab.boot_time(2)
        self.admin_api.expect(202, "POST", path, avoid)
        compute, [chain_id] = self.admin.conn.compute, graph["port_chain_ids"]
        while (found := compute.find_server(old)) and not found.task_state:
            time.sleep(0.1)
        [steered] = graph_fixtures.steered_servers(self.project.id, chain_id)
        self.assertNotIn(old, steered)
        self.assertEqual(["ACTIVE"] * 2, [compute.get_server(id_).status for id_ in steered])

        healed = self.audit()[graph["name"]]
        self.assertEqual(kept, places(healed)[0])
        self.assertEqual([r["host"] for r in plan["assignments"]], [p[1] for p in places(healed)])
        self.assertEqual([], self.on_host(host))

    @campaign_only
    def test_a_failed_heal_leaves_the_graph_as_it_was(self):
        site, hosts = self.new_site(2)
        graph = self.create({"name": "fw", "flavor": "m1.tiny", "site": site}, ingress=site)
        [(_, host, _)], before = places(graph), graph_fixtures.belongings(self.member)
        [spare] = set(hosts) - {host}
        self.lab.fail_builds(spare)
        after = self.heal(graph, self.admin_api, avoid_hosts=[host])
        self.assertEqual(places(graph), places(after))
        self.assertEqual(before, graph_fixtures.belongings(self.member))
        self.assertIn(spare, after["reason"])
        self.assertNotIn(spare, self.api.show(graph["id"])["reason"])

        self.set_host(spare, disabled=True)
        body = {"avoid_hosts": [host]}
        refusal = self.admin_api.expect(409, "POST", f"/graphs/{graph['id']}/heal", body)
        self.assertEqual("no_placement", refusal["code"])

    @campaign_only
    def test_a_heal_whose_chain_is_refused_leaves_no_replacement_behind(self):
        graph = self.create("fw")
        neutron, [(_, host, _)] = self.member.conn.network, places(graph)
        neutron.delete_sfc_port_chain(graph["port_chain_ids"][0])
        [classifier] = neutron.sfc_flow_classifiers()
        neutron.delete_sfc_flow_classifier(classifier)
        rival = neutron.create_sfc_flow_classifier(protocol="tcp", logical_source_port=self._source)
        before = graph_fixtures.belongings(self.member)
        self.admin_api.expect(202, "POST", f"/graphs/{graph['id']}/heal", {"avoid_hosts": [host]})
        self.assertIn(rival.id, self.api.settled(graph["id"])["reason"])
        self.assertEqual(before, graph_fixtures.belongings(self.member))

        neutron.delete_sfc_flow_classifier(rival)
        healed = self.heal(graph)
        self.assertEqual((places(graph), None), (places(healed), healed["reason"]))

    @campaign_only
    def test_a_chain_that_was_changed_by_hand_is_reported_and_repaired(self):
        graph, neutron = self.create("fw"), self.member.conn.network
        [chain_id], [group] = graph["port_chain_ids"], neutron.sfc_port_pair_groups()
        for damage in (
            lambda: neutron.update_sfc_port_pair_group(group, port_pairs=[]),
            lambda: neutron.update_sfc_port_chain(chain_id, flow_classifiers=[]),
            lambda: neutron.delete_sfc_port_chain(chain_id),
        ):
            damage()
            self.assertIn("port chain", str(self.api.show(graph["id"])["problems"]))
            self.assertEqual(places(graph), places(self.heal(graph)))

    @campaign_only
    def test_a_migration_that_breaks_a_rule_is_reported_and_healed(self):
        graph = self.create("fw", "nat", anti_affinity=[["fw", "nat"]])
        fw, nat = places(graph)
        self.migrate(nat[2], fw[1])
        self.assertIn("anti-affinity", str(self.api.show(graph["id"])["problems"]))
        kept, (_, host, _) = places(self.heal(graph))
        self.assertEqual(fw, kept)
        self.assertNotEqual(fw[1], host)

    @campaign_only
    def test_a_package_on_a_dead_host_is_built_anew_and_its_neighbour_stays(self):
        vnfd_id = self.package(vdus=[packages.Vdu("front"), packages.Vdu("back")])
        graph = self.create(
            {"name": "proxy", "vnfd_id": vnfd_id},
            {"name": "ids", "flavor": "m1.tiny", "site": "dc"},
        )
        self.set_host(dead := places(graph)[0][1], down=True)
        self.assertEqual("HOST_DOWN", states(self.api.show(graph["id"]))[0])
        healed = self.heal(graph)
        self.assertEqual(places(graph)[2], places(healed)[2])
        self.assertNotIn(dead, [host for _, host, _ in places(healed)])

    @campaign_only
    def test_a_fixed_address_passes_to_the_replacement(self):
        neutron = self.member.conn.network
        network = neutron.create_network(name="own")
        self.addCleanup(neutron.delete_network, network)
        neutron.create_subnet(network_id=network.id, cidr="10.77.0.0/24", ip_version=4)
        source = self.port("own")
        self._others = graph_fixtures.belongings(self.member)
        ports = [{"network": "own", "ip_address": "10.77.0.250"}]
        graph = self.create(
            {"name": "fw", "flavor": "m1.tiny", "networks": ports}, source_port=source
        )
        [(_, host, _)] = places(graph)
        body = {"avoid_hosts": [host]}
        refusal = self.admin_api.expect(409, "POST", f"/graphs/{graph['id']}/heal", body)
        self.assertIn("fixed address", refusal["detail"])

        self.set_host(host, down=True)
        [(_, new_host, server_id)] = places(self.heal(graph))
        [port] = neutron.ports(device_id=server_id)
        self.assertEqual("10.77.0.250", port.fixed_ips[0]["ip_address"])
        self.assertNotEqual(host, new_host)

    @campaign_only
    def test_a_graph_outlives_its_flavor(self):
        flavor = self.new_flavor()
        graph = self.create({"name": "fw", "flavor": flavor.name}, "ids")
        self.admin.conn.compute.delete_flavor(flavor)
        self.delete_server(places(graph)[1][2])
        self.assertEqual(places(graph)[0], places(self.heal(graph))[0])
        self.delete_server(places(graph)[0][2])
        refusal = self.api.expect(400, "POST", f"/graphs/{graph['id']}/heal", {})
        self.assertIn(flavor.name, refusal["detail"])

    @campaign_only
    def test_graphs_whose_user_has_left_the_project(self):
        leaver, identity = self.project.add_account("member"), self.admin.conn.identity
        theirs = graph_fixtures.GraphClient(leaver)
        healed, deleted, by_admin = (theirs.create(self.chain("fw")) for _ in range(3))
        user_id = leaver.user_id
        role = identity.find_role("member")
        identity.unassign_project_role_from_user(self.project.id, user_id, role)

        self.delete_server(healed["assignments"][0]["server_id"])
        refusal = self.admin_api.expect(409, "POST", f"/graphs/{healed['id']}/heal", {})
        self.assertIn("a member must heal it", refusal["detail"])
        # A member who can't give a trust in the leaver's place changes nothing.
        weak = graph_fixtures.GraphClient(self.member.with_application_credential())
        before = self.admin_api.show(healed["id"])
        weak.expect(403, "POST", f"/graphs/{healed['id']}/heal", {})
        weak.expect(403, "DELETE", f"/graphs/{healed['id']}")
        self.assertEqual(before, self.admin_api.show(healed["id"]) | {"updated_at": mock.ANY})

        admins = {trust.id for trust in identity.trusts(trustor_user_id=self.admin.user_id)}
        self.api.delete(deleted["id"])
        self.admin_api.delete(by_admin["id"])
        self.assertEqual(
            admins, {t.id for t in identity.trusts(trustor_user_id=self.admin.user_id)}
        )
        [(_, _, server_id)] = places(self.heal(healed))
        self.assertEqual(self.member.user_id, self.settled(server_id).user_id)
        # Keystone lets no member delete another's trust; it goes with its user.
        self.assertEqual(2, len(list(identity.trusts(trustor_user_id=user_id))))
