"""Nova's flavors, as one project sees them."""

from urllib.parse import quote

from sfc_qplacer.cloud.client import NOVA, Cloud, Json, in_parallel
from sfc_qplacer.cloud.credentials import sign_in
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.extra_specs import request_for
from sfc_qplacer.model.topology import Flavor

#: The first that lists extra specs.
_MICROVERSION = "2.61"
_IS_PUBLIC = "os-flavor-access:is_public"
EXTRA_SPECS_RULE = "os_compute_api:os-flavor-extra-specs:index"


def read_records(cloud: Cloud, project_id: str | None = None) -> list[Json]:
    """Return Nova's record of each flavor that a project may use; by default, the caller's.

    Nova shows a private flavor only to its projects and to admins. Anyone else who asks
    on behalf of a project gets the public ones.
    """
    for_another = project_id not in (None, sign_in(cloud))
    params = {"is_public": "none"} if for_another else {}
    listed = cloud.pages(NOVA, "/flavors/detail", "flavors", params, microversion=_MICROVERSION)
    records = [record for record in listed if not record["OS-FLV-DISABLED:disabled"]]
    if any("extra_specs" not in record for record in records):
        raise CloudError(NOVA.name, f"policy hides flavors' extra specs ({EXTRA_SPECS_RULE})", 403)
    if for_another:
        private = [record["id"] for record in records if not record[_IS_PUBLIC]]
        users = in_parallel(lambda flavor_id: _projects(cloud, flavor_id), private)
        barred = {key for key, ids in zip(private, users, strict=True) if project_id not in ids}
        records = [record for record in records if record["id"] not in barred]
    return sorted(records, key=lambda record: record["name"])


def flavor_from(record: Json, image: Json | None = None) -> Flavor:
    request = request_for(record, image)
    # A random number generator changes neither size nor host, and devstack's flavors all
    # allow one. Without a root disk, only an admin may boot an image.
    plain = record["disk"] > 0 and all(key.startswith("hw_rng:") for key in record["extra_specs"])
    return Flavor(
        record["name"],
        request.demands,
        request.traits,
        request.forbidden_traits,
        plain=plain,
        id=record["id"],
    )


def _projects(cloud: Cloud, flavor_id: str) -> set[str]:
    try:
        body = cloud.find(NOVA, f"/flavors/{quote(flavor_id)}/os-flavor-access")
    except CloudError as error:
        if error.status != 403:
            raise
        return set()
    return {access["tenant_id"] for access in body["flavor_access"]} if body else set()
