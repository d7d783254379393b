"""Read whatever describes a graph: a chain file, or a VNFFGD with its VNFDs."""

from dataclasses import replace

from sfc_qplacer.descriptors import chain_file, graph, limits, shapes, tosca, vnffgd
from sfc_qplacer.descriptors.document import Document
from sfc_qplacer.descriptors.faults import Fault, at, reading
from sfc_qplacer.descriptors.vnfd import LegacyVnfd
from sfc_qplacer.model.blueprint import Blueprint


def read_blueprint(
    document: Document,
    *,
    vnfds: graph.Lookup,
    params: Document | None = None,
    ingress: str | None = None,
    egress: str | None = None,
    max_latency: float | None = None,
    symmetrical: bool = False,
    deploying: bool = False,
) -> Blueprint:
    """Return a graph's blueprint, in which the given ends and budget replace the file's own.

    Without `deploying`, what only deployment needs may be missing.
    """
    values = tosca.parameters(params)
    if tosca.is_tosca(document):
        blueprint = graph.blueprint_from(document, vnfds, values, deploying)
    else:
        blueprint = chain_file.blueprint_from(document, deploying)
    with reading(""), at("max_latency"):
        budget = None if max_latency is None else shapes.number(max_latency)
    ends = shapes.given(ingress=ingress, egress=egress)
    unset: shapes.Record = dict.fromkeys(ends)
    paths = tuple(replace(path, **unset) for path in blueprint.chain.paths)
    overrides = shapes.given(max_latency=budget, paths=paths, **ends)
    return replace(
        blueprint,
        chain=replace(blueprint.chain, **overrides),
        paths=tuple(replace(p, symmetric=p.symmetric or symmetrical) for p in blueprint.paths),
    )


def forwarders(document: Document, params: Document | None = None) -> list[str]:
    """Return the names that `read_blueprint` will ask `vnfds` for."""
    if not tosca.is_tosca(document):
        return []
    values = tosca.parameters(params)
    with reading(document.source):
        template = tosca.Template(document, values, tosca.Notes(), deploying=False)
        template.require_inputs(vnffgd.needed_to_place)
        paths = vnffgd.vnffgd_from(template).paths
        names = list(dict.fromkeys(step.forwarder for path in paths for step in path.steps))
        if len(names) > limits.VNFS:
            raise Fault(f"has {len(names)} forwarders, over the limit of {limits.VNFS}")
        return names


def check_vnfd(document: Document) -> None:
    """Raise InvalidInput for whatever is wrong with a VNFD, whichever inputs it is given."""
    with reading(document.source):
        LegacyVnfd(tosca.Template(document, {}, tosca.Notes(), deploying=False), "VNF").servers(())


def check_vnffgd(document: Document) -> None:
    """The same for a VNFFGD or a chain file, whichever VNFDs it is given."""
    if not tosca.is_tosca(document):
        chain_file.blueprint_from(document)
        return
    with reading(document.source):
        template = tosca.Template(document, {}, tosca.Notes(), deploying=False)
        # Paths that are themselves made of inputs can be read only once those are given.
        if not any(map(vnffgd.needed_to_place, template.unset)):
            vnffgd.vnffgd_from(template)
