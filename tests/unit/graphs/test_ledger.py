import time

from sfc_qplacer.graphs import ledger
from sfc_qplacer.model.usage import Traffic
from tests.unit.graphs import base


class LedgerTest(base.DatabaseTest):
    def setUp(self):
        super().setUp()
        self.connection = self.enterContext(self.db.transaction())

    def commit(self, owner, host="h1", version=None, lifetime=60, mbps=10):
        if version is None:
            version = ledger.read(self.connection).version
        hold = ledger.Hold(
            f"{owner}-{version}", owner, host, "p", {"VCPU": 1}, time.time() + lifetime
        )
        load = Traffic()
        load.nics[host] = load.links["a", "b"] = mbps
        return ledger.commit(self.connection, version, owner, [hold], load)

    def on_link(self, but_for=None):
        return ledger.read_traffic(self.connection, but_for).links["a", "b"]

    def test_of_two_plans_made_at_one_version_only_the_first_is_held(self):
        self.assertTrue(self.commit("first", version=0))
        self.assertFalse(self.commit("second", version=0))
        self.assertEqual(["first"], [hold.owner for hold in ledger.read(self.connection).holds])
        self.assertEqual(10, self.on_link())

    def test_hosts_that_got_a_hold_are_known_after_it_has_ended(self):
        self.commit("first", "h1")
        self.commit("second", "h2")
        ledger.release(self.connection, "second")
        self.assertEqual({"h2"}, ledger.read(self.connection, since=1).changed)

    def test_an_expired_hold_does_not_count(self):
        self.commit("graph", lifetime=-1)
        self.assertEqual([], ledger.read(self.connection).holds)

    def test_bandwidth_outlives_the_holds_until_it_is_released(self):
        self.commit("graph")
        ledger.settle(self.connection, "graph", built=True)
        self.assertEqual([], ledger.read(self.connection).holds)
        self.assertEqual((10, 0), (self.on_link(), self.on_link(but_for="graph")))
        ledger.release(self.connection, "graph")
        self.assertEqual(0, self.on_link())

    def test_a_heal_keeps_the_bandwidth_of_whichever_placement_runs(self):
        self.commit("graph", mbps=10)
        ledger.settle(self.connection, "graph", built=True)
        for built, kept in ((False, 10), (True, 3)):
            self.commit("graph", mbps=3)
            ledger.settle(self.connection, "graph", built)
            self.assertEqual(kept, self.on_link())

    def test_a_server_that_is_known_to_be_one_holds_claims_no_other(self):
        for owner in ("mistaken", "waiting", "own"):
            self.commit(owner)
        mistaken, waiting, own = (hold.id for hold in ledger.read(self.connection).holds)
        for hold_id in (mistaken, waiting):
            ledger.update(self.connection, hold_id, earlier=[])
        ledger.note_claim(self.connection, mistaken, "server")

        ledger.identify(self.connection, {own: ("h1", "server")})
        ledger.end(self.connection, [own])
        ledger.note_claim(self.connection, waiting, "server")  # by a plan that was under way

        left = [(h.server_id, h.claimed, h.earlier) for h in ledger.read(self.connection).holds]
        self.assertEqual([(None, False, ["server"])] * 2, left)
