import io
import json
import re
from pathlib import Path

import fixtures

from sfc_qplacer.api import app, problems, routes
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.descriptors.limits import BODY
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.model.errors import InvalidInput, NoPlacement
from tests.unit.api.served import ADMIN, CHAIN, GRAPH, MEMBER, MONITOR, SERVICE_ACCOUNT, ServedTest

REFERENCE = Path(__file__).parents[3] / "docs/api.md"


class ProblemTest(ServedTest):
    def test_a_problem_has_a_code_and_the_request_id(self):
        reply = self.send("PUT", "/graphs", environ={"openstack.request_id": "req-1"})
        self.assertEqual("application/problem+json", reply.content_type)
        self.assertEqual((405, "method_not_allowed"), (reply.json["status"], reply.json["code"]))
        self.assertEqual("GET, POST, DELETE", reply.headers["Allow"])
        self.assertEqual("req-1", reply.headers["X-OpenStack-Request-ID"])

    def test_the_request_id_is_passed_on(self):
        reply = self.send("GET", "/graphs")
        [caller] = self.graphs.list.call_args.args
        self.assertEqual(reply.headers["X-OpenStack-Request-ID"], caller.request_id)

    def test_only_admins_read_of_hosts(self):
        refusal = NoPlacement("no room", lambda reveal: "no room on h7" if reveal else "no room")
        for error, status in ((refusal, 409), (CloudError("Nova", "h7 is down", 500), 502)):
            self.graphs.create.side_effect = error
            for who in (MEMBER, ADMIN):
                problem = self.expect(
                    status, "POST", "/graphs", {"name": "g", "template": CHAIN}, who
                )
                self.assertEqual(who is ADMIN, "h7" in json.dumps(problem))

    def test_a_refusal_stands_when_explaining_it_fails(self):
        self.graphs.create.side_effect = NoPlacement("no room", lambda reveal: 1 / 0)
        problem = self.expect(409, "POST", "/graphs", {"name": "g", "template": CHAIN})
        self.assertEqual("no room", problem["detail"])
        self.assertIn("ZeroDivisionError", self.log.output)

    def test_a_bug_is_logged_and_not_shown(self):
        self.graphs.show.side_effect = KeyError("h7")
        problem = self.expect(500, "GET", f"/graphs/{GRAPH}")
        self.assertNotIn("h7", json.dumps(problem))
        self.assertIn("KeyError: 'h7'", self.log.output)
        self.assertIn(GRAPH, self.log.output)

    def test_the_reference_lists_every_code_and_route(self):
        text = REFERENCE.read_text()
        codes = {(int(s), code) for s, code in re.findall(r"^\| (\d{3}) \| `(\w+)`", text, re.M)}
        self.assertEqual(set(problems.KINDS.values()), codes)
        served = {(method, path) for path, methods in routes.ROUTES.items() for method in methods}
        self.assertEqual(served, set(re.findall(r"^\| `([A-Z]+) (/[^`?]*)", text, re.M)))


class BadRequestTest(ServedTest):
    def test_each_fault_of_a_body_is_named(self):
        def with_name(name):
            return {"name": name, "template": MONITOR}

        for body, words in [
            ({"nmae": "x"}, "did you mean 'name'"),
            ({"name": "x"}, "template: is missing"),
            ([], "is not of type 'object'"),
            (with_name("x" * 256), "too long"),
            (with_name("a\0b"), "control characters"),
            (with_name("a "), "white space"),
            (with_name("\ud800"), "surrogate"),
            (b'{"name": "a", "name": "b"}', "duplicate key"),
            (b'{"name": NaN}', "finite"),
            (b'{"name": "\xff"}', "UTF-8"),
            (b'{"template": ' + b"[" * 50_000, "nested deeper"),
            ({"name": "x", "template": "#" * 2**20 + "\n"}, "limit of 1 MiB"),
            ({"name": "x", "template": {"a": "#" * 2**20}}, "limit of 1 MiB"),
        ]:
            self.assertIn(words, self.expect(400, "POST", "/vnfds", body)["detail"])

    def test_each_fault_of_a_query_is_named(self):
        for query, words in [
            ("limit=0", "above 0"),
            ("limit=%D9%A1", "whole number"),
            ("marker=x", "id of the previous"),
            ("status=active", "ACTIVE"),
            ("name=%FF", "UTF-8"),
            ("name=a&name=b", "duplicate"),
            ("all_project=true", "did you mean 'all_projects'"),
        ]:
            self.assertIn(words, self.expect(400, "GET", f"/graphs?{query}")["detail"])

    def test_a_body_must_be_json(self):
        self.expect(415, "POST", "/vnfds", b"name=x", content_type="text/plain")

    def test_a_long_body_is_not_read_to_its_end(self):
        for length, most in (({"CONTENT_LENGTH": str(2 * BODY.bytes)}, 0), ({}, BODY.bytes + 1)):
            stream = io.BytesIO(bytes(2 * BODY.bytes))
            chunked = {} if length else {"HTTP_TRANSFER_ENCODING": "chunked"}
            self.expect(413, "POST", "/vnfds", environ={"wsgi.input": stream, **length, **chunked})
            self.assertEqual(most, stream.tell())

    def test_a_body_that_breaks_off(self):
        environ = {"wsgi.input": io.BytesIO(b"{"), "CONTENT_LENGTH": "9"}
        self.assertIn("whole", self.expect(400, "POST", "/vnfds", environ=environ)["detail"])


class NotReadyTest(ServedTest):
    def start(self, settings):
        conf = self.configure(settings)
        self.runtime = Runtime(conf)
        self.useFixture(fixtures.MockPatchObject(Runtime, "of", return_value=self.runtime))
        self.app = app.make_app(conf)

    def test_it_serves_as_soon_as_the_database_is_migrated(self):
        self.start(SERVICE_ACCOUNT)
        self.assertIn("db sync", self.log.output)
        self.assertIn("db sync", self.expect(503, "GET", "/vnfds")["detail"])
        self.graphs.start.assert_called_once_with()
        self.runtime.db.sync()
        self.expect(200, "GET", "/vnfds")

    def test_a_missing_or_faulty_option_is_named(self):
        account = "[sfc_qplacer_service_user]"
        for settings, words in [
            ("", account),
            (SERVICE_ACCOUNT.replace("v3password", "pasword"), account),
            (SERVICE_ACCOUNT.replace("auth_url =", "#"), account),
            (f"{SERVICE_ACCOUNT}[sfc_qplacer]\nhold_time = long", "hold_time"),
            (f"{SERVICE_ACCOUNT}[sfc_qplacer]\ndriver = gredy", "gredy"),
        ]:
            self.start(settings)
            self.runtime.db.sync()
            self.assertIn(words, self.expect(503, "GET", "/graphs")["detail"])

    def test_a_fault_in_the_topology_file_is_for_the_log_alone(self):
        self.conf.set_override("topology_file", "/topology.yaml", "sfc_qplacer")
        self.graphs.create.side_effect = InvalidInput("/topology.yaml", "nics.h7", "is negative")
        problem = self.expect(503, "POST", "/graphs", {"name": "g", "template": CHAIN})
        self.assertNotIn("h7", json.dumps(problem))
        self.assertIn("nics.h7", self.log.output)
