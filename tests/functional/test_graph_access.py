"""What a member can and can't see and do, with real tokens and the real policy."""

import json

from tests.functional.graph_fixtures import SAMPLES, GraphClient, GraphTest, belongings, chain_file


class IsolationTest(GraphTest):
    def test_a_project_never_sees_maps_chains_or_deletes_anothers_things(self):
        port = self.port()
        graph = self.api.create(chain_file("fw", source_port=port, ingress="edge2"), name="ours")
        vnffgd = self.api.register("web", SAMPLES / "web-vnffgd.yaml", "vnffgd")
        project = self.new_project()
        stranger, other = project.member, GraphClient(project.member)
        own_port = self.port(account=stranger)
        before = belongings(stranger)

        self.assertEqual([], other.listed() + other.listed("vnffgds"))
        other.expect(403, "GET", "/graphs?all_projects=true")
        other.expect(403, "GET", f"/graphs?project_id={self.project.id}")
        for path in (f"/graphs/{graph['id']}", f"/vnffgds/{vnffgd['id']}"):
            other.expect(404, "GET", path)
            other.expect(404, "DELETE", path)
        other.expect(404, "POST", f"/graphs/{graph['id']}/heal")
        stranger.openstack("vnf", "graph", "delete", "ours", graph["id"], status=2)
        other.expect(400, "POST", "/graphs", {"name": "theirs", "vnffgd_id": vnffgd["id"]})
        # Not even the site of another's port is told.
        other.post(400, chain_file("fw", source_port=port, tcp_port=81, ingress="edge2"))
        server_id = graph["assignments"][0]["server_id"]
        [vnf_port] = self.admin.conn.network.ports(device_id=server_id)
        other.post(400, chain_file("fw", source_port=vnf_port.id), dry_run=True)
        chain = chain_file("fw", source_port=own_port, tcp_port=82, ingress="edge2")
        for dry_run in (False, True):
            other.post(400, chain, vnf_mapping={"fw": server_id}, dry_run=dry_run)

        self.assertEqual(before, belongings(stranger))
        self.assert_deployed(graph["id"], ["fw"])
        reader = GraphClient(self.project.add_account("reader"))
        self.assertEqual("ACTIVE", reader.show(graph["id"])["status"])
        reader.expect(403, "DELETE", f"/graphs/{graph['id']}")
        self.api.delete(graph["id"])
        other.expect(404, "DELETE", f"/graphs/{graph['id']}")

    def test_only_admins_read_of_hosts_or_name_them(self):
        hosts = self.host_names()
        port = self.port()
        chain = chain_file("fw", source_port=port, ingress="edge2")
        graph = self.api.create(chain)
        path = f"/graphs/{graph['id']}"
        host = self.admin_api.show(graph["id"])["assignments"][0]["host"]
        self.assertIn(host, hosts)
        too_big = chain_file(
            {"name": "dpi", "flavor": "m1.xlarge", "site": "edge2"}, ingress="edge2"
        )

        def pinned(**pin):
            return chain_file({"name": "fw", "flavor": "m1.tiny", **pin}, ingress="edge2")

        refusal = self.member.openstack(
            *("vnf", "graph", "create", "big", "--dry-run"),
            *("--vnffgd-template", self.write("chain.yaml", too_big)),
            status=3,
        )
        told = [
            graph,
            refusal.stderr,
            self.api.listed(),
            self.api.plan(chain_file("fw", ingress="edge2")),
            self.api.expect(200, "POST", f"{path}/heal", {"dry_run": True}),
            self.api.expect(403, "POST", f"{path}/heal", {"avoid_hosts": ["x"], "dry_run": True}),
            self.api.expect(403, "GET", f"{path}/replay"),
            self.api.expect(403, "GET", f"/graphs?host={host}"),
            # A near miss must not be answered with "did you mean".
            self.api.post(403, pinned(host=host[:-1]), dry_run=True),
            self.api.post(403, pinned(allowed_hosts=[host[:-1]]), dry_run=True),
            self.api.post(400, pinned(running=[host[:-1]]), dry_run=True),
        ]
        self.assertIn("dpi", refusal.stderr)
        self.assertEqual([], [name for name in hosts if name in json.dumps(told)])
        self.assertNotEqual(
            self.api.post(409, too_big, dry_run=True)["detail"],
            self.admin_api.post(409, too_big, dry_run=True)["detail"],
        )
        self.assertEqual(host, self.admin_api.plan(pinned(host=host))["assignments"][0]["host"])


class RefusalTest(GraphTest):
    def refused(self, api, chain, words, **fields):
        before = belongings(self.member)
        body = {"name": "refused", "template": chain, **fields}
        reply = api.send("POST", "/graphs", json=body)
        self.assertIn(reply.status_code, (400, 403, 409), reply.text)
        self.assertRegex(reply.json()["detail"], words)
        self.assertEqual([], self.api.listed(name="refused"))
        self.assert_nothing_left(before)

    def test_a_graph_counts_against_the_projects_quota(self):
        port, admin = self.port(), self.admin.conn
        admin.compute.put(
            f"/os-quota-sets/{self.project.id}",
            json={"quota_set": {"instances": 2}},
            raise_exc=True,
        )
        self.addCleanup(admin.compute.delete, f"/os-quota-sets/{self.project.id}")
        self.api.create(chain_file("fw", source_port=port, ingress="edge2"))
        chain = chain_file("a", "b", source_port=port, tcp_port=81, ingress="edge2")
        self.refused(self.api, chain, "(?i)quota")

        body = {"quota": {"port_chain": 1}}
        admin.network.put(f"/quotas/{self.project.id}", json=body, raise_exc=True)
        self.addCleanup(admin.network.delete, f"/quotas/{self.project.id}")
        chain = chain_file("a", source_port=port, tcp_port=81, ingress="edge2")
        self.refused(self.api, chain, "(?i)quota")

    def test_all_that_a_descriptor_names_is_checked_first(self):
        port = self.port()
        good = chain_file("fw", source_port=port, ingress="edge2")
        self.api.create(good)
        self.refused(self.api, good, "classifier")
        good = chain_file("fw", source_port=port, tcp_port=81, ingress="edge2")
        for change, words in [
            ({"image": "cirrus"}, "image.*cirrus"),
            ({"network": "net9"}, "network.*net9"),
            ({"vnfs": [{"name": "fw", "flavor": "m1.tinny"}]}, "flavor.*m1.tinny"),
            ({"vnfs": [{"name": "fw", "vnfd_id": "nothing"}]}, "nothing"),
            ({"ingress": "edge9"}, "site.*edge9"),
            ({"ingress": None}, "--ingress"),
            ({"symmetric": True}, "destination"),
            ({"classifiers": [{"protocol": "udp"}]}, "source"),
        ]:
            self.refused(self.api, good | change, words)

    def test_an_application_credential_gets_a_plan_and_a_clear_reason(self):
        api = GraphClient(self.member.with_application_credential())
        chain = chain_file("fw", source_port=self.port(), ingress="edge2")
        before = belongings(self.member)
        self.assertEqual("edge2", api.plan(chain)["assignments"][0]["site"])
        self.refused(api, chain, "trust.*application credential")
        api.delete(self.api.create(chain)["id"])
        self.assert_nothing_left(before)
