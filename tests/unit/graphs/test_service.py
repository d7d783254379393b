"""Requests that cross while Keystone is being asked for a trust."""

import fixtures

from sfc_qplacer.graphs import service, store
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.errors import Forbidden
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.store import Status
from tests.unit.graphs import base


def caller(request_id):
    return Caller("member", "project", ("member",), auth=None, request_id=request_id)


class RefusedTrustTest(base.DatabaseTest):
    """The graph's user has left, and the member who heals it can't give a trust."""

    def setUp(self):
        super().setUp()
        self.graph_id = self.add_graph(status=Status.ACTIVE, lease_until=None)
        runtime = Runtime(self.conf)
        runtime.db, runtime.cloud_of = self.db, lambda caller: None
        self.graphs = service.Graphs(runtime)
        self.patched(self.graphs, "show")
        self.patched(service, "Healer").return_value.plan = self.plan
        self.grant = self.patched(service.trusts.Trusts, "grant")
        self.drive = self.patched(service.Workers, "drive")

    def patched(self, owner, name):
        return self.useFixture(fixtures.MockPatchObject(owner, name)).mock

    def plan(self, admit):
        with self.db.transaction() as connection:
            store.update(connection, self.graph_id, status=Status.PENDING_HEAL, **admit(connection))
        return {"replace": ["fw"]}

    def status_after_heal(self, meanwhile):
        def refuse(caller):
            meanwhile()
            raise Forbidden("no trust")

        self.grant.side_effect = refuse
        self.assertRaises(Forbidden, self.graphs.heal, caller("req-1"), self.graph_id)
        with self.db.transaction() as connection:
            return store.get(connection, self.graph_id).status

    def assert_delete_goes_on(self, request_id):
        status = self.status_after_heal(
            lambda: self.graphs.delete(caller(request_id), self.graph_id)
        )
        self.assertEqual(Status.PENDING_DELETE, status)
        self.drive.assert_called_once()

    def test_the_heal_is_taken_back(self):
        self.assertEqual(Status.ACTIVE, self.status_after_heal(lambda: None))
        self.drive.assert_not_called()

    def test_a_delete_that_came_meanwhile_goes_on(self):
        self.assert_delete_goes_on("req-2")

    def test_also_if_it_has_the_heals_request_id(self):
        self.assert_delete_goes_on("req-1")
