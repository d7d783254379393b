"""Many requests at once, on two API workers."""

import collections
import time

import sqlalchemy as sa

from sfc_qplacer.graphs import tables
from tests.functional import packages, resilience, vnflcm
from tests.functional.resilience import FULL, Subject, at_once, campaign_only

TOPOLOGY = """\
latency: {rack: 1, site: 3}
links:
  - {from: edge1, to: dc, latency: 9}
  - {from: edge2, to: dc, latency: 9}
  - {from: edge3, to: dc, latency: 9, bandwidth_mbps: 6500}
"""


def vnf(name, flavor, **keys):
    return {"name": name, "flavor": flavor, **keys}


class RaceTest(resilience.ResilienceTest):
    def hosts_at(self, site):
        return [host for host in self.host_names() if host.startswith(f"{site}-")]

    def apart(self, flavor, ingress, **keys):
        vnfs = (vnf(name, flavor, **keys) for name in ("fw", "ids"))
        return Subject(self, self.chain(*vnfs, ingress=ingress, anti_affinity=[["fw", "ids"]]))

    def race(self, subjects, ordinary):
        """Create all at once, beside a server in each given zone; return each one's outcome."""
        compute = self.admin.conn.compute
        fields = {
            "flavorRef": compute.find_flavor("vnf.2c2g").id,
            "imageRef": self.admin.conn.image.find_image("cirros").id,
            "networks": "none",
        }

        def boot_beside():
            for zone in ordinary:
                body = {"server": fields | {"name": "ordinary", "availability_zone": zone}}
                reply = compute.post("/servers", json=body, microversion="2.74", raise_exc=True)
                self.addCleanup(self.delete_server, reply.json()["server"]["id"])
                time.sleep(1)

        *replies, _ = at_once(lambda work: work(), [*(s.create for s in subjects), boot_beside])
        graphs, outcomes = self.audit(), []
        for subject, reply in zip(subjects, replies, strict=True):
            if reply.ok:
                hosts = [row["host"] for row in graphs[subject.name]["assignments"]]
                self.assertEqual(len(hosts), len(set(hosts)))
                outcomes.append(graphs[subject.name]["status"])
                self.assertEqual(outcomes[-1] == "ERROR", bool(graphs[subject.name]["reason"]))
            else:
                outcomes.append(reply.json()["code"])
                self.assertEqual("no_placement", outcomes[-1], reply.text)
        return outcomes

    def placed_again(self, subjects):
        graphs = tables.graphs.c
        names = graphs.name.in_([subject.name for subject in subjects])
        return len(self.rows(sa.select(graphs.id).where(names, graphs.attempt > 1)))

    def test_with_ample_room_none_is_refused(self):
        count, edges = 50 if FULL else 4, ["edge1", "edge2", "edge3"]
        subjects = [self.apart("vnf.2c2g", edges[n % 3]) for n in range(count)]
        start = time.monotonic()
        self.assertEqual(["ACTIVE"] * count, self.race(subjects, edges * (5 if FULL else 1)))
        self.report(
            f"ample room: {count} ACTIVE in {time.monotonic() - start:.0f} s; "
            f"{self.placed_again(subjects)} placed again after an ordinary server took their room"
        )

    @campaign_only
    def test_with_more_demand_than_room_exactly_what_fits_is_taken(self):
        path = self.write("topology.yaml", TOPOLOGY)
        self.lab.configure_tacker(f"[sfc_qplacer]\ntopology_file = {path}\n")
        room = len(self.hosts_at("edge1"))
        for_hosts = [
            Subject(self, self.chain(vnf("fw", "vnf.4c6g", site="edge1"))) for _ in range(20)
        ]
        link = {"ingress": "edge3", "bandwidth_mbps": 1000}
        for_link = [
            Subject(self, self.chain(vnf("fw", "m1.tiny", site="dc"), **link)) for _ in range(15)
        ]
        contested = [self.apart("vnf.3c4g", "edge2", site="edge2") for _ in range(15)]
        outcomes = self.race(for_hosts + for_link + contested, ["edge2"] * 6)
        self.assertEqual(
            (room, 6), (outcomes[:20].count("ACTIVE"), outcomes[20:35].count("ACTIVE"))
        )
        # Had two plans counted on the same room, Nova would have turned one of them away.
        self.assertEqual(0, self.placed_again(for_hosts + for_link))
        self.assertNotIn("ERROR", outcomes[:35])
        self.report(f"more demand than room: {dict(collections.Counter(outcomes))}")

    def test_delete_during_create(self):
        self.lab.boot_time(1)
        vnfs = ["fw", {"name": "fw", "vnfd_id": self.package()}] if FULL else ["fw"]
        phases = ["placed", "starting", "waiting", "chaining"] if FULL else ["placed", "waiting"]

        def interrupt(case):
            subject, phase = Subject(self, self.chain(case[0])), case[1]
            subject.create().raise_for_status()
            graph = sa.select(tables.graphs.c.progress).filter_by(id=subject.id)
            order = ["placed", "starting", "waiting", "chaining", ""]
            while order.index(self.rows(graph)[0][0].partition(" ")[0]) < order.index(phase):
                time.sleep(0.05)
            subject.delete().raise_for_status()

        at_once(interrupt, [(each, phase) for each in vnfs for phase in phases])
        self.assertEqual({}, self.audit())

    @campaign_only
    def test_a_repeated_lifecycle_request_leaves_the_first_its_hold(self):
        self.project.add_vim()
        instance = self.useFixture(vnflcm.Instance(self.member, packages.Spec()))
        self.lab.boot_time(3)
        body = instance.request(sfc_qplacer={"ingress": "edge1"})

        def post(number):
            time.sleep(number / 20)  # so that some come at each stage of the first
            return instance.post("instantiate", body).status_code

        self.assertEqual([202] + [409] * 19, sorted(at_once(post, range(20))))
        held = self.rows(sa.select(tables.holds.c.host).filter_by(owner=instance.id))
        self.assertEqual(list(instance.planned().values()), [host for (host,) in held])

    def assert_counted_once(self, first):
        """While Nova boots what it has claimed, exactly the rest of the host is free."""
        site, [host] = self.new_site(1)
        self.lab.boot_time(30)
        graph_id = self.api.start(self.chain(first | {"site": site}))

        def fits(flavor):
            body = {"name": "plan", "template": self.chain(vnf("x", flavor.name, site=site))}
            return self.api.send("POST", "/graphs", json=body | {"dry_run": True}).ok

        five, six = self.new_flavor(vcpus=5), self.new_flavor(vcpus=6)
        self.assertEqual((True, False), (fits(five), fits(six)))
        compute = self.admin.conn.compute
        self.wait_until(
            lambda: list(compute.servers(all_projects=True, compute_host=host)), "a claim"
        )
        self.assertEqual((True, False), (fits(five), fits(six)))
        self.assertEqual(1, len(self.rows(sa.select(tables.holds).filter_by(owner=graph_id))))

    @campaign_only
    def test_a_hold_is_not_counted_on_top_of_novas_claim(self):
        self.assert_counted_once(vnf("fw", "m1.tiny"))

    @campaign_only
    def test_nor_is_a_packages_hold(self):
        self.assert_counted_once({"name": "fw", "vnfd_id": self.package()})

    @campaign_only
    def test_the_limit_on_graphs_in_progress_and_a_name_hold_across_workers(self):
        self.lab.configure_tacker("[sfc_qplacer]\nmax_graphs_in_progress = 3\n")
        self.lab.boot_time(30)
        twins = [Subject(self, self.chain("fw")) for _ in range(4)]
        replies = at_once(lambda subject: subject.create(name="twin"), twins)
        self.assertEqual([202, 409, 409, 409], sorted(reply.status_code for reply in replies))
        replies = at_once(Subject.create, [Subject(self, self.chain("fw")) for _ in range(6)])
        self.assertEqual([202] * 2 + [429] * 4, sorted(reply.status_code for reply in replies))
