"""Reading the live inventory: who may, what it costs, and what happens when a read fails."""

import collections
import math
from unittest import mock

from sfc_qplacer.cloud import flavors, placement
from sfc_qplacer.cloud.client import Cloud
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.inventory import read_snapshot
from sfc_qplacer.descriptors.inventory_file import dump_inventory
from sfc_qplacer.descriptors.topology_file import Topology
from sfc_qplacer.model.chain import Chain, Vnf
from sfc_qplacer.placing import place
from tests.functional import base
from tests.functional.providers import Providers

_send = Cloud.send


class InventoryTest(base.FunctionalTest):
    def read(self, cloud=None, **options):
        return read_snapshot(cloud or self.admin.cloud, Topology(), **options)

    def through(self, send):
        """Route every call through `send(cloud, service, method, path, **options)`."""
        return mock.patch.object(Cloud, "send", send)

    def test_sites_racks_and_capacity(self):
        self.assertIsNotNone(self.lab)
        snapshot = self.read()
        kinds = {site.name: site.kind for site in snapshot.inventory.sites.values()}
        self.assertEqual({"dc": "core", "edge1": "edge", "edge2": "edge", "edge3": "edge"}, kinds)
        host = snapshot.inventory.hosts["edge1-h1"]
        self.assertEqual(("edge1", "r1"), (host.site, host.rack))
        capacity = {"VCPU": 6, "MEMORY_MB": 8192, "DISK_GB": 500}
        self.assertEqual(capacity, snapshot.nodes["edge1-h1"].capacity)

    def test_consumers(self):
        node = next(iter(self.read().nodes.values()))
        consumer = self.useFixture(Providers(self.admin)).use(node.uuid, VCPU=1)
        self.assertEqual({"VCPU": 1}, placement.consumers(self.admin.cloud, node.uuid)[consumer])

    def test_calls_grow_with_the_chains_flavors_and_not_with_the_hosts(self):
        self.assertIsNotNone(self.lab)
        paths = []

        def counting(cloud, service, method, path, **options):
            paths.append(path)
            return _send(cloud, service, method, path, **options)

        sizes = [{"VCPU": 1}, {"VCPU": 1, "MEMORY_MB": 500}, {"VCPU": 2}]
        chain = Chain("c", None, tuple(Vnf(f"vnf{n}", size) for n, size in enumerate(sizes)))
        with self.through(counting):
            self.read(chain=chain)
        once = ("/os-hypervisors/detail", "/os-services", "/os-aggregates", "/flavors/detail")
        expected = {**dict.fromkeys(once, 1), "/allocation_candidates": 3}
        self.assertEqual(expected, collections.Counter(paths))

    def test_short_pages_give_the_same_inventory(self):
        def paging(cloud, service, method, path, **options):
            if path.endswith("/detail"):
                options["params"] = {**dict(options["params"]), "limit": 3}
            return _send(cloud, service, method, path, **options)

        whole = dump_inventory(self.read().inventory)
        with self.through(paging):
            self.assertEqual(whole, dump_inventory(self.read().inventory))

    def test_an_answer_that_placement_cut_short_is_an_error(self):
        def limiting(cloud, service, method, path, **options):
            if path == "/allocation_candidates":  # as [placement] max_allocation_candidates does
                options["params"] = {**options["params"], "limit": 1}
            return _send(cloud, service, method, path, **options)

        with self.through(limiting):
            error = self.assertRaises(CloudError, self.read)
        self.assertIn("max_allocation_candidates", str(error))

    def test_hosts_with_many_candidates_do_not_crowd_others_out_of_an_answer(self):
        self.assertIsNotNone(self.lab)
        providers, nodes = self.useFixture(Providers(self.admin)), self.read().nodes
        hosts = sorted(nodes)[:2]
        # Any two of a host's GPUs make a candidate, so either host alone uses up the limit.
        for host in hosts * (math.isqrt(len(nodes)) + 2):
            providers.new_provider(nodes[host].uuid, VGPU=1)
        specs = {"resources1:VGPU": "1", "resources2:VGPU": "1", "group_policy": "none"}
        name = self.new_flavor(extra_specs=specs).name

        def limiting(cloud, service, method, path, **options):
            if "VGPU" in str(options.get("params")):
                options["params"] = {**options["params"], "limit": len(nodes)}
            return _send(cloud, service, method, path, **options)

        with self.through(limiting):
            inventory = self.read(chain=Chain("c", None, (Vnf("x", flavor=name),))).inventory
        for host in hosts:
            pinned = Chain("c", None, (Vnf("x", flavor=name, host=host),))
            self.assertEqual([host], place(pinned, inventory).hosts)

    def test_a_bare_size_passes_over_a_flavor_that_no_host_would_take(self):
        self.assertIsNotNone(self.lab)
        providers, nodes = self.useFixture(Providers(self.admin)), self.read().nodes
        self.new_flavor(vcpus=5, ram=513)
        second = self.new_flavor(vcpus=5, ram=1024)
        for node in nodes.values():
            memory = {"total": node.capacity["MEMORY_MB"], "step_size": 256}
            providers.set_inventory(node.uuid, MEMORY_MB=memory)
        image = dict(self.admin.conn.image.find_image("cirros"))
        chain = Chain("c", None, (Vnf("x", {"VCPU": 5}),))
        snapshot = self.read(chain=chain, images={"x": image})
        self.assertEqual(second.name, snapshot.with_images(chain).vnfs[0].flavor)

    def test_any_failed_call_is_an_error(self):
        for marker in ("hypervisors", "services", "aggregates", "flavors", "MEMORY_MB:1'", "VCPU"):

            def failing(cloud, service, method, path, marker=marker, **options):
                if marker in f"{path} {options}":
                    raise CloudError(service.name, marker, 403)
                return _send(cloud, service, method, path, **options)

            with self.through(failing):
                self.assertEqual(marker, self.assertRaises(CloudError, self.read).cause)

    def test_who_sees_a_private_flavor(self):
        project, other = self.new_project(), self.new_project()
        private = self.new_flavor(is_public=False)
        self.admin.conn.compute.flavor_add_tenant_access(private, project.id)

        def seen(cloud, project_id):
            return private.name in {f["name"] for f in flavors.read_records(cloud, project_id)}

        self.assertTrue(seen(project.member.cloud, project.id))
        self.assertTrue(seen(self.admin.cloud, project.id))
        self.assertFalse(seen(self.admin.cloud, other.id))
        self.assertFalse(seen(project.member.cloud, other.id))

    def test_the_service_role_is_enough(self):
        project = self.new_project()
        service = self.new_project().add_account("service").cloud
        self.assertEqual(
            dump_inventory(self.read(project_id=project.id).inventory),
            dump_inventory(self.read(service, project_id=project.id).inventory),
        )

    def test_a_member_is_told_which_policy_refuses(self):
        result = self.new_project().member.sfc_qplacer("inventory", status=1)
        self.assertIn("os_compute_api:os-hypervisors:list-detail", result.stderr)
        self.assertEqual("", result.stdout)
