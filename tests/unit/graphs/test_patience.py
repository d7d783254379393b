from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs.patience import Patience
from tests.unit.graphs import base


class PatienceTest(base.DatabaseTest):
    def retries(self, patience, status):
        error = CloudError("Neutron", "no", status)
        return len(list(iter(lambda: patience.pause_after(error), None)))

    def test_an_outage_and_a_conflict_each_get_their_own_retries(self):
        patience = Patience(self.lease(self.add_graph(draft={})))
        self.assertEqual([8, 5, 0], [self.retries(patience, status) for status in (503, 409, 400)])
