"""A checked graph with every name looked up: all that a worker needs in order to build it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.descriptors.chain_file import chain_from, dump_chain
from sfc_qplacer.descriptors.document import Document
from sfc_qplacer.model.blueprint import Classifier, ForwardingPath, Package, Stop
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.errors import InvalidInput


@dataclass(frozen=True)
class Boot:
    """A VNF that goes straight to Nova: the fields of its server and of each of its ports."""

    server: Json
    ports: list[Json]

    @property
    def has_fixed_address(self) -> bool:
        return any("fixed_ips" in port or "mac_address" in port for port in self.ports)


@dataclass(frozen=True)
class Install:
    """A package, which Tacker deploys as one VNF instance."""

    #: With the id of every external connection point's network.
    package: Package
    #: The VDU that each of its VNFs in the chain is.
    vdus: Mapping[str, str]
    #: By VNF, where it boots an image that is in Glance beforehand.
    image_ids: Mapping[str, str]


@dataclass(frozen=True)
class Recipe:
    #: With packages expanded into their VDUs, and no word of what already runs.
    chain: Chain
    #: Their stops name both ports, and their classifiers name ports by id.
    paths: tuple[ForwardingPath, ...]
    boots: Mapping[str, Boot]
    installs: Mapping[str, Install]
    warnings: tuple[str, ...]

    def install_of(self, vnf: str) -> str | None:
        return next((name for name, each in self.installs.items() if vnf in each.vdus), None)

    def image_of(self, vnf: str) -> str | None:
        if (name := self.install_of(vnf)) is not None:
            return self.installs[name].image_ids.get(vnf)
        return self.boots[vnf].server["imageRef"] if vnf in self.boots else None

    def networks_of(self, vnf: str) -> set[str]:
        if (name := self.install_of(vnf)) is not None:
            return set(self.installs[name].package.networks.values())
        ports = self.boots[vnf].ports if vnf in self.boots else ()
        return {port["network_id"] for port in ports}

    def dump(self) -> Json:
        return {
            "chain": dump_chain(self.chain),
            "paths": [asdict(path) for path in self.paths],
            "boots": {name: asdict(boot) for name, boot in self.boots.items()},
            "installs": {name: asdict(install) for name, install in self.installs.items()},
            "warnings": self.warnings,
        }

    @classmethod
    def load(cls, data: Json) -> "Recipe":
        return cls(
            chain_from(Document("", data["chain"])),
            tuple(map(_path, data["paths"])),
            {name: Boot(**boot) for name, boot in data["boots"].items()},
            {
                name: Install(**each | {"package": Package(**each["package"])})
                for name, each in data["installs"].items()
            },
            tuple(data["warnings"]),
        )


def require_storable(chain: Chain) -> None:
    """Hold a chain to a file's limits once more, now that packages and mappings have grown it."""
    try:
        chain_from(Document(chain.source, dump_chain(chain)))
    except InvalidInput as error:
        cause = f"{error.cause}, once its packages and mapped VNFs are written out"
        raise InvalidInput(error.source, error.field, cause) from None


def _path(data: Json) -> ForwardingPath:
    stops = tuple(Stop(**stop) for stop in data["stops"])
    classifiers = tuple(Classifier(**each) for each in data["classifiers"])
    return ForwardingPath(data["name"], stops, classifiers, data["symmetric"], data["correlation"])
