"""Shared by the tests of graphs: an HTTP client, source ports, and what the services really hold.

Nothing here asks the graph API what is true: it asks Nova, Neutron, Tacker, Heat and Keystone.
"""

import time
from pathlib import Path

import fixtures
import yaml

from tests.functional import accounts, base

SAMPLES = Path(__file__).parents[2] / "examples/web-graph"
TIMEOUT = 300
SFC_COLLECTIONS = ("port_chains", "flow_classifiers", "port_pair_groups", "port_pairs")


class GraphClient:
    """The graph API as one account, without the seconds that `openstack` takes to start."""

    def __init__(self, account):
        self._tacker = account.tacker

    def send(self, method, path, **options):
        return self._tacker.request(f"/vnffg/v1{path}", method, raise_exc=False, **options)

    def expect(self, status, method, path, body=None, **options):
        reply = self.send(method, path, json=body, **options)
        if reply.status_code != status:
            raise AssertionError(
                f"{method} {path}: {reply.status_code}, not {status}: {reply.text}"
            )
        return reply.json() if reply.content else None

    def register(self, name, file, kind="vnfd"):
        body = {"name": name, "template": Path(file).read_text()}
        return self.expect(201, "POST", f"/{kind}s", body)[kind]

    def post(self, status, template, **fields):
        body = {"name": accounts.unique("graph"), "template": template, **fields}
        return self.expect(status, "POST", "/graphs", body)

    def plan(self, template, **fields):
        return self.post(200, template, dry_run=True, **fields)["plan"]

    def start(self, template, **fields):
        return self.post(202, template, **fields)["graph"]["id"]

    def create(self, template, **fields):
        """Return the graph once it is ACTIVE."""
        graph = self.settled(self.start(template, **fields))
        if graph["status"] != "ACTIVE":
            raise AssertionError(f"the graph ended {graph['status']}: {graph['reason']}")
        return graph

    def show(self, graph_id):
        return self.expect(200, "GET", f"/graphs/{graph_id}")["graph"]

    def listed(self, collection="graphs", **query):
        return self.expect(200, "GET", f"/{collection}", params={"limit": 1000, **query})[
            collection
        ]

    def settled(self, graph_id):
        """Return the graph once no work on it is pending; None once it is gone."""
        deadline = time.monotonic() + TIMEOUT
        while (reply := self.send("GET", f"/graphs/{graph_id}")).status_code != 404:
            reply.raise_for_status()
            graph = reply.json()["graph"]
            if not graph["status"].startswith("PENDING_"):
                return graph
            if time.monotonic() > deadline:
                raise AssertionError(f"the graph is stuck: {graph}")
            time.sleep(0.2)
        return None

    def delete(self, *graph_ids):
        for graph_id in graph_ids:
            self.send("DELETE", f"/graphs/{graph_id}").raise_for_status()
        for graph_id in graph_ids:
            if graph := self.settled(graph_id):
                raise AssertionError(f"the graph ended {graph['status']}: {graph['reason']}")

    def clear(self):
        """Delete the project's graphs, the newest first, and its descriptors."""
        for graph in sorted(self.listed(), key=lambda graph: graph["created_at"], reverse=True):
            self.delete(graph["id"])
        for collection in ("vnfds", "vnffgds"):
            for descriptor in self.listed(collection):
                self.expect(204, "DELETE", f"/{collection}/{descriptor['id']}")


class Port(fixtures.Fixture):
    """An unbound port for classifiers to name. It sets `id`."""

    def __init__(self, account, network="net0"):
        super().__init__()
        self._neutron, self._network = account.conn.network, network

    def _setUp(self):
        network = self._neutron.find_network(self._network, ignore_missing=False)
        self.id = self._neutron.create_port(network_id=network.id).id
        self.addCleanup(self._neutron.delete_port, self.id)


def chain_file(*vnfs, source_port=None, tcp_port=80, **keys):
    """Return a deployable chain. A VNF given by its name alone is the smallest."""
    match = {"logical_source_port": source_port, "protocol": "tcp", "destination_port": tcp_port}
    return {
        "image": "cirros",
        "network": "net0",
        "vnfs": [{"name": v, "flavor": "m1.tiny"} if isinstance(v, str) else v for v in vnfs],
        **({"classifiers": [match]} if source_port else {}),
        **keys,
    }


