"""The real application on SQLite, called as keystonemiddleware would call it."""

import json
import logging
import uuid
from pathlib import Path
from unittest import mock

import fixtures
import testtools
import webob

from sfc_qplacer import conf as options
from sfc_qplacer.api import policy
from sfc_qplacer.api.app import Application
from sfc_qplacer.api.backend import Backend
from sfc_qplacer.graphs.errors import NotFound
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.service import Graphs

SAMPLES = Path(__file__).parents[3] / "examples/web-graph"
FIREWALL, MONITOR, WEB = (
    (SAMPLES / f"{name}.yaml").read_text()
    for name in ("firewall-vnfd", "monitor-vnfd", "web-vnffgd")
)
CHAIN = "{ingress: e1, image: cirros, network: net0, vnfs: [{name: fw, flavor: m1.tiny}]}"
GRAPH = str(uuid.UUID(int=1))

MEMBER = ("ours", "member", "reader")
READER = ("ours", "reader")
STRANGER = ("theirs", "member", "reader")
ADMIN = ("operators", "admin", "member", "reader")

# Nothing connects to it: only the options are read.
SERVICE_ACCOUNT = """
[sfc_qplacer_service_user]
auth_type = v3password
auth_url = http://keystone.invalid/v3
user_id = service
password = secret
"""


class ServedTest(testtools.TestCase):
    """`self.graphs` stands in for the engine, which needs a cloud. It has GRAPH, in `ours`."""

    def setUp(self):
        super().setUp()
        self.folder = Path(self.useFixture(fixtures.TempDir()).path)
        self.log = self.useFixture(fixtures.FakeLogger(level=logging.INFO))
        self.conf = self.configure(SERVICE_ACCOUNT)
        self.runtime = Runtime(self.conf)
        self.runtime.db.sync()
        self.graphs = mock.create_autospec(Graphs, instance=True)
        self.graphs.owner.side_effect = _owner
        self.graphs.list.return_value = []
        for method in ("create", "show", "heal", "replay"):
            getattr(self.graphs, method).return_value = {"id": GRAPH}
        self.useFixture(fixtures.MockPatch("sfc_qplacer.api.backend.Graphs", lambda _: self.graphs))
        self.tacker = self.useFixture(fixtures.MockPatch("sfc_qplacer.cloud.tacker.Tacker")).mock()
        self.tacker.find_vnfd_id.return_value = None
        self.app = Application(Backend(self.runtime), policy.enforcer(self.conf))

    def configure(self, text):
        file = self.folder / "tacker.conf"
        file.write_text(f"[database]\nconnection = sqlite://\n{text}")
        return options.load([str(file)])

    def send(self, method, path, body=None, who=MEMBER, environ=(), **fields):
        if body is not None:
            fields.setdefault("content_type", "application/json")
            fields["body"] = body if isinstance(body, bytes) else json.dumps(body).encode()
        request = webob.Request.blank(path, method=method, **fields)
        project, *roles = who
        request.environ |= {
            "SCRIPT_NAME": "/vnffg/v1",
            "keystone.token_auth": mock.sentinel.token,
            "HTTP_X_IDENTITY_STATUS": "Confirmed",
            "HTTP_X_USER_ID": "someone",
            "HTTP_X_PROJECT_ID": project,
            "HTTP_X_ROLES": ",".join(roles),
            **dict(environ),
        }
        return request.get_response(self.app)

    def expect(self, status, method, path, body=None, who=MEMBER, **fields):
        reply = self.send(method, path, body, who, **fields)
        self.assertEqual(status, reply.status_code, reply.body + self.log.output.encode())
        return reply.json if reply.body else None

    def register(self, name, template=MONITOR, kind="vnfd", who=MEMBER):
        body = {"name": name, "template": template}
        return self.expect(201, "POST", f"/{kind}s", body, who)[kind]


def _owner(graph_id):
    if graph_id != GRAPH:
        raise NotFound("the engine's own words")
    return "ours"
