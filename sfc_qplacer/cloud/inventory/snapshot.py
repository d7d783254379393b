"""Read Nova and Placement side by side, and put their answers together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sfc_qplacer.cloud import flavors, placement
from sfc_qplacer.cloud.client import Cloud, Json
from sfc_qplacer.cloud.credentials import sign_in
from sfc_qplacer.cloud.hypervisors import Aggregate, Hypervisor, read_aggregates, read_hypervisors
from sfc_qplacer.cloud.inventory import sites
from sfc_qplacer.cloud.inventory.capacity import Capacity, capacities
from sfc_qplacer.cloud.inventory.eligibility import Eligibility
from sfc_qplacer.cloud.inventory.filters import Filters
from sfc_qplacer.cloud.inventory.offers import Offer, complete, read_offers
from sfc_qplacer.cloud.inventory.survey import ANY_HOST, Survey
from sfc_qplacer.descriptors.topology_file import Topology
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import Flavor, Host

UNREGISTERED = "unknown to Placement"
_DISABLED = "COMPUTE_STATUS_DISABLED"
_OWNED = "OWNER_NOVA"


class Node(NamedTuple):
    """What it takes to address a host, which a driver needn't know."""

    name: str
    uuid: str
    service_host: str
    zone: str
    #: What its root provider has when empty; nothing if it is full in every class.
    capacity: Mapping[str, int]


@dataclass(frozen=True)
class Snapshot:
    inventory: Inventory
    nodes: Mapping[str, Node]
    #: By VNF name, the flavor in the inventory that allows for the VNF's image.
    image_flavors: Mapping[str, str] = field(default_factory=dict)

    def with_images(self, chain: Chain) -> Chain:
        """Return the chain with each VNF bound to what its image demands."""
        vnfs = (
            replace(vnf, flavor=self.image_flavors.get(vnf.name, vnf.flavor)) for vnf in chain.vnfs
        )
        return replace(chain, vnfs=tuple(vnfs))


def read_snapshot(
    cloud: Cloud,
    topology: Topology,
    *,
    project_id: str | None = None,
    chain: Chain | None = None,
    user: Cloud | None = None,
    images: Mapping[str, Json] | None = None,
    hypervisors_of: Callable[[Cloud], Sequence[Hypervisor]] = read_hypervisors,
) -> Snapshot:
    """Return the cloud as a project may use it; by default, the project of the credentials.

    With `chain`, Placement is asked only about the flavors that it needs. `user` is a member
    of the project, who sees its private flavors. `images` are Glance's records by VNF name;
    see `Snapshot.with_images`.
    """

    def offered(unwanted: Collection[str] = ()) -> list[Offer]:
        records = flavors.read_records(user or cloud, project_id)
        return read_offers(cloud, records, chain, images or {}, unwanted)

    own_project = sign_in(cloud)
    with ThreadPoolExecutor(3) as pool:
        reading = pool.submit(offered)
        first = pool.submit(placement.candidates, cloud, ANY_HOST)
        aggregates = pool.submit(read_aggregates, cloud)
        hypervisors = hypervisors_of(cloud)
    survey = Survey()
    survey.add(first.result())
    survey.complete(cloud, first.result(), {hypervisor.uuid for hypervisor in hypervisors})
    offers, unwanted = reading.result(), set[str]()
    while True:
        complete(cloud, offers, survey, least_limit=len(first.result().ways))
        snapshot = assemble(
            hypervisors, aggregates.result(), survey, offers, topology, project_id or own_project
        )
        # Where no host would take a bare size's flavor, its next choice must be asked about.
        asked = {offer.record["name"] for offer in offers if chain and offer.answer}
        plain = (flavor for flavor in snapshot.inventory.flavors if flavor.plain)
        useless = {flavor.name for flavor in plain if flavor.hosts == frozenset()}
        if useless & asked <= unwanted:
            return snapshot
        unwanted |= useless
        offers = offered(unwanted)


def assemble(
    hypervisors: Sequence[Hypervisor],
    aggregates: Sequence[Aggregate],
    survey: Survey,
    offers: Sequence[Offer],
    topology: Topology,
    project_id: str | None,
) -> Snapshot:
    takers = [None if offer.answer is None else survey.add(offer.answer) for offer in offers]
    # A reinstalled host can leave a record of the same name, which Placement doesn't know.
    named = {h.name: h for h in sorted(hypervisors, key=lambda h: h.uuid in survey.providers)}
    hypervisors = sorted(named.values())
    held, pools = capacities(hypervisors, survey)
    filters = Filters(hypervisors, aggregates)
    eligibility = Eligibility(hypervisors, held, survey, filters)
    known, image_flavors = _flavors(offers, list(map(eligibility.flavor, offers, takers)))

    closed = filters.closed_to(project_id) | _closed_by_placement(hypervisors, held, survey)
    racks = sites.racks(aggregates)
    hosts = [
        Host(
            hypervisor.name,
            hypervisor.zone,
            held[hypervisor.name].free,
            rack=racks.get(hypervisor.service_host),
            traits=held[hypervisor.name].traits,
            bandwidth_mbps=topology.nics.get(hypervisor.name, topology.nics.get("*")),
            unavailable=hypervisor.unavailable or closed.get(hypervisor.name, ""),
            parts=held[hypervisor.name].parts,
        )
        for hypervisor in hypervisors
    ]
    all_sites = sites.sites(hosts, sites.zones(hypervisors, aggregates), topology)
    inventory = Inventory(all_sites, topology.latency, topology.links, known, pools)
    return Snapshot(inventory, {h.name: _node(h, survey) for h in hypervisors}, image_flavors)


def _flavors(
    offers: Sequence[Offer], offered: Sequence[Flavor]
) -> tuple[tuple[Flavor, ...], dict[str, str]]:
    """Return the inventory's flavors, with one more wherever an image makes a difference."""
    known: dict[str, Flavor] = {}
    image_flavors = {}
    for offer, flavor in zip(offers, offered, strict=True):
        if offer.vnf is not None:
            if flavor != known[flavor.name]:
                name = f"{flavor.name} with image {offer.image['id']}"
                flavor = replace(flavor, name=name, plain=False)
            image_flavors[offer.vnf] = flavor.name
        known[flavor.name] = flavor
    return tuple(known.values()), image_flavors


def _closed_by_placement(
    hypervisors: Sequence[Hypervisor], held: Mapping[str, Capacity], survey: Survey
) -> dict[str, str]:
    traits = {h.name: held[h.name].traits for h in hypervisors if h.uuid in survey.providers}
    unowned = [name for name in traits if _OWNED not in traits[name]]
    # Nova requires the trait once every compute service is new enough to report it. The API
    # doesn't say when that is, so go by the majority.
    closed = dict.fromkeys(unowned, f"lacks {_OWNED}") if 2 * len(unowned) < len(traits) else {}
    closed |= {name: "disabled" for name in traits if _DISABLED in traits[name]}
    closed |= {h.name: UNREGISTERED for h in hypervisors if h.uuid in survey.unregistered}
    return closed


def _node(hypervisor: Hypervisor, survey: Survey) -> Node:
    resources = survey.providers.get(hypervisor.uuid, {}).get("resources", {})
    capacity = {name: figures["capacity"] for name, figures in resources.items()}
    return Node(
        hypervisor.name, hypervisor.uuid, hypervisor.service_host, hypervisor.zone, capacity
    )
