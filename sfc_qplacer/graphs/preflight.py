"""Check a graph and all that it names, before anything is created, and write its recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.cloud.inventory import Snapshot
from sfc_qplacer.graphs import sfc_rules
from sfc_qplacer.graphs.caller import Caller
from sfc_qplacer.graphs.errors import Forbidden
from sfc_qplacer.graphs.ingress import with_ingress
from sfc_qplacer.graphs.lookups import Lookups
from sfc_qplacer.graphs.mapping import Mapper, Running
from sfc_qplacer.graphs.quota import Quota
from sfc_qplacer.graphs.recipe import Boot, Install, Recipe, require_storable
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.lcm import packages, vim
from sfc_qplacer.model.blueprint import Blueprint, Classifier, ForwardingPath, Stop
from sfc_qplacer.model.chain import Chain, Vnf
from sfc_qplacer.model.resolve import resolve


class Preflight:
    """In a dry run, what only deployment needs may be left out, and earns a warning."""

    def __init__(
        self,
        runtime: Runtime,
        caller: Caller,
        blueprint: Blueprint,
        mapping: Mapping[str, str],
        dry_run: bool,
    ) -> None:
        self._service = runtime.service.for_request(caller.request_id)
        self._cloud = cloud = runtime.cloud_of(caller)
        self._lookups = Lookups(cloud, caller, source := blueprint.chain.source)
        self._dry_run = dry_run
        self._warnings = list(blueprint.warnings)
        #: The network of each port, by VNF and port name.
        self._networks: dict[tuple[str, str | None], str] = {}
        #: Glance's record of each VNF's image.
        self.images: dict[str, Json] = {}

        blueprint, expanded = packages.expand(blueprint, cloud, running=mapping.keys())
        for vnf in blueprint.chain.vnfs:
            self._require_allowed(vnf, caller)
        mapper = Mapper(runtime, cloud, caller.project_id, self._lookups, blueprint, expanded)
        self.mapped: dict[str, list[Running]] = mapper.resolve(mapping)
        paths = tuple(self._path(blueprint, path) for path in blueprint.paths)
        installs = {
            name: self._install(name, each, paths)
            for name, each in expanded.items()
            if not each.vdus.keys() <= self.mapped.keys()
        }
        if installs:
            aliases = runtime.conf.sfc_qplacer.vim_auth_urls
            vim.require_steerable(cloud, self._service, caller.project_id, aliases)
        packaged = {vnf for each in installs.values() for vnf in each.vdus}
        boots = self._boots(blueprint, packaged | self.mapped.keys())
        self._check_chains(paths, source, runtime.conf.sfc_qplacer.sfc_backend == "ovs")
        self._quota = Quota(cloud, caller.project_id)
        vnfs = (
            replace(vnf, replicas=len(self.mapped[vnf.name])) if vnf.name in self.mapped else vnf
            for vnf in blueprint.chain.vnfs
        )
        chain = replace(blueprint.chain, vnfs=tuple(vnfs))
        require_storable(chain)
        self.recipe = Recipe(
            chain, paths, boots, installs, (*self._warnings, *self._lookups.warnings)
        )

    def finish(self, chain: Chain, snapshot: Snapshot) -> Chain:
        """Make the checks that need the inventory, and give the chain its ingress."""
        chain = with_ingress(Blueprint(chain, self.recipe.paths), self._service, snapshot)
        ends = replace(self.recipe.chain, ingress=chain.ingress, paths=chain.paths)
        self.recipe = replace(self.recipe, chain=ends)
        chain = resolve(chain, snapshot.inventory)
        flavors = {flavor.name: flavor for flavor in snapshot.inventory.flavors}
        for vnf in chain.vnfs:
            if vnf.name in self.recipe.boots:
                has = flavors[vnf.flavor].demands if vnf.flavor else {}
                if unclaimed := sorted(vnf.demands.keys() - has.keys()):
                    cause = f"Nova claims {', '.join(unclaimed)} only for a flavor that asks for it"
                    raise self._lookups.fault(f"{vnf.name}.flavor", f"{cause}; name one")
        self._quota.require_room(self.recipe, chain)
        return chain

    def _require_allowed(self, vnf: Vnf, caller: Caller) -> None:
        if vnf.running:
            raise self._lookups.fault(f"{vnf.name}.running", "name its server with --vnf-mapping")
        if not caller.may_pin_hosts and (vnf.host is not None or vnf.allowed_hosts is not None):
            raise Forbidden(f"{vnf.name} is pinned to a host, which only an admin may do")

    def _lacks(self, field: str, cause: str) -> None:
        fault = self._lookups.fault(field, cause)
        if not self._dry_run:
            raise fault
        self._warnings.append(f"it can't be deployed yet: {fault}")

    def _install(
        self, name: str, expanded: packages.Expanded, paths: Sequence[ForwardingPath]
    ) -> Install:
        if mapped := expanded.vdus.keys() & self.mapped.keys():
            raise self._lookups.fault(min(mapped), f"map all of package {name}, or none of it")
        images = {image: self._lookups.image(image, f"{name}.vnfd_id") for image in expanded.images}
        self.images |= {vnf: images[image] for vnf, image in expanded.boot_images.items()}
        image_ids = {vnf: self.images[vnf]["id"] for vnf in expanded.boot_images}
        package = replace(expanded.package, networks=self._connect(name, expanded, paths))
        return Install(package, dict(expanded.vdus), image_ids)

    def _connect(
        self, name: str, expanded: packages.Expanded, paths: Sequence[ForwardingPath]
    ) -> dict[str, str]:
        """Return the network id of each of a package's external connection points.

        A VNFFGD names no networks, so by default they join the traffic that they serve.
        """
        stops = [(path, stop) for path in paths for stop in path.stops if stop.vnf in expanded.vdus]
        networks = {}
        for port, given in expanded.networks.items():
            passing = [(p, s) for p, s in stops if port in (s.ingress_port, s.egress_port)]
            sources = (
                self._networks["", str(each.match["logical_source_port"])]
                for path, _ in passing or stops
                for each in path.classifiers
                if "logical_source_port" in each.match
            )
            if not (network := given or next(sources, None)):
                self._lacks(f"{name}.networks", f"none is given for {port}")
                continue
            networks[port] = self._lookups.network(network, f"{name}.networks")["id"]
            self._networks |= {(stop.vnf, port): networks[port] for _, stop in passing}
            if not (given or passing):
                self._warnings.append(
                    f"{name}.networks gives none for {port}, so it joins the source port's network"
                )
        return networks

    def _boots(self, blueprint: Blueprint, others: set[str]) -> dict[str, Boot]:
        boots = {}
        for vnf in blueprint.chain.vnfs:
            if vnf.name in others:
                continue
            if (server := blueprint.servers.get(vnf.name)) is None:
                self._lacks(f"{vnf.name}.image", "is missing; give it an image, or map it")
                continue
            boot = boots[vnf.name] = self._lookups.boot(vnf.name, server)
            if boot.has_fixed_address and vnf.replicas > 1:
                raise self._lookups.fault(vnf.name, "replicas can't share a fixed address")
            self.images[vnf.name] = self._lookups.image(server.image, f"{vnf.name}.image")
            self._networks |= {(vnf.name, port["name"]): port["network_id"] for port in boot.ports}
        return boots

    def _path(self, blueprint: Blueprint, path: ForwardingPath) -> ForwardingPath:
        stops = tuple(self._stop(blueprint, stop) for stop in path.stops)
        classifiers = tuple(self._classifier(path, each) for each in path.classifiers)
        return replace(path, stops=stops, classifiers=classifiers)

    def _stop(self, blueprint: Blueprint, stop: Stop) -> Stop:
        server, replicas = blueprint.servers.get(stop.vnf), self.mapped.get(stop.vnf, [])
        names = [port.name for port in server.ports] if server else []
        names += replicas[0].ports if replicas else []
        ingress = stop.ingress_port or next(iter(names), None)
        egress = stop.egress_port or ingress
        if ingress is None and (server or replicas):
            self._lacks(f"{stop.vnf}.network", "is missing: a VNF on a path needs a port")
        for name, each in ((name, each) for name in (ingress, egress) for each in replicas):
            if name not in each.ports:
                cause = f"its server has no port {name!r}, only {', '.join(each.ports)}"
                raise self._lookups.fault(stop.vnf, cause)
            self._networks[stop.vnf, name] = each.ports[name]["network_id"]
        return replace(stop, ingress_port=ingress, egress_port=egress)

    def _classifier(self, path: ForwardingPath, classifier: Classifier) -> Classifier:
        match = dict(classifier.match)
        for key in match.keys() & {"logical_source_port", "logical_destination_port"}:
            port = self._lookups.port(str(match[key]), f"{path.name}.{classifier.name}.{key}")
            match[key] = port["id"]
            self._networks["", port["id"]] = port["network_id"]
        return Classifier(classifier.name, match)

    def _check_chains(self, paths: tuple[ForwardingPath, ...], source: str, ovs: bool) -> None:
        if ovs:
            for field, cause in sfc_rules.lacking_for_ovs(paths):
                self._lacks(field, cause)
            sfc_rules.require_one_subnet(self._cloud, paths, self._networks, source)
        sfc_rules.require_consistent(paths, source)
        sfc_rules.require_no_conflict(self._cloud, paths)
        for path in paths:
            if all(stop.vnf in self.mapped for stop in path.stops):
                ports = [self.mapped[stop.vnf][0].ports for stop in path.stops]
                sfc_rules.require_no_twin(self._cloud, path, ports)
