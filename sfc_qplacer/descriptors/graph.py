"""Join a VNFFGD and the VNFDs of its forwarders into one blueprint."""

import itertools
from collections.abc import Callable, Mapping

from sfc_qplacer.descriptors import limits, vnfd, vnffgd
from sfc_qplacer.descriptors.chain_file import require_within_limits
from sfc_qplacer.descriptors.document import Document
from sfc_qplacer.descriptors.faults import Fault, at, describe, reading, require_distinct, stranger
from sfc_qplacer.descriptors.shapes import Record
from sfc_qplacer.descriptors.tosca import NODES, Notes, Template
from sfc_qplacer.descriptors.vnfd import LegacyVnfd
from sfc_qplacer.descriptors.vnffgd import GraphPath, Step
from sfc_qplacer.model.blueprint import Blueprint, ForwardingPath, Package, Server, Stop
from sfc_qplacer.model.chain import Chain, Path, Vnf

#: Finds what a forwarder's name stands for: a legacy VNFD, a VNF package, or nothing.
Lookup = Callable[[str], Document | Package | None]
Forwarders = Mapping[str, LegacyVnfd | Package]


def blueprint_from(document: Document, vnfds: Lookup, params: Record, deploying: bool) -> Blueprint:
    notes = Notes()
    with reading(document.source):
        template = Template(document, params, notes, deploying)
        template.require_inputs(vnffgd.needed_to_deploy if deploying else vnffgd.needed_to_place)
        graph = vnffgd.vnffgd_from(template)
        forwarders: dict[str, LegacyVnfd | Package] = {}
        members: dict[str, tuple[Vnf, ...]] = {}
        for path in graph.paths:
            for index, step in enumerate(path.steps):
                if step.forwarder not in forwarders:
                    with at(*NODES, path.name, "properties", "path", index, "forwarder"):
                        found = _find(step.forwarder, vnfds, params, template)
                    forwarders[step.forwarder] = found
                    members[step.forwarder] = _vnfs(step.forwarder, found)
                    require_within_limits([vnf for each in members.values() for vnf in each])
        paths = tuple(_forwarding_path(path, forwarders) for path in graph.paths)
        vnfs = [vnf for each in members.values() for vnf in each]
        require_distinct("VNF name", (vnf.name for vnf in vnfs))

    routes = tuple(Path(tuple(stop.vnf for stop in path.stops), path.name) for path in paths)
    order = list(dict.fromkeys(name for route in routes for name in route.vnfs))
    vnfs.sort(key=lambda vnf: order.index(vnf.name) if vnf.name in order else limits.VNFS)
    legacy = {label: found for label, found in forwarders.items() if isinstance(found, LegacyVnfd)}
    chain = Chain(
        graph.name,
        None,
        tuple(vnfs),
        paths=routes,
        affinity=tuple(g for each in legacy.values() for g in each.groups["affinity"]),
        anti_affinity=tuple(g for each in legacy.values() for g in each.groups["anti-affinity"]),
        source=document.source,
    )
    servers: dict[str, Server] = {}
    for label, each in legacy.items():
        steps = (step for path in graph.paths for step in path.steps if step.forwarder == label)
        with reading(each.source):
            servers |= each.servers({step.capability for step in steps})
    return Blueprint(
        chain,
        paths,
        servers,
        {label: found for label, found in forwarders.items() if isinstance(found, Package)},
        {label: tuple(vnf.name for vnf in each) for label, each in members.items()},
        notes.warnings(),
    )


def _find(forwarder: str, vnfds: Lookup, params: Record, graph: Template) -> LegacyVnfd | Package:
    found = vnfds(forwarder)
    if found is None:
        raise Fault(f"there is no VNFD or VNF package named {describe(forwarder)}")
    if isinstance(found, Package):
        return found
    with reading(found.source):
        template = Template(found, params, graph.notes, graph.deploying)
        template.require_inputs(vnfd.needed_to_deploy if graph.deploying else vnfd.needed_to_place)
        return LegacyVnfd(template, forwarder)


def _vnfs(forwarder: str, found: LegacyVnfd | Package) -> tuple[Vnf, ...]:
    if isinstance(found, Package):
        return (Vnf(forwarder, vnfd_id=found.vnfd_id),)
    return tuple(found.vnfs.values())


def _forwarding_path(path: GraphPath, forwarders: Forwarders) -> ForwardingPath:
    """Two steps in a row at one VNF are its way in and its way out."""

    def vnf_of(numbered: tuple[int, Step]) -> str:
        index, (forwarder, point, _) = numbered
        found = forwarders[forwarder]
        if isinstance(found, Package):
            return forwarder
        if point not in found.bindings:
            kind = f"connection point of {describe(forwarder)}:"
            raise stranger(kind, point, found.bindings, index, "capability")
        return found.vnfs[found.bindings[point]].name

    stops: list[Stop] = []
    with at(*NODES, path.name, "properties", "path"):
        for vnf, run in itertools.groupby(enumerate(path.steps), vnf_of):
            if isinstance(forwarders.get(vnf), Package):  # its VDUs are known only later
                stops += (Stop(vnf, s.capability, s.capability, s.sfc_encap) for _, s in run)
                continue
            (index, way_in), *rest = run
            again = any(stop.vnf == vnf for stop in stops)
            if again or len(rest) > 1:
                cause = f"a path passes {describe(vnf)} once: in, and out in the next entry"
                raise Fault(cause, index if again else index + 2)
            way_out = rest[0][1] if rest else way_in
            stops.append(Stop(vnf, way_in.capability, way_out.capability, way_in.sfc_encap))
    return ForwardingPath(
        path.name, tuple(stops), path.classifiers, path.symmetrical, path.correlation
    )
