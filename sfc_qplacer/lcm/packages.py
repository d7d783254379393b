"""Open up the VNF packages in a graph: each becomes its VDUs, and a request for Tacker."""

import itertools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from sfc_qplacer.cloud.client import Cloud, Json, in_parallel
from sfc_qplacer.cloud.tacker import Tacker
from sfc_qplacer.descriptors.package import VnfPackage
from sfc_qplacer.descriptors.package_vnfd import Vnfd
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.lcm import package_cache, steering, userdata
from sfc_qplacer.lcm.errors import Unsteerable
from sfc_qplacer.lcm.stack import Slot, Stack, named_class
from sfc_qplacer.model.blueprint import Blueprint, ForwardingPath, Package, Stop
from sfc_qplacer.model.chain import Group, Path, Vnf
from sfc_qplacer.model.errors import InvalidInput, unknown

_ONE_ADDRESS = {
    "layerProtocol": "IP_OVER_ETHERNET",
    "ipOverEthernet": {"ipAddresses": [{"type": "IPV4", "numDynamicAddresses": 1}]},
}


@dataclass(frozen=True)
class Expanded:
    #: With its flavour and user-data class filled in.
    package: Package
    #: By VNF name in the chain.
    vdus: Mapping[str, str]
    vnfs: tuple[Vnf, ...]
    vnfd: Vnfd
    #: How it will be deployed; None, like the rest, if it already runs.
    stack: Stack | None = None
    #: The network of each external connection point; empty where none is given.
    networks: Mapping[str, str] = field(default_factory=dict)
    #: By VNF name in the chain, one for each replica.
    slots: Mapping[str, list[Slot]] = field(default_factory=dict)

    @property
    def images(self) -> tuple[str, ...]:
        """Those that must be in Glance."""
        further = [i for name in self.slots for i in self.vnfd.vdus[self.vdus[name]].images[1:]]
        return tuple(dict.fromkeys([*self.boot_images.values(), *further]))

    @property
    def boot_images(self) -> dict[str, str]:
        """Of those, the one that each VNF boots."""
        return {name: slots[0].image for name, slots in self.slots.items() if slots[0].image}

    def request(
        self,
        locations: Mapping[tuple[str, int], str],
        flavors: Mapping[str, str] | None = None,
    ) -> Json:
        """Return the body that instantiates it, once its networks go by id.

        `flavors` serve VDUs that give only a size.
        """
        assert self.stack is not None
        settings: dict[str, Json] = {}
        for name, slots in self.slots.items():
            for replica, slot in enumerate(slots):
                flavor = (flavors or {}).get(name)
                settings |= steering.settings(slot, locations[name, replica], flavor)
        zones = {self.vdus[vnf.name]: vnf.site for vnf in self.vnfs if vnf.site}
        memory = steering.Memory.begun(self.stack, {}, zones)
        params = dict(self.package.additional_params)
        body = {
            "flavourId": self.package.flavour_id,
            "instantiationLevelId": self.package.instantiation_level,
            "extVirtualLinks": [
                {
                    "id": port,
                    "resourceId": network,
                    "extCps": [
                        {"cpdId": port, "cpConfig": {port: {"cpProtocolData": [_ONE_ADDRESS]}}}
                    ],
                }
                for port, network in self.networks.items()
            ],
            "additionalParams": steering.for_instantiation(self.stack, params, settings, memory),
        }
        return {key: value for key, value in body.items() if value}


def expand(
    blueprint: Blueprint, cloud: Cloud, running: Collection[str] = ()
) -> tuple[Blueprint, dict[str, Expanded]]:
    """Return the blueprint with VDUs in place of packages, and the packages by VNF name.

    Of those named in `running`, only the VDUs and connection points matter.
    """
    if not blueprint.packages:
        return blueprint, {}
    ids = list(dict.fromkeys(package.vnfd_id for package in blueprint.packages.values()))
    new = {package.vnfd_id for name, package in blueprint.packages.items() if name not in running}
    loaded = in_parallel(
        lambda id_: package_cache.load(Tacker(cloud), id_, enabled=id_ in new), ids
    )
    return offload(expand_with, blueprint, dict(zip(ids, loaded, strict=True)), running)


