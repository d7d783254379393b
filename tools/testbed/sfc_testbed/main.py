"""The test bed's commands."""

import argparse
import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path

from tqdm import tqdm

from sfc_qplacer import Error
from sfc_qplacer.cli import options
from sfc_qplacer.cloud.graph_api import GraphApi
from sfc_qplacer.descriptors.topology_file import load_topology
from sfc_qplacer.experiments.workload import LENGTHS

from . import FOLDER, TOPOLOGY_FILE, BedError, campaign, functions
from .bench import Bench
from .fabric import Fabric
from .placers import PLACERS
from .plane import Plane
from .readback import read_port_chain
from .scenarios import COMBINATIONS, SCENARIOS

PROGRAMS = (
    *("curl", "haproxy", "ip", "iptables-restore", "ndpiReader", "ping", "sysctl"),
    *("traceroute", "vde_switch", "wirefilter"),
)
_CSV = "scenarios.csv"


def main() -> int:
    args = _parser().parse_args()
    # Like Ctrl-C, it should take down the namespaces and the servers on its way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if args.command is not _figures and (lack := what_is_lacking()):
            raise BedError(lack)
        with contextlib.ExitStack() as stack:
            return 0 if args.command(stack, args) else 1
    except (Error, OSError) as error:
        print(f"testbed: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def what_is_lacking() -> str | None:
    if os.geteuid():
        return "network namespaces need root"
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    return f"{FOLDER}/install would install {', '.join(missing)}" if missing else None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="testbed",
        description="Send packets through deployed graphs. It needs root, and admin credentials.",
    )
    options.add_os_cloud(parser)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {}
    for command in (_scenarios, _functions, _trace, _figures):
        parsers[command] = commands.add_parser(command.__name__[1:], help=command.__doc__)
        parsers[command].set_defaults(command=command)

    add = parsers[_scenarios].add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="for the CSV file and the figures")
    add("--length", nargs="+", type=int, choices=LENGTHS, default=LENGTHS, help="default: all")
    add("--tiers", nargs="+", choices=COMBINATIONS, default=COMBINATIONS, help="default: all")
    add("--placer", nargs="+", choices=PLACERS, default=list(PLACERS), help="default: all")
    parsers[_trace].add_argument("graph", help="its name or id")
    parsers[_figures].add_argument("out", metavar="DIR", type=Path)
    return parser


def _scenarios(stack: contextlib.ExitStack, args: argparse.Namespace) -> bool:
    """run the paper's scenarios on the 9-host lab, which this fills"""
    args.out.mkdir(parents=True, exist_ok=True)
    chosen = [s for s in SCENARIOS if s.length in args.length and s.tiers in args.tiers]
    placers = list(dict.fromkeys(args.placer))
    bench = Bench(stack, options.cloud_from(args))
    runs = stack.enter_context(contextlib.closing(campaign.runs(bench, chosen, placers)))
    for run in tqdm(runs, total=len(chosen) * len(placers), unit="graph"):
        campaign.record(run, args.out / _CSV)
    return _figures(stack, args)


def _figures(stack: contextlib.ExitStack, args: argparse.Namespace) -> bool:
    """sum up and draw the scenarios.csv in a folder"""
    from . import figures

    runs = campaign.read_runs(args.out / _CSV)
    print(*campaign.summary(runs), sep="\n")
    figures.draw(runs, args.out)
    return not any(any(run.misses()) for run in runs)


def _functions(stack: contextlib.ExitStack, args: argparse.Namespace) -> bool:
    """deploy examples/functions, and see iptables, nDPI and HAProxy at work"""
    findings = list(functions.findings(Bench(stack, options.cloud_from(args))))
    for subject, passed, evidence in findings:
        print(f"{'ok' if passed else 'FAILED':7}{subject:10}{evidence}")
    return all(finding.passed for finding in findings)


def _trace(stack: contextlib.ExitStack, args: argparse.Namespace) -> bool:
    """show the hops and the RTT of a graph that you have deployed"""
    cloud = options.cloud_from(args)
    graph = GraphApi(cloud).show("graphs", args.graph)
    if not graph["port_chain_ids"]:
        raise BedError(f"the graph is {graph['status']}, and has no port chain")
    fabric = Fabric(stack, load_topology(TOPOLOGY_FILE).links)
    for port_chain_id in graph["port_chain_ids"]:
        with contextlib.ExitStack() as one_chain:
            plane = Plane(one_chain, fabric, read_port_chain(cloud, port_chain_id))
            hosts = {member.name: member.host for member in plane.chain.members}
            for number, name in enumerate(plane.trace(), 1):
                print(f"{number:2}  {name}  {hosts.get(name, '')}")
            print(f"RTT {plane.round_trip():g} ms, of which {plane.overhead():g} ms is overhead")
    return True
