import io
import json
import os
import pathlib
import subprocess
import sys
from unittest import mock
from xml.etree import ElementTree

import fixtures
import testtools
import yaml

from sfc_qplacer.cli.main import Shell
from sfc_qplacer.cloud.errors import CloudError
from tests.unit.descriptors.base import FILES, ROOT

CLOUD = ["--inventory", ROOT / "examples/paper-54-hosts.yaml"]
EXAMPLE = [ROOT / "examples/web-chain.yaml", *CLOUD]
GRAPH = [FILES / "vnffgd.yaml", "--inventory", FILES / "inventory.yaml"]
VNFDS = ["--vnfd", FILES / "gateway.yaml", "--vnfd", FILES / "inspector.yaml"]
HOSTILE = "$\\x{$<b>\n\x1b[2J"


class PlaceTest(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.folder = pathlib.Path(self.useFixture(fixtures.TempDir()).path)
        self.useFixture(fixtures.FakeLogger())
        self.useFixture(
            fixtures.MockPatch("oslo_config.cfg._get_config_dirs", lambda _: [self.folder])
        )

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def place(self, *arguments, status=0):
        out, err = io.StringIO(), io.StringIO()
        result = Shell(stdout=out, stderr=err).run(["place", *map(str, arguments)])
        self.assertEqual(status, result, err.getvalue())
        self.assertNotIn("Traceback", err.getvalue())
        if status:
            self.assertEqual("", out.getvalue())
        return out.getvalue(), err.getvalue()

    def report(self, *arguments):
        return json.loads(self.place(*arguments, "-f", "json")[0])

    def test_the_table_has_hosts_hops_and_the_proof(self):
        out, err = self.place(*EXAMPLE)
        self.assertRegex(out, r"\| firewall +\| edge1-h\d \| edge1 \| local \|")
        self.assertRegex(out, r"\| dpi +\| ids +\| +1 \|")
        self.assertRegex(out, r"latency +\| 2 .*\n.*lower_bound \| 2 .*\n.*optimal +\| True")
        self.assertEqual("", err)

    def test_other_formats(self):
        report = self.report(*EXAMPLE)
        self.assertEqual(
            (2, 2, True), (report["latency"], report["lower_bound"], report["optimal"])
        )
        self.assertEqual(["edge1"] * 5, [row["site"] for row in report["assignments"]])
        self.assertEqual(report, yaml.safe_load(self.place(*EXAMPLE, "-f", "yaml")[0]))
        self.assertEqual("2\n", self.place(*EXAMPLE, "-f", "value", "-c", "latency")[0])

    def test_options_replace_the_files_ends(self):
        report = self.report(*EXAMPLE, "--ingress", "dc", "--egress", "dc")
        self.assertEqual({"dc"}, {row["site"] for row in report["assignments"]})

    def test_episodes(self):
        for driver in ("adaptive_q", "paper_q"):
            chain = self.write(
                "c", "{ingress: edge1, vnfs: [{name: a, vcpus: 4}, {name: b, vcpus: 4}]}"
            )
            report = self.report(chain, *CLOUD, "--driver", driver, "--episodes")
            self.assertIn(report["latency"], [row["latency"] for row in report["episodes"]])

    def test_a_graph_warns_once_on_standard_error(self):
        out, err = self.place(*GRAPH, *VNFDS, "--ingress", "dc", "-f", "json")
        self.assertEqual(4, len(json.loads(out)["assignments"]))
        self.assertRegex(err, r"\Awarning: .*monitoring_policy\n\Z")

    def test_a_vnfd_goes_by_the_name_that_it_is_given(self):
        text = (FILES / "gateway.yaml").read_text().replace("name: gateway", "name: inspector")
        renamed = self.write("a=b.yaml", text)
        common = [*GRAPH, "--ingress", "dc", *VNFDS[2:]]
        self.place(*common, "--vnfd", f"gateway={renamed}")
        _, err = self.place(*common, *VNFDS[:2], "--vnfd", renamed, status=2)
        self.assertIn("are both named 'inspector'", err)

    def test_a_refusal_is_explained(self):
        _, err = self.place(*EXAMPLE, "--max-latency", "1", status=3)
        self.assertIn("max_latency 2", err)

    def test_bad_input(self):
        config = self.write("bad.conf", "[sfc_qplacer]\nseed = many")
        for arguments, message in [
            (["absent.yaml", *CLOUD], "absent.yaml: can't be read"),
            ([*EXAMPLE, "--ingress", "egde1"], "unknown site 'egde1'; did you mean 'edge1'?"),
            ([*EXAMPLE, "--driver", "gready"], "unknown driver 'gready'"),
            ([*EXAMPLE, "--os-cloud", "lab"], "leave out --os-cloud"),
            ([*EXAMPLE, "--config-file", "absent.conf"], "absent.conf"),
            ([*EXAMPLE, "--config-file", config], "seed"),
            ([*EXAMPLE, "-c", "hosts"], "--column"),
            ([*EXAMPLE, "--plot", "plot.doc"], "name a .png, .svg or .pdf file"),
            ([*EXAMPLE, "--plot", self.folder / "absent/plot.svg"], "can't be written"),
            ([*GRAPH, *VNFDS], "with --ingress"),
            ([*GRAPH, *VNFDS[:2]], "add --vnfd inspector=FILE"),
        ]:
            self.assertIn(message, self.place(*arguments, status=2)[1])

    def test_bad_numbers(self):
        self.useFixture(fixtures.MonkeyPatch("sys.stderr", io.StringIO()))
        for option in ("--seed=-1", "--time-limit=0", "--time-limit=inf", "--max-latency=nan"):
            self.assertEqual(2, self.assertRaises(SystemExit, self.place, *EXAMPLE, option).code)

    def test_a_seed_may_be_as_large_as_the_configs(self):
        self.assertIn("firewall", self.place(*EXAMPLE, f"--seed={2**64 - 1}")[0])

    def test_failures_exit_1(self):
        for error, message in [(CloudError("Nova", "down"), "Nova: down"), (KeyError(), "--debug")]:
            with mock.patch("sfc_qplacer.cli.place.place", side_effect=error):
                self.assertIn(message, self.place(*EXAMPLE, status=1)[1])

    def test_config_is_found_and_options_win(self):
        self.write("tacker.conf", "[sfc_qplacer]\ndriver = from_tacker")
        self.assertIn("from_tacker", self.place(*EXAMPLE, status=2)[1])
        self.write("sfc-qplacer.conf", "[sfc_qplacer]\ndriver = from_ours")
        self.assertIn("from_ours", self.place(*EXAMPLE, status=2)[1])
        self.place(*EXAMPLE, "--driver", "greedy")
        self.place(*EXAMPLE, "--config-file", self.write("empty.conf", ""))

    def test_a_class_that_no_host_lists_is_pointed_out(self):
        chain = self.write("c", "{ingress: dc, vnfs: [{name: a, vcpus: 1, CUSTOM_FGPA: 1}]}")
        self.assertIn("CUSTOM_FGPA, which no host lists", self.place(chain, *CLOUD)[1])

    def test_hostile_names_stay_text(self):
        host = {"name": HOSTILE, "rack": HOSTILE, "vcpus": 1}
        cloud = self.write("i", json.dumps({"sites": [{"name": HOSTILE, "hosts": [host]}]}))
        chain = {"name": HOSTILE, "ingress": HOSTILE, "vnfs": [{"name": HOSTILE, "vcpus": 1}]}
        arguments = [self.write("c", json.dumps(chain)), "--inventory", cloud]
        self.assertEqual(HOSTILE, self.report(*arguments)["assignments"][0]["vnf"])
        out, _ = self.place(*arguments, "--plot", self.folder / "plot.svg")
        shown = "$\\x{$<b>\\n\\x1b[2J"
        self.assertIn(f"| {shown} | {shown} | {shown} | local |", out)
        self.assertIn(shown, self.texts_of_plot())

    def texts_of_plot(self):
        return {
            text.strip()
            for text in ElementTree.parse(self.folder / "plot.svg").getroot().itertext()
        }

    def test_the_plot_shows_sites_racks_fill_and_path(self):
        report = self.report(*EXAMPLE, "--plot", self.folder / "plot.svg")
        expected = {"web: latency 2, proven best", "edge1 · local", "edge3", "dc", "3  dpi"}
        expected |= {row["host"] for row in report["assignments"]}
        self.assertEqual(set(), expected - self.texts_of_plot())
        self.assertRegex("\n".join(self.texts_of_plot()), r"takes \d of 6 free vCPUs")

    def test_a_plot_of_replicas_paths_switches_and_unavailable_hosts(self):
        self.place(FILES / "chain.yaml", *GRAPH[1:], "--plot", self.folder / "plot.svg")
        expected = {"1  fw[1]", "path web", "path rest", "switch", "unavailable", "5.45"}
        self.assertEqual(set(), expected - self.texts_of_plot())

    def test_an_offline_run_imports_nothing_heavy_and_needs_no_locale(self):
        heavy = {"jsonschema", "keystoneauth1", "matplotlib", "oslo_log.log", "sqlalchemy"}
        script = (
            f"import sys, sfc_qplacer.cli.main as m; m.main(); print({heavy} & {{*sys.modules}})"
        )
        arguments = ["place", *GRAPH, *VNFDS, "--ingress=dc", "--param-file", FILES / "params.yaml"]
        environment = {**os.environ, "PYTHONIOENCODING": "ascii", "HOME": self.folder}
        out = subprocess.run(
            [sys.executable, "-c", script, *arguments],
            env=environment,
            capture_output=True,
            text=True,
        ).stdout
        self.assertIn("z\\xfcrich", out)
        self.assertEqual("set()", out.splitlines()[-1])
