"""`sfc-qplacer experiment simulate` and `sfc-qplacer experiment stream`."""

import argparse
import importlib.util
import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cliff import lister

from sfc_qplacer.cli import output
from sfc_qplacer.cli.arguments import typed
from sfc_qplacer.descriptors import shapes
from sfc_qplacer.descriptors.chain_file import load_chain
from sfc_qplacer.descriptors.inventory_file import load_inventory
from sfc_qplacer.model.errors import InvalidInput
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import MEMORY_MB, VCPU
from sfc_qplacer.placing import DEFAULT_TIME_LIMIT

T = TypeVar("T")
Table = tuple[Sequence[str], Sequence[Sequence[Any]]]

STREAM_DRIVERS = ("adaptive_q", "greedy", "paper_q", "plain_q")
STREAM_LOADS = (25, 50, 75, 100, 150)
_MOST_LOAD = 1000


class _Experiment(lister.Lister):
    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument(
            "--out",
            metavar="DIR",
            type=Path,
            required=True,
            help="the folder for the CSV file and the figures; made if missing",
        )
        parser.add_argument("--seed", metavar="N", type=typed(shapes.whole()), default=0)
        return parser

    def say(self, text: str) -> None:
        output.tell(self.app.stderr, text)

    def prepare(self, folder: Path) -> bool:
        """Make sure of the folder before the long wait, and return whether figures can be drawn."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InvalidInput(
                str(folder), "--out", f"can't write there: {error.strerror}"
            ) from None
        if not (drawing := importlib.util.find_spec("matplotlib") is not None):
            self.say("Leaving out the figures: they need matplotlib, from the extra `plot`.")
        return drawing


class Simulate(_Experiment):
    """Run the paper's simulation with every driver, and draw its figures."""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument(
            "--tests",
            metavar="N",
            type=typed(shapes.whole(1, 100_000)),
            default=1200,
            help="how many chains to place (default: %(default)s, as in the paper)",
        )
        return parser

    def take_action(self, parsed_args: argparse.Namespace) -> Table:
        from sfc_qplacer.experiments import results, simulation

        drawing = self.prepare(parsed_args.out)
        drivers = simulation.installed_drivers()
        if "exact" not in drivers:
            self.say(
                "Leaving out the driver `exact`: it needs OR-Tools, from the extra `exact`. "
                "The optimum then rests on adaptive_q's own proofs."
            )
        trials = simulation.simulate(parsed_args.tests, parsed_args.seed, drivers)
        results.write_csv(parsed_args.out / "simulation.csv", (trial.row() for trial in trials))
        if drawing:
            from sfc_qplacer.experiments import simulation_figures

            simulation_figures.draw(trials, parsed_args.out)
        return _table(simulation.summary(trials))


class Stream(_Experiment):
    """Let chains arrive and leave, and report how many a cloud accepts as load rises."""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        add = parser.add_argument
        add(
            "chains",
            metavar="CHAIN",
            nargs="*",
            help="chain files, each with its max_latency (default: the paper's random chains)",
        )
        add("--inventory", metavar="FILE", help="the cloud (default: the paper's 54 hosts)")
        add(
            "--weights",
            metavar="W,...",
            type=_each(shapes.positive),
            help="how often each chain file arrives, in proportion (default: all alike)",
        )
        add(
            "--ingress",
            metavar="SITE",
            action="append",
            default=[],
            help="let chains enter at this site, not at their own; repeat it to spread them",
        )
        add(
            "--add-host",
            metavar="SITE[:VCPUS:MEMORY_MB]",
            action="append",
            default=[],
            help="report what one more host at this site would buy; repeat it to compare "
            "(default size: that of the roomiest host at a site of the same kind)",
        )
        add(
            "--driver",
            metavar="NAME",
            action="append",
            help="a driver to run, or `spreading` for Nova's default; repeat it for several "
            f"(default: {', '.join(STREAM_DRIVERS)})",
        )
        add(
            "--loads",
            metavar="PERCENT,...",
            type=_each(shapes.whole(1, _MOST_LOAD)),
            default=STREAM_LOADS,
            help="the vCPUs offered, in percent of those free at the edge "
            f"(default: {','.join(map(str, STREAM_LOADS))})",
        )
        add(
            "--arrivals",
            metavar="N",
            type=typed(shapes.whole(1, 1_000_000)),
            default=500,
            help="how many chains are counted at each load (default: %(default)s)",
        )
        add(
            "--time-limit",
            metavar="SECONDS",
            type=typed(shapes.positive),
            default=DEFAULT_TIME_LIMIT,
            help="how long a driver may take for one chain (default: %(default)s)",
        )
        return parser

    def take_action(self, parsed_args: argparse.Namespace) -> Table:
        from sfc_qplacer.experiments import mix, results, running, stream, workload

        args = parsed_args
        drivers = list(dict.fromkeys(args.driver or STREAM_DRIVERS))
        for name in drivers:
            running.contender(name)
        cloud = (
            load_inventory(args.inventory)
            if args.inventory
            else workload.paper_cloud(random.Random(args.seed))
        )
        vcpus = stream.edge_vcpus(cloud)
        weights = args.weights or [1] * len(args.chains)
        if len(weights) != len(args.chains):
            raise InvalidInput("", "--weights", f"needs one for each of {len(args.chains)} chains")
        if args.chains:
            chains = mix.mix_of(list(map(load_chain, args.chains)), weights, cloud, args.ingress)
        else:
            chains = mix.sample_mix(cloud, args.ingress, args.seed)
        clouds = {stream.AS_IT_IS: cloud, **dict(_grown(cloud, args.add_host))}
        size = chains.mean_vcpus(cloud)
        self.say(f"A load of 100% is {vcpus} vCPUs: {vcpus / size:.1f} chains.")
        drawing = self.prepare(args.out)

        offered = stream.Stream(clouds, chains, args.arrivals, args.seed, args.time_limit)
        points = stream.study(offered, drivers, sorted(set(args.loads)))
        results.write_csv(args.out / "stream.csv", (point.row() for point in points))
        if drawing:
            from sfc_qplacer.experiments import stream_figures

            stream_figures.draw(points, args.out)
        if late := sum(point.out_of_time for point in points):
            self.say(f"{late} chains count as refused because a driver ran out of time.")
        if args.add_host and not any(point.gain.low > 0 for point in points):
            self.say("No gain stands out from chance. More --arrivals would show a small one.")
        return _table(stream.summary(points))


def _grown(cloud: Inventory, requests: Sequence[str]) -> Iterator[tuple[str, Inventory]]:
    from sfc_qplacer.experiments.growth import with_another_host

    for request in requests:
        site, *numbers = [request] if request in cloud.sites else request.rsplit(":", 2)
        if len(numbers) == 1 or not all(number.isdecimal() for number in numbers):
            cause = f"write SITE, or SITE:VCPUS:MEMORY_MB in whole numbers, not {request!r}"
            raise InvalidInput("", "--add-host", cause)
        size = dict(zip((VCPU, MEMORY_MB), map(int, numbers), strict=False))
        grown, host = with_another_host(cloud, site, size)
        memory = f", {host.free[MEMORY_MB]} MB" if MEMORY_MB in host.free else ""
        yield f"another host at {site} ({host.free.get(VCPU, 0)} vCPUs{memory})", grown


def _table(rows: Sequence[dict[str, Any]]) -> Table:
    return list(rows[0]), [list(row.values()) for row in rows]


def _each(shape: Callable[[str], T]) -> Callable[[str], list[T]]:
    return lambda text: list(map(typed(shape), text.split(",")))
