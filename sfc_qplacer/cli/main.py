"""The `sfc-qplacer` program: it finds a command, runs it, and turns errors into exit statuses."""

import importlib.metadata
import io
import logging
import sys
from collections.abc import Sequence
from typing import Any

from cliff import app, commandmanager, help
from oslo_config import cfg

from sfc_qplacer.cli import output
from sfc_qplacer.cli.statuses import DONE, outcome

PROGRAM = "sfc-qplacer"

LOG = logging.getLogger(__name__)


class _Commands(commandmanager.CommandManager):
    def load_commands(self, namespace: str) -> None:
        # cliff would import every command, and with them SQLAlchemy and the cloud's clients.
        self.group_list.append(namespace)
        for entry_point in importlib.metadata.distribution(PROGRAM).entry_points:
            if entry_point.group == namespace:
                self.commands[entry_point.name.replace("_", " ")] = entry_point


class Shell(app.App):
    NAME = PROGRAM

    def __init__(self, **streams: Any) -> None:
        super().__init__(
            description="Decide which compute host each VNF of a service function chain runs on.",
            version=importlib.metadata.version(PROGRAM),
            command_manager=_Commands("sfc_qplacer.commands"),
            deferred_help=True,
            **streams,
        )

    def configure_logging(self) -> None:
        """Show bare warnings; or, when asked for more, a log in OpenStack's usual form."""
        verbose = self.options.debug or self.options.verbose_level > self.DEFAULT_VERBOSE_LEVEL
        if not verbose and not self.options.log_file:
            logging.basicConfig(stream=self.stderr, format="%(message)s", force=True)
            return
        from oslo_log import log

        # Not the config file's options: those may point at tacker-server's own log.
        conf = cfg.ConfigOpts()
        log.register_options(conf)
        conf([], default_config_files=[], default_config_dirs=[])
        conf.set_override("debug", self.options.debug or self.options.verbose_level > 2)
        conf.set_override("log_file", self.options.log_file)
        conf.set_override("use_stderr", verbose)
        log.setup(conf, PROGRAM, fix_eventlet=False)

    def interact(self) -> None:
        self.parser.error("name a command; --help lists them")

    def run_subcommand(self, argv: list[str]) -> int:
        try:
            try:
                factory, name, arguments = self.command_manager.find_command(argv)
            except ValueError:
                return super().run_subcommand(argv)  # It suggests the nearest command.
            command = factory(self, self.options, cmd_name=name)
            return command.run(command.get_parser(f"{PROGRAM} {name}").parse_args(arguments))
        except help.HelpExit:
            return DONE
        except BrokenPipeError:
            raise
        except Exception as error:
            LOG.debug("The command failed.", exc_info=True)
            status, message = outcome(error)
            output.tell(self.stderr, message)
            return status


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a name's letters.
    return Shell().run(list(sys.argv[1:] if argv is None else argv))
