import fixtures
import testtools

from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs.errors import DeployFailed, describe
from sfc_qplacer.graphs.work import GraphLog
from sfc_qplacer.model.errors import BrokenPlacement, NoPlacement


class DescribeTest(testtools.TestCase):
    def test_only_admins_read_of_hosts(self):
        for error in (
            DeployFailed("fw did not start", "edge1-h1 is full"),
            BrokenPlacement("VCPU of edge1-h1 is overbooked"),
            CloudError("Nova", "edge1-h1 timed out", 500),
            CloudError("Nova", "can't connect to edge1-h1"),
            NoPlacement("nothing fits", lambda reveal: "try edge1-h1" if reveal else "no room"),
        ):
            self.assertIn("edge1-h1", describe(error, reveal_hosts=True))
            self.assertNotIn("edge1-h1", describe(error, reveal_hosts=False))

    def test_members_read_why_a_service_refused_their_own_request(self):
        self.assertIn("Quota exceeded", describe(CloudError("Nova", "Quota exceeded", 403), False))

    def test_nobody_reads_an_unforeseen_error(self):
        self.assertNotIn("secret", describe(KeyError("secret"), reveal_hosts=True))

    def test_a_refusal_is_told_though_it_cannot_be_explained(self):
        logged = self.useFixture(fixtures.FakeLogger())
        refusal = NoPlacement("no room", lambda _: 1 / 0)
        self.assertEqual("no room", describe(refusal, True, GraphLog("g", "req-1")))
        self.assertIn("[graph g req-1] A refusal could not be explained", logged.output)
