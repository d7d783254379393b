import math
import statistics
from dataclasses import replace

import testtools

from sfc_qplacer import Chain, InvalidInput, Inventory, place
from sfc_qplacer.experiments.growth import with_another_host
from sfc_qplacer.experiments.mix import mix_of, sample_mix
from sfc_qplacer.experiments.stream import AS_IT_IS, Case, Stream, serve
from sfc_qplacer.model.chain import Vnf
from sfc_qplacer.model.resolve import resolve
from sfc_qplacer.model.topology import MEMORY_MB, VCPU, Flavor, HopLatency, Host, Link, Site

ONE_VCPU = Chain("one", "a", (Vnf("fw", {VCPU: 1}),))


def site(name, *vcpus, kind="edge"):
    hosts = (Host(f"{name}{k}", name, {VCPU: free}, "r1") for k, free in enumerate(vcpus))
    return Site(name, kind, tuple(hosts))


def offering(cloud, *flavors):
    return Inventory(tuple(cloud.sites.values()), flavors=flavors)


def erlang_b(servers, offered):
    """The share of arrivals that so many servers refuse, by queueing theory."""
    terms = [offered**k / math.factorial(k) for k in range(servers + 1)]
    return terms[-1] / sum(terms)


def outcomes(cloud, chain, load_percent, count=3000):
    stream = Stream({AS_IT_IS: cloud}, mix_of([chain], [1], cloud, []), count, 0, 1)
    return serve(stream, Case(AS_IT_IS, "greedy", load_percent))


def refused(run):
    return statistics.fmean(math.isnan(outcome.latency) for outcome in run)


class ServeTest(testtools.TestCase):
    def test_agrees_with_erlangs_formula(self):
        run = outcomes(Inventory((site("a", 2, 2),)), ONE_VCPU, 150)

        self.assertEqual(3000, len(run))
        self.assertAlmostEqual(erlang_b(4, 6), refused(run), delta=0.03)
        use = statistics.fmean(outcome.edge_use for outcome in run)
        self.assertAlmostEqual(1.5 * (1 - erlang_b(4, 6)), use, delta=0.03)

    def test_bandwidth_is_held_and_given_back(self):
        cloud = Inventory((site("a"), site("b", 100)), HopLatency(), (Link(("a", "b"), 5, 200),))

        run = outcomes(cloud, replace(ONE_VCPU, bandwidth_mbps=100), 2, count=1000)

        self.assertAlmostEqual(erlang_b(2, 2), refused(run), delta=0.05)

    def test_the_budget_keeps_chains_from_the_datacenter(self):
        cloud = Inventory((site("a", 1), site("dc", 99, kind="core")))

        self.assertEqual(0, refused(outcomes(cloud, ONE_VCPU, 100, count=200)))
        tight = outcomes(cloud, replace(ONE_VCPU, max_latency=8), 100, count=1000)
        self.assertAlmostEqual(erlang_b(1, 1), refused(tight), delta=0.05)

    def test_an_added_host_serves_a_flavor_that_lists_its_hosts(self):
        two = Flavor("two", {VCPU: 2}, hosts=frozenset({"a0"}))
        cloud = offering(Inventory((site("a", 4),)), two)
        mix = mix_of([replace(ONE_VCPU, vnfs=(Vnf("fw", flavor="two"),))], [1], cloud, [])
        clouds = {AS_IT_IS: cloud, "grown": with_another_host(cloud, "a", {})[0]}
        stream = Stream(clouds, mix, 1000, 0, 1)

        for name, servers in ((AS_IT_IS, 2), ("grown", 4)):
            run = serve(stream, Case(name, "greedy", 150))
            self.assertAlmostEqual(erlang_b(servers, 3), refused(run), delta=0.06)


class MixTest(testtools.TestCase):
    CLOUD = Inventory((site("a", 4), site("b", 4), site("dc", 9, kind="core")))

    def test_ingress_takes_a_returning_egress_with_it(self):
        chains = [replace(ONE_VCPU, egress="a"), replace(ONE_VCPU, egress="dc"), ONE_VCPU]

        mix = mix_of(chains, [1, 1, 1], self.CLOUD, ["b"])

        ends = [(chain.ingress, chain.egress) for chain in mix.chains]
        self.assertEqual([("b", "b"), ("b", "dc"), ("b", None)], ends)

    def test_size_is_that_of_the_flavor_by_weight(self):
        cloud = offering(self.CLOUD, Flavor("two", {VCPU: 2}))
        triple = replace(ONE_VCPU, vnfs=(Vnf("fw", flavor="two", replicas=3),))

        self.assertEqual(3, mix_of([ONE_VCPU, triple], [3, 1], cloud, []).mean_vcpus(cloud))

    def test_sample_has_three_budgets_at_each_edge_site(self):
        kinds = {(c.ingress, c.max_latency) for c in sample_mix(self.CLOUD, [], 0).chains}

        self.assertEqual({(at, budget) for at in "ab" for budget in (6, 20, 24)}, kinds)


class GrowthTest(testtools.TestCase):
    CLOUD = Inventory((site("a", 0), site("b", 2, 6), site("dc", 34, kind="core")))

    def test_a_full_site_gets_the_roomiest_host_of_its_kind(self):
        grown, host = with_another_host(self.CLOUD, "a", {})

        self.assertEqual(Host("a-new1", "a", {VCPU: 6}, "r1"), host)
        self.assertEqual([host.name], place(ONE_VCPU, grown).hosts)

    def test_a_size_starts_no_new_limit(self):
        _, host = with_another_host(self.CLOUD, "a", {VCPU: 16, MEMORY_MB: 1})

        self.assertEqual({VCPU: 16}, host.free)

    def test_flavors_may_use_it_as_they_may_its_twin(self):
        flavors = (Flavor(name, {VCPU: 1}, hosts=frozenset({name})) for name in ("b1", "dc0"))

        grown, host = with_another_host(offering(self.CLOUD, *flavors), "a", {})

        self.assertEqual([{"b1", host.name}, {"dc0"}], [flavor.hosts for flavor in grown.flavors])

    def test_unknown_site(self):
        error = self.assertRaises(InvalidInput, with_another_host, self.CLOUD, "dcc", {})

        self.assertIn("did you mean 'dc'?", str(error))


class SampleSizesTest(testtools.TestCase):
    def test_the_sample_keeps_to_the_flavors_of_the_cloud(self):
        small = Flavor("small", {VCPU: 2, MEMORY_MB: 4096})
        cloud = Inventory((site("a", 8),), flavors=(small,))
        chains = [resolve(chain, cloud) for chain in sample_mix(cloud, [], 0).chains]
        self.assertEqual({"small"}, {vnf.flavor for chain in chains for vnf in chain.vnfs})
