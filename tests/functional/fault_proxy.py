"""A proxy on loopback between the graph engine and the lab's services, for breaking its calls.

The engine passes a request's id on with every call, so each graph can be given its own faults.
"""

import collections
import contextlib
import http.client
import http.server
import json
import re
import threading
from typing import NamedTuple
from urllib.parse import urlsplit

import fixtures

from tests.functional import accounts

SERVICES = {
    "identity": "keystone",
    "compute": "nova",
    "placement": "placement",
    "image": "glance",
    "network": "neutron",
    "nfv-orchestration": "tacker",
}
#: No other service of the lab uses endpoints of this interface.
INTERFACE = "admin"
_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_OWN_HEADERS = ("connection", "content-length", "transfer-encoding")


class Call(http.server.BaseHTTPRequestHandler):
    """One call. A rule relays it, answers it, or does neither and so hangs up."""

    def serve(self):
        self.service = self.server.service
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.route = _ID.sub("ID", urlsplit(self.path).path)
        self.is_sign_in = self.route.endswith("/auth/tokens")
        asks_policy = b'"name": "probe"' in self.body  # a request for a server that can't be made
        self.is_write = self.command != "GET" and not (self.is_sign_in or asks_policy)
        with contextlib.suppress(OSError):  # the caller may be dead
            self.server.proxy.take(self)

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def forward(self):
        """Let the service have it, and return the status, headers and body of its reply."""
        with contextlib.closing(http.client.HTTPConnection(self.server.target)) as service:
            service.request(self.command, self.path, self.body or None, dict(self.headers))
            reply = service.getresponse()
            body = reply.read()
        if self.route.endswith("/trusts") and reply.status == 201:
            self.server.proxy.trusts[json.loads(body)["trust"]["id"]] = self.request_id
        return reply.status, reply.getheaders(), body

    def answer(self, status, headers=(), body=b"", length=None):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in _OWN_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def relay(self):
        self.answer(*self.forward())

    def refuse(self, status):
        body = json.dumps({"error": {"message": "an injected fault"}}).encode()
        self.answer(status, [("Content-Type", "application/json")], body)

    def log_message(self, *_):
        pass


class Step(NamedTuple):
    service: str
    method: str
    route: str
    number: int
    is_write: bool

    def __str__(self):
        return f"{self.service} {self.method} {self.route} #{self.number}"


class Steps:
    """Names the calls of one piece of work alike in every run, however they interleave.

    A poll is one step, until something is done to what it polls. The reads before the first
    write all have number 0: how many a plan makes depends on what other plans hold.
    """

    def __init__(self):
        self.seen = []
        self._counts = collections.Counter()
        self._writes, self._reads = [], set()
        self._lock = threading.Lock()

    def of(self, call):
        """Return the step that a call begins, if any."""
        with self._lock:
            if call.is_write:
                self._writes.append(call.path)
            elif not self._writes:
                self.seen.append(Step(call.service, call.command, call.route, 0, False))
                return None
            else:
                touches = sum(
                    id_ in path for id_ in _ID.findall(call.path) for path in self._writes
                )
                if (read := (call.service, call.path, touches)) in self._reads:
                    return None
                self._reads.add(read)
            self._counts[kind := (call.service, call.command, call.route)] += 1
            self.seen.append(step := Step(*kind, self._counts[kind], call.is_write))
            return step


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 512


class Proxy(fixtures.Fixture):
    """`rules` has a function of a Call for each request id. `settings` send Tacker here."""

    def _setUp(self):
        self.rules, self.trusts = {}, {}
        #: The calls that came with no request id.
        self.anonymous = set()
        identity, urls = accounts.admin().conn.identity, {}
        for service in identity.services():
            if service.type not in SERVICES:
                continue
            [real] = identity.endpoints(service_id=service.id, interface="public")
            target = urlsplit(real.url).netloc
            urls[service.type] = real.url.replace(target, self._listen(service.type, target))
            endpoint = identity.create_endpoint(
                service_id=service.id,
                interface=INTERFACE,
                region_id=real.region_id,
                url=urls[service.type],
            )
            self.addCleanup(identity.delete_endpoint, endpoint)
        self.settings = (
            f"[sfc_qplacer_service_user]\nvalid_interfaces = {INTERFACE}\n"
            f"auth_url = {urls['identity']}\n"
        )

    def take(self, call):
        call.request_id = call.headers.get("X-OpenStack-Request-ID")
        if call.is_sign_in:
            trusts = (self.trusts.get(id_) for id_ in _ID.findall(call.body.decode()))
            call.request_id = next(filter(None, trusts), None)
        elif call.request_id is None:
            self.anonymous.add((call.service, call.command, call.route))
        self.rules.get(call.request_id, Call.relay)(call)

    def _listen(self, service_type, target):
        server = _Server(("127.0.0.1", 0), Call)
        server.proxy, server.service, server.target = self, SERVICES[service_type], target
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"