def sfc_objects(project_id, collection):
    found = accounts.admin().conn.network.get(f"/sfc/{collection}", raise_exc=True).json()
    return {item["id"]: item for item in found[collection] if item["project_id"] == project_id}


def steered_ports(project_id, port_chain_id):
    """Return, for each step of a port chain in order, the (ingress, egress) ports of its pairs."""
    neutron = accounts.admin().conn.network
    chain = sfc_objects(project_id, "port_chains")[port_chain_id]
    groups, pairs = (sfc_objects(project_id, name) for name in ("port_pair_groups", "port_pairs"))
    return [
        [
            (neutron.get_port(pairs[pair]["ingress"]), neutron.get_port(pairs[pair]["egress"]))
            for pair in groups[group]["port_pairs"]
        ]
        for group in chain["port_pair_groups"]
    ]


def steered_servers(project_id, port_chain_id):
    """Return, for each step of a port chain in order, the ids of its servers."""
    steps = steered_ports(project_id, port_chain_id)
    return [{port.device_id for pair in step for port in pair} for step in steps]


def belongings(account):
    """Return (kind, id) of all that graphs can create and that the account's project now has."""
    admin, project_id = accounts.admin(), account.project_id
    conn = admin.conn
    stacks = conn.orchestration.get("/stacks", raise_exc=True).json()["stacks"]
    found = {
        "server": [s.id for s in conn.compute.servers(all_projects=True, project_id=project_id)],
        "port": [port.id for port in conn.network.ports(project_id=project_id)],
        "trust": [trust.id for trust in conn.identity.trusts(trustor_user_id=account.user_id)],
        "stack": [stack["id"] for stack in stacks if stack.get("project") == project_id],
        "vnf_instance": _vnf_instances(admin, account),
        **{name: sfc_objects(project_id, name) for name in SFC_COLLECTIONS},
    }
    return {(kind, each) for kind, ids in found.items() for each in ids}


def _vnf_instances(admin, account):
    # Tacker doesn't record an instance's project, but a member can use only their own packages.
    packages = account.tacker.get("/vnfpkgm/v1/vnf_packages").json()
    return [
        instance["id"]
        for package in packages
        for instance in admin.tacker.get(
            "/vnflcm/v2/vnf_instances",
            params={"filter": f"(eq,vnfdId,{package['vnfdId']})"},
            headers={"Version": "2.0.0"},
        ).json()
    ]


class GraphTest(base.FunctionalTest):
    """It has a new `project`, its `member`, and that member's `api`."""

    with_vim = False

    def setUp(self):
        super().setUp()
        self.project = self.new_project(vim=self.with_vim)
        self.member = self.project.member
        self.api = GraphClient(self.member)
        self.admin_api = GraphClient(self.admin)

    def tearDown(self):
        # Before the cleanups: graphs hold on to the ports, packages and hosts that those remove.
        self.api.clear()
        super().tearDown()

    def port(self, network="net0", site=None, account=None):
        """Return the id of a new port; with a site, bound to a server there."""
        account = account or self.member
        port_id = self.useFixture(Port(account, network)).id
        if site:
            self.boot(account, networks=[{"port": port_id}], availability_zone=site)
        return port_id

    def write(self, name, data):
        path = self.scratch / name
        path.write_text(data if isinstance(data, str) else yaml.safe_dump(data))
        return path

    def host_names(self):
        return {host.name for host in self.admin.conn.compute.hypervisors()}

    def assert_deployed(self, graph_id, order):
        """Check a graph's one path against Nova and Neutron, and return its servers by VNF."""
        graph = self.admin_api.show(graph_id)
        self.assertEqual(("ACTIVE", "OK"), (graph["status"], graph["health"]), graph)
        servers = {}
        for planned in graph["assignments"]:
            server = self.admin.conn.compute.get_server(planned["server_id"])
            self.assertEqual(
                ("ACTIVE", self.project.id, planned["host"], planned["site"]),
                (
                    server.status,
                    server.project_id,
                    server.hypervisor_hostname,
                    server.availability_zone,
                ),
            )
            servers.setdefault(planned["vnf"], []).append(server)
        [port_chain_id] = graph["port_chain_ids"]
        self.assertEqual(
            [{server.id for server in servers[vnf]} for vnf in order],
            steered_servers(self.project.id, port_chain_id),
        )
        return servers

    def assert_nothing_left(self, before=frozenset()):
        """`before` is what `belongings` gave before the graphs were created."""
        self.assertEqual(before, belongings(self.member))
