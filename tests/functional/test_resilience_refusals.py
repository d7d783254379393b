"""Hosts that refuse a VNF, or that its network doesn't reach."""

import sqlalchemy as sa

from sfc_qplacer.graphs import tables
from tests.functional import graph_fixtures, packages, resilience
from tests.functional.resilience import campaign_only


def hosts_of(placement):
    return [row["host"] for row in placement["assignments"]]


class RefusalTest(resilience.ResilienceTest):
    ingress = "edge3"

    def outcome(self, chain):
        graph_id = self.api.start(chain)
        return next(graph for graph in self.audit().values() if graph["id"] == graph_id)

    def test_what_remains_is_placed_again_with_every_rule_kept(self):
        chain = self.chain("fw", "ids", anti_affinity=[["fw", "ids"]])
        first, second = hosts_of(self.admin_api.plan(chain | {"classifiers": []}))
        self.lab.fail_builds(first)
        graph = self.outcome(chain)
        self.assertEqual(("ACTIVE", None), (graph["status"], graph["reason"]))
        self.assertNotIn(hosts_of(graph)[0], (first, second))
        self.assertEqual(second, hosts_of(graph)[1])

    @campaign_only
    def test_a_vnf_that_started_moves_too_if_a_rule_leaves_no_other_way(self):
        chain = self.chain(
            "fw",
            "ids",
            affinity=[{"vnfs": ["fw", "ids"], "scope": "site"}],
            anti_affinity=[["fw", "ids"]],
        )
        site, hosts = self.new_site(2)
        self.lab.fail_builds(hosts[0])
        graph = self.outcome(chain | {"ingress": site})
        self.assertEqual("ACTIVE", graph["status"], graph["reason"])
        self.assertEqual(1, len({row["site"] for row in graph["assignments"]} - {site}))
        self.assertEqual(2, len(set(hosts_of(graph)) - set(hosts)))

    @campaign_only
    def test_after_five_placements_all_is_undone_with_the_reason(self):
        site, edge = self.new_site(5)
        for host in edge:
            self.lab.fail_builds(host)
        far = {"name": "ids", "flavor": "m1.tiny", "site": "dc"}
        graph = self.outcome(self.chain("fw", far, ingress=site))
        self.assertEqual("ERROR", graph["status"])
        self.assertRegex(graph["reason"], "|".join(edge))
        reason = self.api.show(graph["id"])["reason"]
        self.assertEqual("fw did not start, after 5 placements", reason)
        [(avoided,)] = self.rows(sa.select(tables.graphs.c.avoided_hosts).filter_by(id=graph["id"]))
        self.assertEqual(4, len(avoided))

    @campaign_only
    def test_a_package_is_placed_again_or_else_undone(self):
        site, [host] = self.new_site(1)
        self.lab.fail_builds(host)
        vnf = {"name": "fw", "vnfd_id": self.package()}
        free = self.api.start(self.chain(vnf, ingress=site))
        pinned = self.api.start(self.chain(vnf | {"site": site}, ingress=site))
        graphs = {graph["id"]: graph for graph in self.audit().values()}
        self.assertEqual(["ACTIVE", "ERROR"], [graphs[id_]["status"] for id_ in (free, pinned)])
        self.assertNotEqual([host], hosts_of(graphs[free]))
        self.assertIn(host, graphs[pinned]["reason"])
        self.assertRegex(self.api.show(pinned)["reason"], "^the host chosen for fw refused it; ")

    @campaign_only
    def test_a_vnf_goes_only_where_its_routed_network_reaches(self):
        conn = self.admin.conn
        network = conn.network.create_network(
            name=self.project.name,
            project_id=self.project.id,
            provider_network_type="vlan",
            provider_physical_network="physnet1",
        )
        self.addCleanup(conn.network.delete_network, network)
        [segment] = conn.network.segments(network_id=network.id)
        conn.network.create_subnet(
            network_id=network.id,
            project_id=self.project.id,
            segment_id=segment.id,
            cidr="10.78.0.0/24",
            ip_version=4,
        )
        chain = graph_fixtures.chain_file("fw", ingress="edge2", network=network.name)
        self.assertEqual("no_placement", self.api.post(409, chain, dry_run=True)["code"])

        # Neutron does this for each host whose agent reports the segment. The lab has no agents.
        name = f"Neutron segment id {segment.id}"
        aggregate = self.wait_until(lambda: conn.compute.find_aggregate(name), "the aggregate")
        conn.compute.add_host_to_aggregate(aggregate, "edge3-h2")
        self.addCleanup(conn.compute.remove_host_from_aggregate, aggregate, "edge3-h2")
        self.assertEqual("edge3", self.api.plan(chain)["assignments"][0]["site"])
        self.assertEqual(["edge3-h2"], hosts_of(self.admin_api.plan(chain)))

    @campaign_only
    def test_a_package_that_tackers_conductor_never_takes_up_is_undone(self):
        chain = self.chain({"name": "fw", "vnfd_id": self.package()})
        self.lab.configure_tacker("[sfc_qplacer]\ndeploy_timeout = 5\n")
        with self.lab.stopped("tacker-conductor", kill=True):
            self.api.start(chain)
            [graph] = self.audit().values()
        self.assertEqual("ERROR", graph["status"])
        self.assertIn("did not deploy fw within 5 s", graph["reason"])

    def test_limits_hold_for_a_chain_once_its_packages_are_written_out(self):
        vnfd_id = self.package(vdus=[packages.Vdu("front"), packages.Vdu("back")])
        refusal = self.api.post(400, self.chain({"name": "x" * 254, "vnfd_id": vnfd_id}))
        self.assertIn("once its packages", refusal["detail"])
        self.assertEqual({}, self.audit())
