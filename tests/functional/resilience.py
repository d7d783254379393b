"""The base of the tests that break things. `tools/campaign` runs them at full size."""

import collections
import functools
import itertools
import os
import time
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from sfc_qplacer import conf
from sfc_qplacer.graphs import tables
from sfc_qplacer.graphs.db import Database
from tests.functional import accounts, fault_proxy, graph_fixtures, lab, packages

FULL = os.environ.get("SFC_QPLACER_CAMPAIGN") == "full"
campaign_only = unittest.skipUnless(FULL, "only tools/campaign runs it")
PATIENCE = 900 if FULL else 300
LEASE_TIME = 10 if FULL else 4


def at_once(work, items):
    items = list(items)
    with ThreadPoolExecutor(len(items) or 1) as pool:
        return list(pool.map(work, items))


class Subject:
    """One graph, whose requests all have one id."""

    def __init__(self, test, chain):
        self._test, self.chain = test, chain
        self.name = accounts.unique("graph")
        self.request_id = f"req-{uuid.uuid4()}"

    @functools.cached_property
    def id(self):
        [graph] = self._test.api.listed(name=self.name)
        return graph["id"]

    def create(self, **fields):
        body = {"name": self.name, "template": self.chain, **fields}
        return self._send(self._test.api, "POST", "/graphs", body)

    def heal(self):
        """Move it off the host of its first VNF."""
        [host] = self._test.rows(
            sa.select(tables.members.c.host).filter_by(graph_id=self.id, vnf=0)
        )
        body = {"avoid_hosts": list(host)}
        return self._send(self._test.admin_api, "POST", f"/graphs/{self.id}/heal", body)

    def delete(self):
        return self._send(self._test.api, "DELETE", f"/graphs/{self.id}", None)

    def _send(self, api, method, path, body):
        return api.send(method, path, json=body, global_request_id=self.request_id)


