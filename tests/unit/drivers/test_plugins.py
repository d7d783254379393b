"""Drivers from another package, and what happens to their answers."""

import math
import pathlib
import subprocess
import sys
import tempfile
import unittest
from unittest import mock

from sfc_qplacer import BrokenPlacement, InvalidInput, NoPlacement, place
from sfc_qplacer.drivers.base import Answer, Driver
from tests.unit.drivers.clouds import chain, cloud, host

PACKAGE = {
    "acme.py": """
from sfc_qplacer.drivers.base import Answer, Driver

class Last(Driver):
    def place(self, chain, inventory, seed, time_limit):
        return Answer([max(inventory.hosts)] * len(chain.instances))
""",
    "acme-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1\n",
    "acme-1.dist-info/entry_points.txt": """
[sfc_qplacer.drivers]
last = acme:Last
missing = acme_gone:Driver
stranger = acme:Answer
""",
    "last.conf": "[sfc_qplacer]\ndriver = last\n",
}
# In a process of its own, as stevedore remembers the entry points that it has seen.
SCRIPT = """
import sys
sys.path.insert(0, sys.argv[1])
from sfc_qplacer import Error, conf, place
from sfc_qplacer.conf.placement import driver_from
from tests.unit.drivers.clouds import chain, cloud, host

options = conf.load([sys.argv[1] + "/last.conf"])
for name, vcpus in ((None, 2), (None, 3), ("missing", 2), ("stranger", 2), ("lsat", 2)):
    try:
        inventory = cloud(host("a-1", 9), host("b-1", 4))
        print(place(chain(vcpus, vcpus), inventory, driver_from(options, name)).hosts)
    except Error as error:
        print(type(error).__name__, error)
"""


class Fixed(Driver):
    def __init__(self, answer):
        self.answer = answer

    def place(self, chain, inventory, seed, time_limit):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


class PluginTest(unittest.TestCase):
    def test_a_driver_from_another_package_is_selected_in_config_and_checked(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        for name, text in PACKAGE.items():
            pathlib.Path(folder, name).parent.mkdir(exist_ok=True)
            pathlib.Path(folder, name).write_text(text)
        lawful, overbooked, missing, stranger, misspelt = subprocess.check_output(
            [sys.executable, "-c", SCRIPT, folder], cwd=pathlib.Path(__file__).parents[3], text=True
        ).splitlines()
        self.assertEqual("['b-1', 'b-1']", lawful)
        self.assertEqual("BrokenPlacement VCPU of b-1 is overbooked", overbooked)
        self.assertIn("'missing' failed to load: ModuleNotFoundError", missing)
        self.assertIn("'stranger' is not a subclass", stranger)
        self.assertIn("did you mean 'last'?", misspelt)
        for error in (missing, stranger, misspelt):
            self.assertRegex(error, "^InvalidInput .*installed drivers: adaptive_q, .* last, ")

    def test_a_false_or_malformed_answer_is_caught(self):
        for answer, cause in (
            (Answer(["b-1"], 8), "above its own latency"),
            (Answer(["b-1"], math.nan), "not a number"),
            (Answer(["b-1"], "7"), "not a number"),
            (Answer("b-1"), "not a list of names"),
            (Answer([["b-1"]]), "not a list of names"),
            (Answer(["b-1"], 0, None), "not a list of numbers"),
            (Answer([]), "0 hosts were given"),
            (Answer(["c-1"]), "there is no host"),
            (["b-1"], "not an Answer"),
            (KeyError("oops"), "the driver Fixed failed"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(BrokenPlacement, cause):
                place(chain(1), cloud(host("b-1", 4), switches=["a"]), Fixed(answer))

    def test_only_a_bound_that_meets_the_latency_is_a_proof(self):
        inventory = cloud(host("b-1", 4), switches=["a"])
        for claim, expected in ((-1, (0, False)), (6.5, (6.5, False)), (7, (7, True))):
            placement = place(chain(1), inventory, Fixed(Answer(["b-1"], claim)))
            self.assertEqual(expected, (placement.lower_bound, placement.optimal))

    def test_exact_says_how_to_install_its_solver(self):
        with (
            mock.patch.dict(sys.modules, {"sfc_qplacer.drivers.cp_sat": None}),
            self.assertRaisesRegex(InvalidInput, r"pip install 'sfc-qplacer\[exact\]'"),
        ):
            place(chain(1), cloud(host("a-1", 4)), "exact")

    def test_the_time_limit_must_be_positive(self):
        for limit in (0, -1, math.nan):
            self.assertRaises(
                InvalidInput, place, chain(1), cloud(host("a-1", 4)), time_limit=limit
            )

    def test_a_drivers_own_reason_opens_the_explanation(self):
        for vcpus in (1, 9):
            with self.assertRaises(NoPlacement) as caught:
                place(chain(vcpus), cloud(host("a-1", 4)), Fixed(NoPlacement("licence expired")))
            self.assertRegex(caught.exception.explain(), r"^Licence expired\.\s")
