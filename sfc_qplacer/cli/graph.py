"""`openstack vnf graph create|list|show|delete|heal`."""

import argparse
from pathlib import Path
from typing import Any, ClassVar

from sfc_qplacer.cli import output
from sfc_qplacer.cli.arguments import typed
from sfc_qplacer.cli.graph_api_command import ApiCommand, CreateCommand, Json, ListCommand, Table
from sfc_qplacer.descriptors import shapes
from sfc_qplacer.model.errors import Error


class _GraphCommand(ApiCommand):
    def follow(self, graph_id: str, name: str) -> Json | None:
        """Wait for the work on a graph to end, telling each step on standard error."""
        told = None

        def tell(graph: Json) -> None:
            nonlocal told
            if told != (step := graph["progress"] or graph["status"]):
                self.note(f"{name}: {step}")
                told = step

        return self.api.wait(graph_id, tell)


class _Deploying(_GraphCommand, output.ShowReport):
    def add_run_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--dry-run", action="store_true", help="Show the plan, and change nothing"
        )
        parser.add_argument(
            "--wait", action="store_true", help="Show progress until it is done; fail if it fails"
        )

    def conclude(self, args: argparse.Namespace, result: Json) -> Table:
        output.warn(self.app.stderr, told := result.get("warnings", ()))
        if args.wait and not args.dry_run:
            name = result["name"]
            if (graph := self.follow(result["id"], name)) is None:
                raise Error(f"graph {name!r} was deleted meanwhile")
            if graph["status"] != "ACTIVE" or graph["reason"]:
                raise Error(f"graph {name!r} ended {graph['status']}: {graph['reason']}")
            output.warn(self.app.stderr, (line for line in graph["warnings"] if line not in told))
            result = graph
        return list(result), list(result.values())


class CreateGraph(_Deploying, CreateCommand):
    """Place a forwarding graph's VNFs, start them and chain them"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--vnffgd-template", metavar="<file>", help="A VNFFGD or a chain file")
        source.add_argument("--vnffgd-name", metavar="<name>", help="A registered one, by name")
        source.add_argument("--vnffgd-id", metavar="<id>", help="A registered one, by ID")
        parser.add_argument(
            "--param-file", metavar="<file>", help="The inputs of the VNFFGD and of its VNFDs"
        )
        parser.add_argument(
            "--vnf-mapping",
            metavar="<vnfd>:<vnf>,...",
            action=_Mappings,
            help="Use a running server or VNF instance (name or ID) in place of a new VNF",
        )
        parser.add_argument(
            "--symmetrical", action="store_true", help="Steer replies through the VNFs too"
        )
        parser.add_argument(
            "--ingress",
            metavar="<site>",
            help="Where traffic enters (default: the site of the classifier's source port)",
        )
        parser.add_argument("--egress", metavar="<site>", help="Where traffic leaves")
        parser.add_argument(
            "--max-latency",
            metavar="<latency>",
            type=typed(shapes.number),
            help="Refuse any slower placement",
        )
        self.add_run_options(parser)
        return parser

    def take_action(self, args: argparse.Namespace) -> Table:
        passed_on = (
            *("vnffgd_name", "vnffgd_id", "vnf_mapping", "symmetrical"),
            *("ingress", "egress", "max_latency", "dry_run"),
        )
        fields = {name: getattr(args, name) for name in passed_on}
        files = {"template": args.vnffgd_template, "parameters": args.param_file}
        return self.conclude(args, self.create(args, fields, files))


class HealGraph(_Deploying):
    """Replace a graph's lost VNFs, around those that still run, and repair its chain"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("graph", metavar="<graph>", help="Its name or ID")
        parser.add_argument(
            "--avoid-host",
            metavar="<host>",
            action="append",
            default=[],
            help="Also replace the VNFs on this host, before they are removed (admin only; "
            "repeat for more hosts)",
        )
        self.add_run_options(parser)
        return parser

    def take_action(self, args: argparse.Namespace) -> Table:
        graph_id = self.api.show("graphs", args.graph)["id"]
        body = {"avoid_hosts": args.avoid_host, "dry_run": args.dry_run}
        return self.conclude(args, self.api.heal(graph_id, body))


class ListGraphs(ListCommand):
    """List forwarding graphs"""

    columns: ClassVar = {
        "ID": "id",
        "Name": "name",
        "VNFFGD ID": "vnffgd_id",
        "Status": "status",
        "Latency": "latency",
    }
    long_columns: ClassVar = {
        "Optimal": "optimal",
        "Reason": "reason",
        "Description": "description",
        "Project ID": "project_id",
        "Created At": "created_at",
    }
    filters = (*ListCommand.filters, "status", "host")

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument(
            "--status", metavar="<status>", type=str.upper, help="List only those in this status"
        )
        parser.add_argument(
            "--host", metavar="<host>", help="List only those with a VNF on this host (admin only)"
        )
        return parser


class ShowGraph(ApiCommand, output.ShowReport):
    """Show a graph's status, where its VNFs run, its latency and its health"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("graph", metavar="<graph>", help="Its name or ID")
        parser.add_argument(
            "--export",
            metavar="<folder>",
            type=Path,
            help="Save the inventory, chain and seed of its latest placement in a new folder, "
            "to replay the decision offline (admin only)",
        )
        return parser

    def take_action(self, args: argparse.Namespace) -> Table:
        graph = self.api.show("graphs", args.graph)
        if args.export:
            from sfc_qplacer.cli.replay import export

            self.note(f"To replay it, run: sh {export(self.api.replay(graph['id']), args.export)}")
        return list(graph), list(graph.values())


class DeleteGraph(_GraphCommand):
    """Delete graphs, with all that they created; mapped VNFs are left running"""

    def get_parser(self, prog_name: str) -> Any:
        parser = super().get_parser(prog_name)
        parser.add_argument("graphs", metavar="<graph>", nargs="+", help="Names or IDs")
        parser.add_argument(
            "--wait", action="store_true", help="Show progress until all is gone; fail if it stays"
        )
        parser.add_argument(
            "--force", action="store_true", help="Has no effect: any graph can be deleted"
        )
        return parser

    def take_action(self, args: argparse.Namespace) -> int:
        pending: dict[str, str] = {}

        def start(name: str) -> None:
            if graph_id := self.api.delete_graph(name):
                pending[name] = graph_id

        def finish(name: str) -> None:
            if graph := self.follow(pending[name], name):
                raise Error(f"graph {name!r} ended {graph['status']}: {graph['reason']}")

        refused = self.each(args.graphs, start)
        failed = self.each(pending, finish) if args.wait else 0
        return refused or failed


class _Mappings(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        mapping = dict(getattr(namespace, self.dest) or {})
        for pair in filter(str.strip, values.split(",")):
            vnfd, _, vnf = map(str.strip, pair.partition(":"))
            if not (vnfd and vnf):
                raise argparse.ArgumentError(self, f"{pair!r} is not of the form VNFD:VNF")
            if mapping.setdefault(vnfd, vnf) != vnf:
                raise argparse.ArgumentError(self, f"{vnfd!r} is mapped twice")
        setattr(namespace, self.dest, mapping)