class ResilienceTest(graph_fixtures.GraphTest):
    #: The parts that break hosts each have a site, so that they can be run side by side.
    ingress = "edge1"

    def setUp(self):
        super().setUp()
        self._held = self._ledger()
        self._tcp_ports = itertools.count(1000)
        self._source = self.port()
        self._others = graph_fixtures.belongings(self.member)

    def tearDown(self):
        # All at once, which is quicker than the base class's one after another.
        for graph in self.api.listed():
            self.api.send("DELETE", f"/graphs/{graph['id']}")
        self.at_rest()
        super().tearDown()

    @functools.cached_property
    def db(self):
        db = Database(conf.load([str(self.lab.folder / "etc/tacker/tacker.conf")]))
        self.addCleanup(db.engine.dispose)
        return db

    def rows(self, query):
        with self.db.transaction() as connection:
            return connection.execute(query).all()

    def chain(self, *vnfs, **keys):
        """Return a chain file whose classifier overlaps no other of this test's."""
        keys = {"ingress": self.ingress, "source_port": self._source} | keys
        return graph_fixtures.chain_file(*vnfs, tcp_port=next(self._tcp_ports), **keys)

    def package(self, **spec):
        """On-board a package, and return its descriptor's id."""
        if not hasattr(self.project, "vim_id"):
            self.project.add_vim()
        return self.useFixture(packages.Onboarded(self.member, packages.Spec(**spec))).vnfd_id

    def new_site(self, count, **options):
        """Return a site of this test's own, and its hosts."""
        site = accounts.unique("site")
        return site, [self.lab.add_host(site=site, **options) for _ in range(count)]

    def at_rest(self):
        """Return the project's graphs by name, once none has work pending."""
        deadline = time.monotonic() + PATIENCE
        while True:
            graphs = {graph["name"]: graph for graph in self.api.listed()}
            pending = [g for g in graphs.values() if g["status"].startswith("PENDING_")]
            if not pending:
                return graphs
            self.assertLess(time.monotonic(), deadline, f"stuck: {pending}")
            time.sleep(1 if FULL else 0.3)

    def audit(self, besides=()):
        """Check that the project has just what its ACTIVE graphs need, chained in order.

        `besides` are the ids of servers and ports that the test made. Returns the graphs, as an
        admin sees them, by name.
        """
        listed = self.at_rest().values()
        self.assertEqual([], [g for g in listed if g["status"] not in ("ACTIVE", "ERROR")])
        with ThreadPoolExecutor(25) as pool:
            graphs = list(pool.map(self.admin_api.show, [graph["id"] for graph in listed]))
        active = [graph for graph in graphs if graph["status"] == "ACTIVE"]
        self.assertEqual([], [g for g in active if g["health"] != "OK"])
        rows = [row for graph in active for row in graph["assignments"]]
        own = [row for row in rows if not row["mapped"]]
        instances = {row["vnf_instance_id"] for row in own} - {None}
        needed = collections.Counter(
            server=len(own),
            port=len(own),
            port_pairs=len({row["server_id"] for row in rows}),
            port_pair_groups=len({r["server_id"] for r in rows if r["replica"] == 0}),
            flow_classifiers=len(active),
            port_chains=len(active),
            trust=len(active),
            vnf_instance=len(instances),
            stack=len(instances),
        )
        found = graph_fixtures.belongings(self.member) - self._others
        self.assertEqual(needed, collections.Counter(k for k, id_ in found if id_ not in besides))
        self._assert_chained(active)
        holds, traffic = (now - then for now, then in zip(self._ledger(), self._held, strict=True))
        self.assertEqual(set(), holds | traffic - {graph["id"] for graph in active})
        return {graph["name"]: graph for graph in graphs}

    def report(self, text):
        """Print a figure of the campaign."""
        if FULL:
            print(f"\n  FIGURE {text}", flush=True)

    def _assert_chained(self, graphs):
        conn, project_id = self.admin.conn, self.project.id
        chains, _, groups, pairs = (
            graph_fixtures.sfc_objects(project_id, name) for name in graph_fixtures.SFC_COLLECTIONS
        )
        devices = {port.id: port.device_id for port in conn.network.ports(project_id=project_id)}
        servers = conn.compute.servers(all_projects=True, project_id=project_id)
        hosts = {s.id: s.hypervisor_hostname for s in servers if s.status == "ACTIVE"}
        for graph in graphs:
            replicas = {}
            for row in graph["assignments"]:
                self.assertEqual(row["host"], hosts.get(row["server_id"]), graph)
                replicas.setdefault(row["vnf"], set()).add(row["server_id"])
            [chain_id] = graph["port_chain_ids"]
            steered = [
                {devices[pairs[pair]["ingress"]] for pair in groups[group]["port_pairs"]}
                for group in chains[chain_id]["port_pair_groups"]
            ]
            self.assertEqual(list(replicas.values()), steered, graph)

    def _ledger(self):
        """Return who holds capacity, and who holds bandwidth, other projects' graphs aside."""
        others = sa.select(tables.graphs.c.id).where(tables.graphs.c.project_id != self.project.id)
        queries = (
            sa.select(table.c.owner).where(table.c.owner != "", table.c.owner.not_in(others))
            for table in (tables.holds, tables.traffic)
        )
        return [{owner for (owner,) in self.rows(query)} for query in queries]


class ProxiedTest(ResilienceTest):
    """The engine's calls go through `proxy`. Tacker is restarted once for the whole class."""

    timeout = PATIENCE
    settle_time = 1

    @classmethod
    def setUpClass(cls):
        if not {"OS_AUTH_URL", "OS_CLOUD"} & os.environ.keys() or lab.folder() is None:
            raise unittest.SkipTest("needs control of the lab")
        control = cls.enterClassContext(lab.Lab(lab.folder()))
        cls.proxy = control.useFixture(fault_proxy.Proxy())
        control.configure_tacker(
            f"{cls.proxy.settings}timeout = {cls.timeout}\n[sfc_qplacer]\n"
            f"lease_time = {LEASE_TIME}\nsettle_time = {cls.settle_time}\n"
        )
        accounts.admin().conn.session.invalidate()  # a new token brings the new catalog

    def trace(self, subject, action):
        """Do something to a graph undisturbed, and return its steps."""
        steps = fault_proxy.Steps()

        def note(call):
            steps.of(call)
            if call.service == "tacker" and call.is_write:
                # Its lock outlasts an operation, and a retry would be a step that other runs lack.
                time.sleep(2)
            call.relay()

        self.proxy.rules[subject.request_id] = note
        reply = action()
        self.assertTrue(reply.ok, reply.text)
        self.at_rest()
        return steps.seen
