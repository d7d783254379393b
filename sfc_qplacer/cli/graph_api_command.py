"""What the commands that call the graph API have in common."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from osc_lib.command import command

from sfc_qplacer.cli import output
from sfc_qplacer.model.errors import Error, InvalidInput

if TYPE_CHECKING:
    from sfc_qplacer.cloud.graph_api import GraphApi

Json = dict[str, Any]
Table = tuple[Sequence[str], Iterable[Any]]


class ApiCommand(command.Command):
    #: The API's name for what the command works on.
    collection: ClassVar[str] = "graphs"

    @property
    def api(self) -> "GraphApi":
        client: GraphApi = self.app.client_manager.sfc_qplacer  # type: ignore[attr-defined]
        return client

    def run(self, parsed_args: argparse.Namespace) -> int:
        # The shell would exit with 1 for any exception.
        try:
            return super().run(parsed_args)
        except Error as error:
            if self.app.options.debug:
                self.log.exception("The command failed")
            return self.fail(error)

    def fail(self, error: Error) -> int:
        """Print an error, and return its exit status."""
        from sfc_qplacer.cli.statuses import outcome

        status, message = outcome(error)
        self.note(message)
        return status

    def note(self, text: str) -> None:
        output.tell(self.app.stderr, text)

    def each(self, targets: Iterable[str], act: Callable[[str], object]) -> int:
        """Act on every target, whatever becomes of the others; return the first bad status."""
        status = 0
        for target in targets:
            try:
                act(target)
            except Error as error:
                failure = self.fail(error)
                status = status or failure
        return status


class CreateCommand(ApiCommand, command.ShowOne):
    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("name", metavar="<name>", help="A name that is new in this project")
        parser.add_argument("--description", metavar="<description>", help="What it is for")
        parser.add_argument(
            "--tenant-id",
            metavar="<project-id>",
            help="Fail unless your token is scoped to this project, which will be the owner",
        )
        return parser

    def create(
        self, args: argparse.Namespace, fields: Json, files: Mapping[str, str | None]
    ) -> Json:
        """Send the fields that are set, and the text of each file that is named."""
        from sfc_qplacer.descriptors.document import read_text

        if args.tenant_id not in (None, self.app.client_manager.session.get_project_id()):
            cause = "nothing is created on another project's behalf; use --os-project-id"
            raise InvalidInput("", "--tenant-id", cause)
        paths = {key: path for key, path in files.items() if path is not None}
        texts = {key: read_text(path) for key, path in paths.items()}
        body = {"name": args.name, "description": args.description, **fields, **texts}
        try:
            return self.api.create(
                self.collection, {k: v for k, v in body.items() if v is not None}
            )
        except InvalidInput as error:
            # The API knows a file by its field in the body; the user knows it by its path.
            source = "" if error.source == "body" else paths.get(error.source, error.source)
            raise InvalidInput(source, error.field, error.cause) from None


class ListCommand(ApiCommand, command.Lister):
    #: Each column's heading and field; and those that `--long` adds.
    columns: ClassVar[Mapping[str, str]]
    long_columns: ClassVar[Mapping[str, str]]
    #: The options that are passed on as filters of the same name.
    filters: ClassVar[tuple[str, ...]] = ("name", "project_id")

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("--name", metavar="<name>", help="List only the one with this name")
        parser.add_argument("--long", action="store_true", help="List further fields")
        parser.add_argument(
            "--all-projects", action="store_true", help="List every project's (admin only)"
        )
        parser.add_argument(
            "--project-id", metavar="<project-id>", help="List this project's (admin only)"
        )
        return parser

    def take_action(self, args: argparse.Namespace) -> Table:
        query = {name: value for name in self.filters if (value := getattr(args, name)) is not None}
        columns = {**self.columns, **(self.long_columns if args.long else {})}
        if args.all_projects:
            query["all_projects"] = "true"
            columns["Project ID"] = "project_id"
        items = list(self.api.listing(self.collection, query))
        return list(columns), [[item[field] for field in columns.values()] for item in items]
