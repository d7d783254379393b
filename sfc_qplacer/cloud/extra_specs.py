"""What Nova asks of Placement for a flavor and an image, by the scheduler's own rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.model.topology import DISK_GB, MEMORY_MB, PCPU, VCPU

_GROUP_KEY = re.compile(r"(resources|trait)([a-zA-Z0-9_-]{1,64})?:(.*)")
_CPU_RANGE = re.compile(r"(\^?)\s*(\d+)(?:\s*-\s*(\d+))?")
_TRUE = frozenset({"1", "t", "true", "on", "y", "yes"})

#: The trait that a host needs for a setting, whether the flavor or the image has it.
_FEATURES = {
    ("hw:cpu_thread_policy", "require"): "HW_CPU_HYPERTHREADING",
    ("hw:maxphysaddr_mode", "emulate"): "COMPUTE_ADDRESS_SPACE_EMULATED",
    ("hw:maxphysaddr_mode", "passthrough"): "COMPUTE_ADDRESS_SPACE_PASSTHROUGH",
    ("hw:pci_numa_affinity_policy", "socket"): "COMPUTE_SOCKET_PCI_NUMA_AFFINITY",
    ("hw:sound_model", "virtio"): "COMPUTE_SOUND_MODEL_VIRTIO",
    ("os:secure_boot", "required"): "COMPUTE_SECURITY_UEFI_SECURE_BOOT",
}
_SWITCHES = {
    "hw:ephemeral_encryption": "COMPUTE_EPHEMERAL_ENCRYPTION",
    "hw:firmware_stateless": "COMPUTE_SECURITY_STATELESS_FIRMWARE",
    "hw:virtio_packed_ring": "COMPUTE_NET_VIRTIO_PACKED",
}


@dataclass
class Group:
    """A request group. One with a suffix has to be met by a single provider."""

    resources: dict[str, int] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)
    forbidden_traits: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Request:
    groups: Mapping[str, Group]
    group_policy: str | None
    #: What the compute node itself must be able to do.
    root_traits: frozenset[str]

    @property
    def demands(self) -> dict[str, int]:
        return dict(sum((Counter(group.resources) for group in self.groups.values()), Counter()))

    @property
    def traits(self) -> frozenset[str]:
        return self.root_traits.union(*(group.traits for group in self.groups.values()))

    @property
    def forbidden_traits(self) -> frozenset[str]:
        return frozenset().union(*(group.forbidden_traits for group in self.groups.values()))

    @property
    def splits_a_class(self) -> bool:
        """Whether one server may take some resource class from several providers."""
        return sum(len(group.resources) for group in self.groups.values()) > len(self.demands)

    def query(self) -> dict[str, str]:
        """Return the parameters of GET /allocation_candidates."""
        query = {"group_policy": self.group_policy, "root_required": _joined(self.root_traits)}
        for suffix, group in self.groups.items():
            amounts = {f"{name}:{amount}" for name, amount in group.resources.items()}
            query[f"resources{suffix}"] = _joined(amounts)
            forbidden = {f"!{trait}" for trait in group.forbidden_traits}
            query[f"required{suffix}"] = _joined(group.traits | forbidden)
        return {key: value for key, value in query.items() if value}


def request_for(flavor: Json, image: Json | None = None) -> Request:
    """Translate Nova's record of a flavor, and Glance's of the image that it is to boot."""
    specs, image = flavor["extra_specs"], image or {}
    settings = _settings(specs, image)
    groups = _explicit_groups(specs)
    main = groups[""]
    main.resources |= _pinned_cpus(flavor["vcpus"], settings)
    stated = {name for group in groups.values() for name in group.resources}
    if stated.isdisjoint({VCPU, PCPU}):
        main.resources[VCPU] = flavor["vcpus"]
    swap_gb = -(-(flavor["swap"] or 0) // 1024)
    disk_gb = flavor["disk"] + flavor["OS-FLV-EXT-DATA:ephemeral"] + swap_gb
    for name, amount in ((MEMORY_MB, flavor["ram"]), (DISK_GB, disk_gb)):
        if name not in stated:
            main.resources[name] = amount
    main.resources |= Counter(_device_classes(settings))
    main.traits |= {*required_traits(image), *_feature_traits(settings)}
    if settings.get("hw:cpu_thread_policy") == "isolate":
        main.forbidden_traits.add("HW_CPU_HYPERTHREADING")
    for group in groups.values():
        group.resources = {name: amount for name, amount in group.resources.items() if amount}
    policy = specs.get("group_policy")
    return Request(
        dict(groups),
        policy if policy in ("none", "isolate") else None,
        frozenset(_root_traits(settings)),
    )


def required_traits(properties: Mapping[str, object]) -> set[str]:
    """Return the traits that an image or an aggregate demands."""
    return {
        key.removeprefix("trait:")
        for key, value in properties.items()
        if key.startswith("trait:") and value == "required"
    }


def _settings(specs: Mapping[str, str], image: Json) -> dict[str, str]:
    """Merge the image's hw_name properties into the flavor's hw:name extra specs."""
    of_image = {
        key.replace("_", ":", 1): str(value)
        for key, value in image.items()
        if key.startswith(("hw_", "os_")) and value is not None
    }
    settings = {**of_image, **specs}
    if mask := of_image.get("hw:cpu_realtime_mask"):  # the one that the image decides
        settings["hw:cpu_realtime_mask"] = mask
    return settings


def _explicit_groups(specs: Mapping[str, str]) -> defaultdict[str, Group]:
    """Read resources: and trait: keys. Like Nova, pass over values that make no sense."""
    groups: defaultdict[str, Group] = defaultdict(Group)
    for key, value in specs.items():
        if match := _GROUP_KEY.fullmatch(key):
            kind, suffix, name = match.groups("")
            if kind == "resources" and value.strip().isdecimal():
                groups[suffix].resources[name] = int(value)
            elif kind == "trait" and value == "required":
                groups[suffix].traits.add(name)
            elif kind == "trait" and value == "forbidden":
                groups[suffix].forbidden_traits.add(name)
    return groups


def _pinned_cpus(vcpus: int, settings: Mapping[str, str]) -> dict[str, int]:
    emulator = int(settings.get("hw:emulator_threads_policy") == "isolate")
    match settings.get("hw:cpu_policy"):
        case "dedicated":
            return {PCPU: vcpus + emulator}
        case "mixed":
            mask = settings.get("hw:cpu_dedicated_mask") or settings.get("hw:cpu_realtime_mask")
            pinned = _count_cpus(mask or "", vcpus)
            return {VCPU: vcpus - pinned, PCPU: pinned + emulator}
        case _:
            return {}


def _count_cpus(mask: str, vcpus: int) -> int:
    """Count a mask such as "0-3,^2". One that starts with ^ takes away from all CPUs."""
    chosen = set(range(vcpus)) if mask.strip()[:1] in ("", "^") else set()
    excluded: set[int] = set()
    for negated, first, last in _CPU_RANGE.findall(mask):
        cpus = range(int(first), min(int(last or first) + 1, vcpus))
        (excluded if negated else chosen).update(cpus)
    return len(chosen - excluded)


def _device_classes(settings: Mapping[str, str]) -> Iterator[str]:
    if _is_on(settings, "hw:mem_encryption"):
        yield "MEM_ENCRYPTION_CONTEXT"
    for label in filter(str.strip, settings.get("hw:pmem", "").split(",")):
        yield f"CUSTOM_PMEM_NAMESPACE_{_constant(label)}"


def _feature_traits(settings: Mapping[str, str]) -> Iterator[str]:
    yield from (trait for (key, value), trait in _FEATURES.items() if settings.get(key) == value)
    if version := settings.get("hw:tpm_version"):
        yield f"COMPUTE_SECURITY_TPM_{_constant(version)}"
        yield f"COMPUTE_SECURITY_{_constant(settings.get('hw:tpm_model', 'tpm-tis'))}"
    if _is_on(settings, "hw:mem_encryption"):
        yield f"HW_CPU_X86_{_constant(settings.get('hw:mem_encryption_model', 'amd-sev'))}"


def _root_traits(settings: Mapping[str, str]) -> Iterator[str]:
    yield from (trait for key, trait in _SWITCHES.items() if _is_on(settings, key))
    if settings.get("accel:device_profile"):
        yield "COMPUTE_ACCELERATORS"
    cipher = settings.get("hw:ephemeral_encryption_format")
    if cipher and _is_on(settings, "hw:ephemeral_encryption"):
        yield f"COMPUTE_EPHEMERAL_ENCRYPTION_{_constant(cipher)}"
    if security := settings.get("hw:tpm_secret_security"):
        yield f"COMPUTE_SECURITY_TPM_SECRET_SECURITY_{_constant(security)}"


def _is_on(settings: Mapping[str, str], key: str) -> bool:
    return settings.get(key, "").strip().lower() in _TRUE


def _constant(text: str) -> str:
    return re.sub("[^0-9A-Za-z]+", "_", text.strip()).upper()


def _joined(names: set[str] | frozenset[str]) -> str:
    return ",".join(sorted(names))
