"""Options that several commands share, and what they stand for."""

import argparse
import os
from typing import TYPE_CHECKING

from oslo_config import cfg

from sfc_qplacer import conf as configuration
from sfc_qplacer.descriptors.topology_file import Topology, load_topology
from sfc_qplacer.model.errors import InvalidInput

if TYPE_CHECKING:
    from sfc_qplacer.cloud.client import Cloud


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config-file",
        metavar="FILE",
        action="append",
        help="A file with an [sfc_qplacer] section; repeat it, and later files win. "
        "(Default: tacker.conf, then sfc-qplacer.conf, from the usual places.)",
    )


def conf_from(parsed_args: argparse.Namespace) -> cfg.ConfigOpts:
    files = parsed_args.config_file or _default_config_files()
    try:
        conf = configuration.load(files)
        dict(conf[configuration.GROUP])  # oslo.config checks a value only when it is read.
    except (cfg.Error, OSError, UnicodeError) as error:
        raise InvalidInput(", ".join(files), "", str(error)) from None
    return conf


def _default_config_files() -> list[str]:
    found = (
        *cfg.find_config_files("tacker", "sfc-qplacer"),
        *cfg.find_config_files("sfc-qplacer", "sfc-qplacer"),
    )
    # tacker.conf holds passwords, so most users may not read it.
    return [path for path in dict.fromkeys(found) if os.access(path, os.R_OK)]


def add_os_cloud(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--os-cloud",
        metavar="NAME",
        help="A cloud of clouds.yaml. (Default: OS_CLOUD, or the other OS_* variables.)",
    )


def add_cloud_options(parser: argparse.ArgumentParser) -> None:
    add_os_cloud(parser)
    parser.add_argument(
        "--topology",
        metavar="FILE",
        help="Hop latencies and links of the live cloud. (Default: [sfc_qplacer] topology_file.)",
    )


def cloud_from(parsed_args: argparse.Namespace) -> "Cloud":
    from sfc_qplacer.cloud.credentials import connect

    return connect(parsed_args.os_cloud)


def topology_from(parsed_args: argparse.Namespace) -> Topology:
    path = parsed_args.topology or conf_from(parsed_args).sfc_qplacer.topology_file
    return load_topology(path) if path else Topology()