def expand_with(
    blueprint: Blueprint, contents: Mapping[str, VnfPackage], running: Collection[str] = ()
) -> tuple[Blueprint, dict[str, Expanded]]:
    chain = blueprint.chain
    opened = {}
    for vnf in chain.vnfs:
        if package := blueprint.packages.get(vnf.name):
            try:
                open_ = _as_running if vnf.name in running else _to_deploy
                opened[vnf.name] = open_(vnf, package, contents[package.vnfd_id])
            except InvalidInput as error:
                cause = f"can't be placed: {error}" if isinstance(error, Unsteerable) else error
                raise InvalidInput(chain.source, vnf.name, str(cause)) from None
    parts = {v.name: opened[v.name].vnfs if v.name in opened else (v,) for v in chain.vnfs}
    names = {name: tuple(vnf.name for vnf in vnfs) for name, vnfs in parts.items()}
    vnfs = tuple(itertools.chain(*parts.values()))
    if len({vnf.name for vnf in vnfs}) < len(vnfs):
        raise InvalidInput(chain.source, "vnfs", "a VNF has the name that a package's VDU takes")

    def stops(stop: Stop) -> list[Stop]:
        return _stops(stop, opened[stop.vnf], chain.source) if stop.vnf in opened else [stop]

    def flat(listed: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(part for name in listed for part in names.get(name, (name,)))

    paths = [
        _joined(path, [part for stop in path.stops for part in stops(stop)], chain.source)
        for path in blueprint.paths
    ]
    routes = (
        replace(route, vnfs=tuple(stop.vnf for stop in path.stops))
        for route, path in zip(chain.paths or (Path(()),), paths, strict=True)
    )
    own = [rule for expanded in opened.values() for rule in _rules(expanded)]
    chain = replace(
        chain,
        vnfs=vnfs,
        paths=tuple(routes),
        affinity=(
            *(Group(flat(group.vnfs), group.scope) for group in chain.affinity),
            *(group for together, group in own if together),
        ),
        anti_affinity=(
            *(part for group in chain.anti_affinity for part in _apart(group, names)),
            *(group for together, group in own if not together),
        ),
    )
    members = {name: flat(listed) for name, listed in blueprint.members.items()}
    return replace(blueprint, chain=chain, paths=tuple(paths), members=members), opened


def _as_running(vnf: Vnf, package: Package, content: VnfPackage) -> Expanded:
    vnfd = content.flavour(_flavour_id(package, content)).vnfd
    vdus = _named(vnf, vnfd, vnfd.vdus)
    return Expanded(package, vdus, tuple(replace(vnf, name=name) for name in vdus), vnfd)


def _to_deploy(vnf: Vnf, package: Package, content: VnfPackage) -> Expanded:
    flavour = _flavour_id(package, content)
    params = dict(package.additional_params)
    steering.refuse_reserved(params)
    stack = Stack(content, flavour, named_class(params))
    if stack.replicable and userdata.CLASS not in params:  # it was written for this class
        params[userdata.FILE], params[userdata.CLASS] = userdata.STANDARD
        stack = Stack(content, flavour, userdata.STANDARD)
    made = stack.first_slots(package.instantiation_level, params.get("nfv") or {})
    by_vdu = {vdu: list(slots) for vdu, slots in itertools.groupby(made, lambda slot: slot.vdu)}
    vdus = _named(vnf, stack.vnfd, by_vdu)
    return Expanded(
        replace(package, flavour_id=flavour, additional_params=params),
        vdus,
        tuple(_vnf(replace(vnf, name=name), by_vdu[vdu], stack) for name, vdu in vdus.items()),
        stack.vnfd,
        stack,
        _networks(package, stack),
        {name: by_vdu[vdu] for name, vdu in vdus.items()},
    )


def _flavour_id(package: Package, content: VnfPackage) -> str:
    if package.flavour_id is None and len(content.flavours) != 1:
        listed = ", ".join(content.flavours) or "none"
        raise InvalidInput("", "flavour_id", f"is needed; the package has {listed}")
    return package.flavour_id or next(iter(content.flavours))


def _named(vnf: Vnf, vnfd: Vnfd, vdus: Collection[str]) -> dict[str, str]:
    return {vnf.name if len(vnfd.vdus) == 1 else f"{vnf.name}.{vdu}": vdu for vdu in vdus}


def _vnf(whole: Vnf, slots: list[Slot], stack: Stack) -> Vnf:
    vdu, _, flavor, pin, _ = slots[0]
    if any((slot.flavor, slot.pin) != (flavor, pin) for slot in slots):
        raise Unsteerable(f"in a graph, all instances of {vdu} need the same flavor and zone")
    return replace(
        whole,
        flavor=flavor,
        demands={} if flavor else stack.vnfd.vdus[vdu].size,
        replicas=len(slots),
        site=whole.site or pin.zone or None,
        host=whole.host or pin.node or pin.host or None,
    )


def _networks(package: Package, stack: Stack) -> dict[str, str]:
    ports = [port for vdu in stack.vnfd.vdus.values() for port in vdu.external]
    given = {stack.vnfd.aliases.get(name, name): net for name, net in package.networks.items()}
    for name in given.keys() - ports:
        raise InvalidInput("", "networks", unknown("external connection point", name, ports))
    return {port: given.get(port) or package.default_network or "" for port in ports}


def _stops(stop: Stop, expanded: Expanded, source: str) -> list[Stop]:
    vnfd = expanded.vnfd
    vdus = {name: vnfd.vdus[vdu] for name, vdu in expanded.vdus.items()}
    owners = {port: name for name, vdu in vdus.items() for port in vdu.ports}
    ends = [vnfd.aliases.get(port, port) for port in (stop.ingress_port, stop.egress_port) if port]
    for port in ends:
        if port not in owners:
            cause = unknown("connection point", port, [*owners, *vnfd.aliases])
            raise InvalidInput(source, stop.vnf, cause)
    if ends and owners[ends[0]] == owners[ends[-1]]:
        return [Stop(owners[ends[0]], ends[0], ends[-1], stop.sfc_encap)]
    # A port pair lies on one server, so each VDU is a stop of its own.
    ports = ends or [vdu.external[0] for vdu in vdus.values() if vdu.external]
    if not ports:
        raise InvalidInput(source, stop.vnf, "the package has no external connection point")
    return [Stop(owners[port], port, port, stop.sfc_encap) for port in ports]


def _joined(path: ForwardingPath, stops: list[Stop], source: str) -> ForwardingPath:
    """Stops in a row at one VDU are its way in and its way out."""
    joined: dict[str, Stop] = {}
    for vnf, run in itertools.groupby(stops, lambda stop: stop.vnf):
        way_in, *rest = run
        if vnf in joined or len(rest) > 1:
            cause = f"a path passes {vnf!r} once: in, and out in the next entry"
            raise InvalidInput(source, path.name, cause)
        joined[vnf] = replace(way_in, egress_port=rest[0].egress_port) if rest else way_in
    return replace(path, stops=tuple(joined.values()))


def _rules(expanded: Expanded) -> Iterator[tuple[bool, Group]]:
    for rule in expanded.stack.rules if expanded.stack else ():
        if bound := tuple(name for name, vdu in expanded.vdus.items() if vdu in rule.vdus):
            yield rule.together, Group(bound, rule.scope)


def _apart(group: Group, names: Mapping[str, tuple[str, ...]]) -> Iterator[Group]:
    """Keep a package away from the others in a group, but not its VDUs from each other."""
    parts = [names[name] for name in group.vnfs]
    if len(parts) == 1 or all(len(part) == 1 for part in parts):
        yield Group(sum(parts, ()), group.scope)
        return
    for some, others in itertools.combinations(parts, 2):
        yield from (Group(pair, group.scope) for pair in itertools.product(some, others))
