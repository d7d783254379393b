"""`sfc-qplacer place`."""

import argparse
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sfc_qplacer.cli import options, output
from sfc_qplacer.cli.arguments import typed
from sfc_qplacer.cli.place_inputs import PlaceInputs
from sfc_qplacer.conf.placement import driver_from
from sfc_qplacer.descriptors import shapes
from sfc_qplacer.descriptors.resources import SIZE_KEYS
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.placement import rounded
from sfc_qplacer.placing import place


class Place(output.ShowReport):
    """Choose a host for each VNF of a chain. Nothing is deployed, and nothing is held."""

    def get_parser(self, prog_name: str) -> argparse.ArgumentParser:
        parser = super().get_parser(prog_name)
        add = parser.add_argument
        add("descriptor", metavar="CHAIN_OR_VNFFGD", help="A chain file, or a legacy VNFFGD.")
        add("--inventory", metavar="FILE", help="Place on this inventory, not on a live cloud.")
        options.add_cloud_options(parser)
        add(
            "--vnfd",
            metavar="[NAME=]FILE",
            action="append",
            default=[],
            help="The legacy VNFD of a forwarder; repeat it. (Default name: its template_name.)",
        )
        add("--param-file", metavar="FILE", help="Inputs for the VNFFGD and all its VNFDs.")
        add(
            "--ingress",
            metavar="SITE",
            type=typed(shapes.name),
            help="Where traffic enters. (Default: the file's, or the classifier's source port's.)",
        )
        add("--egress", metavar="SITE", type=typed(shapes.name), help="Where it leaves.")
        add(
            "--max-latency",
            metavar="LATENCY",
            type=typed(shapes.number),
            help="Refuse the chain rather than exceed this.",
        )
        add("--driver", help="The placement driver. (Default: [sfc_qplacer] driver.)")
        add(
            "--seed",
            metavar="N",
            type=typed(shapes.whole(most=2**64)),
            help="The driver's seed. (Default: [sfc_qplacer] seed.)",
        )
        add(
            "--time-limit",
            metavar="SECONDS",
            type=typed(shapes.positive),
            help="The driver's time. (Default: [sfc_qplacer] time_limit.)",
        )
        add("--episodes", action="store_true", help="Also print the latency of each episode.")
        add("--plot", metavar="FILE", help="Draw the placement to a .png, .svg or .pdf file.")
        options.add_config_options(parser)
        return parser

    def take_action(self, parsed_args: argparse.Namespace) -> tuple[Sequence[str], Iterable[Any]]:
        conf = options.conf_from(parsed_args)
        driver = driver_from(conf, parsed_args.driver)
        if parsed_args.episodes:
            driver.report_episodes = True
        chain, inventory = PlaceInputs(parsed_args, self.app.stderr).read()
        output.warn(self.app.stderr, _unlimited_resources(chain, inventory))
        placement = place(
            chain,
            inventory,
            driver,
            seed=conf.sfc_qplacer.seed if parsed_args.seed is None else parsed_args.seed,
            time_limit=parsed_args.time_limit or conf.sfc_qplacer.time_limit,
        )
        if parsed_args.plot:
            from sfc_qplacer.plotting import save_plot

            save_plot(placement, parsed_args.plot)
        report = placement.report()
        if parsed_args.episodes:
            report["episodes"] = [
                {"episode": number, "latency": rounded(latency) if latency < math.inf else None}
                for number, latency in enumerate(placement.episodes, 1)
            ]
        return self.dict2columns(report)


def _unlimited_resources(chain: Chain, inventory: Inventory) -> Iterator[str]:
    """A misspelt resource class would otherwise pass unnoticed."""
    for vnf in chain.vnfs:
        for resource in sorted(vnf.demands.keys() - inventory.limited - set(SIZE_KEYS.values())):
            yield f"{vnf.name} asks for {resource}, which no host lists, so it limits nothing"
