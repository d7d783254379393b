"""Kill the API at each step of create, heal and delete. Every graph is held at another step."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from sfc_qplacer.graphs import tables
from tests.functional import fault_proxy, resilience
from tests.functional.resilience import Subject, at_once, campaign_only


class Trap:
    """Holds a graph's work just before a step, or just after the service has done it."""

    def __init__(self, step, after):
        self.step, self.after = step, after
        self.sprung, self.opened = threading.Event(), threading.Event()
        self.then = lambda call: None
        self._steps = fault_proxy.Steps()

    def __call__(self, call):
        if self.opened.is_set() or self._steps.of(call) != self.step:
            return call.relay()
        if self.after:
            call.forward()
        self.sprung.set()
        self.opened.wait()
        self.then(call)

    def __repr__(self):
        return f"{'after' if self.after else 'before'} {self.step}"


def trap_at(service, method, ending, after=True):
    return Trap(fault_proxy.Step(service, method, ending, 1, True), after)


def traps_for(steps):
    """Until its first write, a request has stored nothing, or all that it has at that write."""
    first = next(n for n, step in enumerate(steps) if step.is_write)
    return [
        Trap(step, after)
        for step in steps[first:]
        for after in ((False, True) if step.is_write else (False,))
    ]


class CrashTest(resilience.ProxiedTest):
    def pair(self):
        return Subject(self, self.chain("fw", "ids", anti_affinity=[["fw", "ids"]]))

    def set_trap(self, subject, trap):
        self.proxy.rules[subject.request_id] = trap
        self.addCleanup(trap.opened.set)

    def crash(self, cases):
        """Begin each (subject, action, trap), and kill the API once all are trapped."""

        def run_into(case):
            subject, action, trap = case
            self.set_trap(subject, trap)
            request = requests.submit(action)
            while not trap.sprung.wait(1):
                if request.done() and not trap.sprung.is_set():
                    self.assertTrue(request.result().ok, request.result().text)
                    self.assertTrue(self.is_busy(subject), f"it ended without coming {trap}")

        traps = [trap for _, _, trap in cases]
        with ThreadPoolExecutor(len(cases)) as requests:
            try:
                at_once(run_into, cases)
                self.lab.run("stop", "--kill", "tacker-server")
            finally:
                for trap in traps:
                    trap.opened.set()
        self.lab.run("start", "tacker-server")
        return self.audit()

    def is_busy(self, subject):
        rows = self.rows(sa.select(tables.graphs.c.lease).filter_by(name=subject.name))
        return any(lease for (lease,) in rows)

    def crash_at_every_step(self, title, new_subject, wanted=lambda step: True):
        model = new_subject()
        creating, healing, deleting = (
            [trap for trap in traps_for(self.trace(model, action)) if wanted(trap.step)]
            for action in (model.create, model.heal, model.delete)
        )
        subjects = [new_subject() for _ in creating]
        graphs = self.crash([(s, s.create, t) for s, t in zip(subjects, creating, strict=True)])
        undone = {
            str(t) for s, t in zip(subjects, creating, strict=True) if graphs[s.name]["reason"]
        }
        # With no trust, nobody may act for the user.
        self.assertEqual({"before keystone POST /v3/OS-TRUST/trusts #1"}, undone)

        running = [s for s in subjects if graphs[s.name]["status"] == "ACTIVE"]
        spares = [new_subject() for _ in range(max(len(healing), len(deleting)) - len(running))]
        at_once(Subject.create, spares)
        running += spares
        before = self.audit() if spares else graphs
        healed = list(zip(running, healing, strict=False))
        graphs = self.crash([(s, s.heal, trap) for s, trap in healed])
        for subject, trap in healed:
            was, now = before[subject.name]["assignments"], graphs[subject.name]["assignments"]
            hosts = [row["host"] for row in now]
            self.assertIsNone(graphs[subject.name]["reason"], trap)
            self.assertNotIn(was[0]["host"], hosts, trap)

        deleted = list(zip(running, deleting, strict=False))
        graphs = self.crash([(s, s.delete, trap) for s, trap in deleted])
        self.assertEqual([], [trap for subject, trap in deleted if subject.name in graphs])
        self.report(
            f"{title}: killed at {len(creating)} points of create ({len(undone)} undone), "
            f"{len(healing)} of heal and {len(deleting)} of delete"
        )

    def test_one_kill_during_create_heal_and_delete(self):
        healed, deleted = self.pair(), Subject(self, self.chain("fw"))
        new = [Subject(self, self.chain("fw")), self.pair(), Subject(self, self.chain("fw"))]
        at_once(Subject.create, (healed, deleted))
        self.at_rest()
        graphs = self.crash(
            [
                (new[0], new[0].create, trap_at("keystone", "POST", "/v3/OS-TRUST/trusts")),
                (new[1], new[1].create, trap_at("nova", "POST", "/v2.1/servers")),
                (new[2], new[2].create, trap_at("neutron", "POST", "/v2.0/sfc/port_chains")),
                (healed, healed.heal, trap_at("neutron", "PUT", "/v2.0/sfc/port_pair_groups/ID")),
                (deleted, deleted.delete, trap_at("nova", "DELETE", "/v2.1/servers/ID")),
            ]
        )
        self.assertEqual(
            {subject.name: ("ACTIVE", None) for subject in (healed, *new)},
            {name: (graph["status"], graph["reason"]) for name, graph in graphs.items()},
        )

    @campaign_only
    def test_every_step_with_a_nova_vnf(self):
        self.crash_at_every_step("a Nova VNF", lambda: Subject(self, self.chain("fw")))

    @campaign_only
    def test_every_step_with_a_package(self):
        vnf = {"name": "fw", "vnfd_id": self.package()}
        self.crash_at_every_step(
            "a package",
            lambda: Subject(self, self.chain(vnf)),
            # Its chain is built by the same steps as any other's, and its content may be cached.
            lambda step: step.service != "neutron" and "package_content" not in step.route,
        )

    @campaign_only
    def test_workers_that_stall_and_wake_leave_their_graphs_to_their_successors(self):
        subjects = [Subject(self, self.chain("fw")) for _ in range(4)]
        routes = ["/v2.0/ports", "/v2.0/ports", "/v2.0/sfc/port_pairs", "/v2.0/sfc/port_chains"]
        traps = [trap_at("neutron", "POST", route, after=False) for route in routes]
        for subject, trap in zip(subjects, traps, strict=True):
            self.set_trap(subject, trap)
        at_once(Subject.create, subjects)
        self.wait_until(lambda: all(t.sprung.is_set() for t in traps), "the traps", 300)
        [line] = [s for s in self.lab.run("status").stdout.splitlines() if "tacker-server" in s]
        workers = [
            pid for pid in map(int, line.partition("pids")[2].split()) if os.getsid(pid) != pid
        ]
        # Each stalls in turn for longer than a lease, with its calls still on their way.
        for worker in workers:
            os.kill(worker, signal.SIGSTOP)
            try:
                time.sleep(1.6 * resilience.LEASE_TIME)
            finally:
                os.kill(worker, signal.SIGCONT)
        self.at_rest()
        landed = []
        for trap in traps:
            trap.then = lambda call: (call.relay(), landed.append(call))
            trap.opened.set()
        self.wait_until(lambda: len(landed) == len(traps), "the late calls")
        ports = self.member.conn.network.ports
        self.wait_until(lambda: len(list(ports())) == 1 + len(subjects), "the late ports to go")
        self.assertEqual({"ACTIVE"}, {graph["status"] for graph in self.audit().values()})
        self.report(f"stalled workers: {len(subjects)} graphs taken over, each built once")
