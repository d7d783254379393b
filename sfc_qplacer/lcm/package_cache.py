"""On-boarded packages, each read once: Tacker never changes a package's content."""

from sfc_qplacer.cloud.tacker import Tacker
from sfc_qplacer.descriptors.package import MAX_BYTES, VnfPackage, extract, read_package
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.model.errors import InvalidInput

_CAPACITY = 64
#: By package id, the least recently used first.
_packages: dict[str, VnfPackage] = {}


def load(tacker: Tacker, vnfd_id: str, *, enabled: bool = False) -> VnfPackage:
    source = f"VNF package {vnfd_id}"
    # Asked every time, so that the cache shows nobody what Tacker wouldn't.
    record = tacker.package(vnfd_id)
    if record is None:
        raise InvalidInput(source, "", "is not on-boarded in this project")
    if enabled and record["operationalState"] != "ENABLED":
        raise InvalidInput(source, "", "is disabled")
    package = _packages.pop(record["id"], None)
    if package is None:
        files = extract(tacker.open_package(record["id"], limit=4 * MAX_BYTES), source)
        package = offload(read_package, files, source)
    _packages[record["id"]] = package
    for stale in list(_packages)[:-_CAPACITY]:
        _packages.pop(stale, None)
    return package
