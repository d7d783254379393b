"""The flavors that a snapshot holds, and which of them Placement has to be asked about."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sfc_qplacer.cloud import placement
from sfc_qplacer.cloud.client import PLACEMENT, Cloud, Json, in_parallel
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.extra_specs import Request, request_for
from sfc_qplacer.cloud.flavors import flavor_from
from sfc_qplacer.cloud.inventory.capacity import free_amounts
from sfc_qplacer.cloud.inventory.survey import Survey
from sfc_qplacer.cloud.placement import Candidates
from sfc_qplacer.model.chain import Chain, Vnf
from sfc_qplacer.model.errors import Error
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.resolve import resolve
from sfc_qplacer.model.topology import Flavor

#: With the snapshot's other calls, this keeps within a session's ten connections.
_AT_ONCE = 5


@dataclass
class Offer:
    """A flavor, alone or with the image that one VNF boots on it."""

    record: Json
    image: Json
    request: Request
    #: The VNF whose image it is.
    vnf: str | None = None
    #: The hosts that have room for it now; None if Placement wasn't asked.
    answer: Candidates | None = None


def read_offers(
    cloud: Cloud,
    records: Sequence[Json],
    chain: Chain | None,
    images: Mapping[str, Json],
    unwanted: Collection[str] = (),
) -> list[Offer]:
    """`unwanted` names the flavors that no host would take, which a bare size passes over."""
    offers = {record["name"]: Offer(record, {}, request_for(record)) for record in records}
    asked = [
        offer
        for name, offer in offers.items()
        if chain is None or name in unwanted or offer.request.splits_a_class
    ]
    flavors = [
        (record, replace(flavor, hosts=frozenset()) if flavor.name in unwanted else flavor)
        for record in records
        for flavor in [flavor_from(record)]
    ]
    with_images = []
    for vnf in chain.vnfs if chain else ():
        image = images.get(vnf.name, {})
        if (name := _flavor_name(vnf, flavors, image)) is None:
            continue
        asked.append(offers[name])
        if image:
            record = offers[name].record
            with_images.append(Offer(record, image, request_for(record, image), vnf.name))

    queries = [tuple(sorted(offer.request.query().items())) for offer in asked + with_images]
    distinct = list(dict.fromkeys(queries))
    answers = in_parallel(lambda query: _ask(cloud, dict(query)), distinct, _AT_ONCE)
    for offer, query in zip(asked + with_images, queries, strict=True):
        offer.answer = answers[distinct.index(query)]
    return [*offers.values(), *with_images]


def complete(cloud: Cloud, offers: Sequence[Offer], survey: Survey, least_limit: int) -> None:
    """Ask again about each host that Placement's limit on candidates may have left out.

    The limit allows a candidate for each host, or the survey would have failed. It can still be
    used up early where a host offers several, as one with many GPUs does.
    """
    whole: dict[frozenset[tuple[str, str]], Candidates] = {}
    for offer in offers:
        if offer.answer is not None and len(offer.answer.ways) >= least_limit:
            if (key := frozenset(offer.request.query().items())) not in whole:
                whole[key] = _completed(cloud, offer.request, offer.answer, survey)
            offer.answer = whole[key]


def _completed(cloud: Cloud, request: Request, answer: Candidates, survey: Survey) -> Candidates:
    named = {provider["root_provider_uuid"] for provider in answer.providers.values()}
    if len(answer.ways) <= len(named - survey.sharing):
        return answer
    demands, traits, query = request.demands, request.traits, request.query()
    pools = [survey.providers[uuid] for uuid in survey.sharing]

    def may_take(providers: Sequence[Json]) -> bool:
        free = free_amounts(providers)
        has_room = all(sum(free.get(name, ())) >= amount for name, amount in demands.items())
        return has_room and traits <= {trait for each in providers for trait in each["traits"]}

    roots = [r for r, tree in survey.trees.items() if r not in named and may_take(tree + pools)]
    for more in in_parallel(lambda root: _ask(cloud, query | {"in_tree": root}), roots, _AT_ONCE):
        answer = Candidates([*answer.ways, *more.ways], {**answer.providers, **more.providers})
    return answer


def _flavor_name(vnf: Vnf, flavors: Sequence[tuple[Json, Flavor]], image: Json) -> str | None:
    """Name the flavor that a VNF resolves to; for a bare size, one that holds its image."""
    if len(vnf.running) == vnf.replicas:
        return None
    fitting = (flavor for record, flavor in flavors if vnf.flavor or _holds(record, image))
    inventory = Inventory((), flavors=tuple(fitting))
    alone = Chain("", None, (Vnf(vnf.name, vnf.demands, vnf.flavor),))
    try:
        return resolve(alone, inventory).vnfs[0].flavor
    except Error:
        return None  # Placing the chain says what is wrong with it.


def _holds(record: Json, image: Json) -> bool:
    size = max(image.get("size") or 0, image.get("virtual_size") or 0)
    disk_gb = max(image.get("min_disk") or 0, size / 2**30)
    return bool(record["ram"] >= (image.get("min_ram") or 0) and record["disk"] >= disk_gb)


def _ask(cloud: Cloud, query: Mapping[str, str]) -> Candidates:
    try:
        return placement.candidates(cloud, query)
    except CloudError as error:
        if (error.service, error.status) != (PLACEMENT.name, 400):
            raise
        # An unknown class or trait, or groups without a policy. Nova gets the same answer.
        return Candidates([], {})
