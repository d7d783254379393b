"""What the LCM filter refuses, and what it leaves alone."""

import json

from sfc_qplacer.cloud.tacker import Tacker
from tests.functional import base, packages, vnflcm
from tests.functional.packages import Spec, Vdu

HOST_PIN = {"VDU": {"vdu": {"locationConstraints": "edge1:edge1-h2"}}}


class RefusalsTest(base.FunctionalTest):
    def setUp(self):
        super().setUp()
        self.project = self.new_project(vim=True)

    def instance(self, *vdus, **spec):
        spec = Spec(list(vdus) or [Vdu("vdu")], **spec)
        return self.useFixture(vnflcm.Instance(self.project.member, spec))

    def assert_refused(self, reply, status, words):
        self.assertEqual(status, reply.status_code, reply.text)
        self.assertEqual("application/problem+json", reply.headers["Content-Type"])
        self.assertIn(words, reply.json()["detail"])

    def connection(self, account, endpoint=None):
        variables = account.variables
        access = {
            "username": variables["OS_USERNAME"],
            "password": variables["OS_PASSWORD"],
            "project": variables["OS_PROJECT_NAME"],
            "projectDomain": "Default",
            "userDomain": "Default",
        }
        vim = {
            "vimType": "ETSINFV.OPENSTACK_KEYSTONE.V_3",
            "interfaceInfo": {"endpoint": endpoint or variables["OS_AUTH_URL"]},
            "accessInfo": access,
        }
        return {"vimConnectionInfo": {"vim": vim}}

    def test_a_refusal_creates_nothing(self):
        vnf = self.instance()
        far = {"ingress": "edge1", "egress": "edge2", "max_latency": 1}
        shown = vnf.command("instantiate", vnf.request(sfc_qplacer=far), status=1).stderr
        self.assertIn("max_latency", shown)
        self.assertNotIn("edge1-h", shown)
        for params, status, words in (
            ({"sfc_qplacer": far}, 409, "max_latency"),
            ({"sfc_qplacer": {"ingress": "egde1"}}, 400, "did you mean 'edge1'"),
            ({"sfc_qplacer": {"ingres": "edge1"}}, 400, "did you mean 'ingress'"),
            ({"sfc_qplacer": {"order": ["vdv"]}}, 400, "did you mean 'vdu'"),
            ({"nfv": HOST_PIN}, 403, "only an admin"),
            ({"nfv": HOST_PIN, **packages.OWN}, 403, "only an admin"),
            ({"nfv": {"sfc_qplacer": {}}}, 400, "set by the plugin"),
        ):
            self.assert_refused(vnf.post("instantiate", vnf.request(**params)), status, words)
        self.assert_refused(vnf.post("instantiate/", vnf.request(nfv=HOST_PIN)), 403, "an admin")
        for ours, words in (
            ('{"ingress": "edge1", "ingress": "edge2"}', "duplicate key 'ingress'"),
            ('{"max_latency": NaN}', "max_latency: must be a finite number"),
            (json.dumps({"ingress": "x" * 2**22}), "limit of 4 MiB"),
        ):
            text = json.dumps(vnf.request(sfc_qplacer="OURS")).replace('"OURS"', ours)
            self.assert_refused(vnf.post("instantiate", text), 400, words)

        weak = self.connection(self.project.member)
        reply = vnf.post("instantiate", vnf.request(sfc_qplacer={}) | weak)
        self.assert_refused(reply, 400, "vnf_placer")

        # What is wrong in Tacker's eyes is for Tacker to say.
        self.assert_refused(vnf.post("instantiate", {"flavourId": 5}), 400, "flavourId")
        self.assert_refused(vnf.post("heal", {}), 409, "isn't instantiated")
        self.assertEqual([], vnf.operations())

    def test_what_is_not_for_this_cloud_is_not_touched(self):
        endpoint = self.project.member.variables["OS_AUTH_URL"]
        elsewhere = self.connection(self.project.vim_account, endpoint=f"{endpoint}/another")
        cluster = {"vimType": "ETSINFV.KUBERNETES.V_1", "interfaceInfo": {}, "accessInfo": {}}
        package = self.useFixture(packages.Onboarded(self.project.member))
        for vim in (elsewhere, {"vimConnectionInfo": {"vim": cluster}}):
            vnf = self.useFixture(vnflcm.Instance(self.project.member, package))
            body = vnf.request(sfc_qplacer={"ingress": "nowhere"}, nfv=HOST_PIN) | vim
            self.assertEqual(202, vnf.post("instantiate", body).status_code)
            received = vnf.settled()["operationParams"]
            self.assertEqual(body["additionalParams"], received["additionalParams"])
            vnf.give_up()

    def test_what_cannot_be_steered_runs_unplaced(self):
        own, plain = self.instance(wired=False, own_class=True), self.instance(wired=False)
        reply = own.post("instantiate", own.request(sfc_qplacer={"ingress": "edge1"}))
        self.assert_refused(reply, 400, "its own user-data class")

        bodies = {own: own.request(), plain: plain.request() | self.connection(self.project.member)}
        for vnf, body in bodies.items():
            self.assertEqual(202, vnf.post("instantiate", body).status_code)
        for vnf, body in bodies.items():
            vnf.completed()
            received = vnf.operations()[0]["operationParams"].get("additionalParams", {})
            self.assertEqual(body["additionalParams"], received)
            vnf.post("terminate", {"terminationType": "FORCEFUL"})

        log = self.lab.log("tacker-server")
        self.assertIn(f"{own.id} goes to Nova unplaced", log)
        self.assertNotIn(self.project.member.variables["OS_PASSWORD"], log)
        self.assertNotIn(self.project.vim_account.variables["OS_PASSWORD"], log)

    def test_an_admins_pin_a_stranger_and_a_graph(self):
        vnf, member = self.instance(), self.project.member
        inline = self.connection(self.project.vim_account)
        vnf.do("instantiate", vnf.request(nfv=HOST_PIN) | inline, self.admin)
        self.assertEqual({"vdu": "edge1-h2"}, vnf.hosts())

        # Were it planned first, the answer would tell which sites exist.
        probing = vnf.healing(sfc_qplacer={"ingress": "egde1"})
        self.assert_refused(vnf.post("heal", probing, self.new_project().member), 403, "policy")

        chain = {"ingress": "edge1", "vnfs": [{"name": "x", "vnfd_id": vnf.package.vnfd_id}]}
        # By its server, which must be known as the instance's.
        [record] = Tacker(self.admin.cloud).instance(vnf.id)["instantiatedVnfInfo"][
            "vnfcResourceInfo"
        ]
        mapping = {"x": record["computeResource"]["resourceId"]}
        body = {"name": "in the way", "template": json.dumps(chain), "vnf_mapping": mapping}
        graph = member.tacker.post("/vnffg/v1/graphs", json=body).json()["graph"]
        url = f"/vnffg/v1/graphs/{graph['id']}"

        def status():
            reply = member.tacker.get(url, raise_exc=False)
            return reply.json()["graph"]["status"] if reply.ok else "GONE"

        self.addCleanup(self.wait_until, lambda: status() == "GONE", "the graph to go")
        self.addCleanup(member.tacker.delete, url)
        self.wait_until(lambda: status() == "ACTIVE", "the graph")
        forceful = {"terminationType": "FORCEFUL"}
        self.assert_refused(vnf.post("terminate", forceful), 409, "'in the way'")
        self.assert_refused(vnf.post("heal", vnf.healing(all=True)), 409, "'in the way'")
        scale_in = {"type": "SCALE_IN", "aspectId": "vdu"}
        self.assert_refused(vnf.post("scale", scale_in), 409, "'in the way'")

        twin = member.tacker.post("/vnffg/v1/graphs", json=body | {"name": "twin"}, raise_exc=False)
        self.assert_refused(twin, 409, "passes the same ports as port chain")

        vnf.do("heal", vnf.healing())
        healed = member.tacker.get(url).json()["graph"]["assignments"][0]
        self.assertNotEqual(mapping["x"], healed["server_id"])
        self.assertIn(healed["state"], ("OK", "MIGRATED"))
