"""A VNF instance, driven through Tacker's own v2 API and observed through Nova."""

import json
import tempfile
import time
from pathlib import Path

import fixtures

from sfc_qplacer.lcm import vnfcs
from tests.functional import accounts, packages

INSTANCES, OPERATIONS = "/vnflcm/v2/vnf_instances", "/vnflcm/v2/vnf_lcm_op_occs"
HEADERS = {"Version": "2.0.0"}
_UNDER_WAY = ("STARTING", "PROCESSING", "ROLLING_BACK")


class Instance(fixtures.Fixture):
    """An instance of a package: a Spec is on-boarded first, and removed afterwards."""

    def __init__(self, account, package):
        super().__init__()
        self.account, self.package = account, package
        self.admin = accounts.admin()

    def _setUp(self):
        if isinstance(self.package, packages.Spec):
            self.package = self.useFixture(packages.Onboarded(self.account, self.package))
        self.spec = self.package.spec
        body = {"vnfdId": self.package.vnfd_id}
        self.id = self.account.tacker.post(INSTANCES, json=body, headers=HEADERS).json()["id"]
        self.url = f"{INSTANCES}/{self.id}"
        self.addCleanup(self._remove)

    def request(self, **params):
        """Return a body to instantiate it with."""
        network = self.account.conn.network.find_network("net0", ignore_missing=False)
        return self.spec.instantiate_request(network.id, **params)

    def scaling(self, vdu, kind="SCALE_OUT", **params):
        return {"type": kind, "aspectId": vdu, "additionalParams": self.spec.class_params | params}

    def healing(self, *keys, **params):
        chosen = {"vnfcInstanceId": [self.vnfcs()[key].id for key in keys]} if keys else {}
        return {**chosen, "additionalParams": self.spec.class_params | params}

    def post(self, action, body, account=None):
        """Return Tacker's reply, whatever it is. A body that is text goes as it is."""
        return (account or self.account).tacker.post(
            f"{self.url}/{action}",
            data=body if isinstance(body, str) else json.dumps(body),
            headers=HEADERS | {"Content-Type": "application/json"},
            raise_exc=False,
        )

    def do(self, action, body, account=None):
        reply = _unlocked(lambda: self.post(action, body, account))
        assert reply.status_code == 202, reply.text
        self.completed()

    def command(self, action, *arguments, status=0):
        """Run the stock `openstack vnflcm`. A mapping stands for a file that holds it."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "request.json")
            for body in (argument for argument in arguments if isinstance(argument, dict)):
                file.write_text(json.dumps(body))
            words = [file if isinstance(argument, dict) else argument for argument in arguments]
            result = self.account.openstack(
                "vnflcm", action, "--os-tacker-api-version", 2, self.id, *words, status=status
            )
        if status == 0:
            self.completed()
        return result

    def give_up(self):
        """End a failed operation that can't be rolled back."""
        url = f"{OPERATIONS}/{self.settled()['id']}/fail"
        _unlocked(lambda: self.admin.tacker.post(url, headers=HEADERS, raise_exc=False))

    def record(self, account=None):
        return (account or self.admin).tacker.get(self.url, headers=HEADERS).json()

    def operations(self):
        """Return them as an admin sees them, the oldest first."""
        query = {"filter": f"(eq,vnfInstanceId,{self.id})", "all_fields": 1}
        listed = self.admin.tacker.get(OPERATIONS, params=query, headers=HEADERS).json()
        return sorted(listed, key=lambda operation: operation["startTime"])

    def settled(self, pause=0.3):
        """Wait for all operations, and return the last."""
        deadline = time.monotonic() + 300
        while (listed := self.operations()) and any(
            operation["operationState"] in _UNDER_WAY for operation in listed
        ):
            assert time.monotonic() < deadline, f"an operation never ended: {listed[-1]}"
            time.sleep(pause)
        return listed[-1] if listed else None

    def completed(self):
        operation = self.settled()
        assert operation["operationState"] == "COMPLETED", operation.get("error")

    def planned(self):
        """Return the hosts that the last operation was given, by key under nfv.VDU."""
        params = self.operations()[-1]["operationParams"].get("additionalParams", {})
        entries = params.get("nfv", {}).get("VDU", {})
        located = {key: entry.get("locationConstraints", "") for key, entry in entries.items()}
        return {key: place.split(":")[-1] for key, place in located.items() if ":" in place}

    def vnfcs(self):
        """By key under nfv.VDU; later members of an autoscaling group as VDU#1, VDU#2..."""
        return {
            f"{vnfc.vdu}#{vnfc.replica}" if vnfc.member and vnfc.replica else vnfc.key: vnfc
            for vnfc in vnfcs.running(self.record())
        }

    def servers(self):
        """Nova's view of the same."""
        compute = self.admin.conn.compute
        return {key: compute.get_server(vnfc.server_id) for key, vnfc in self.vnfcs().items()}

    def hosts(self):
        return {key: server.hypervisor_hostname for key, server in self.servers().items()}

    def _remove(self):
        last, tacker = self.settled(), self.admin.tacker
        if last and last["operationState"] == "FAILED_TEMP":
            way_out = "rollback" if last["operation"] == "INSTANTIATE" else "fail"
            url = f"{OPERATIONS}/{last['id']}/{way_out}"
            _unlocked(lambda: tacker.post(url, headers=HEADERS, raise_exc=False))
            for _ in range(100):
                if self.settled()["operationState"] != "FAILED_TEMP":
                    break
                time.sleep(0.3)
        if self.record()["instantiationState"] == "INSTANTIATED":
            self.do("terminate", {"terminationType": "FORCEFUL"}, self.admin)
        reply = _unlocked(lambda: tacker.delete(self.url, headers=HEADERS, raise_exc=False))
        assert reply.status_code == 204, reply.text


def _unlocked(call):
    """Tacker keeps an instance locked for a moment after an operation has ended."""
    for _ in range(50):
        reply = call()
        if "Other LCM operation" not in reply.text:
            break
        time.sleep(0.2)
    return reply
