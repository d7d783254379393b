"""One VNF as a chain: its new servers, the ones that already run, and the package's rules."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sfc_qplacer.cloud.client import Json
from sfc_qplacer.cloud.inventory import Snapshot
from sfc_qplacer.descriptors.package_vnfd import Rule, Vdu
from sfc_qplacer.lcm.errors import Unsteerable
from sfc_qplacer.lcm.options import SOURCE
from sfc_qplacer.lcm.stack import Slot, Stack
from sfc_qplacer.model.chain import Chain, Group, Path, Vnf
from sfc_qplacer.model.errors import InvalidInput, unknown

_MAX_PATHS = 256
_REQUEST = "the request"


class Seated(NamedTuple):
    """A server that exists."""

    vdu: str
    host: str
    #: If it is being replaced: whether it is still there when its successor boots.
    lingers: bool = True


class Draft:
    """A VNF of a chain has one flavor and one pin, so a VDU may become several of them."""

    def __init__(
        self,
        name: str,
        stack: Stack,
        options: Json,
        slots: Sequence[Slot],
        staying: Sequence[Seated] = (),
        leaving: Sequence[Seated] = (),
    ) -> None:
        self._stack, self._options = stack, options
        self._staying, self._leaving = staying, leaving
        self._order = options.get("order") or list(stack.servers)
        for vdu in set(self._order) - stack.servers.keys():
            raise InvalidInput(SOURCE, "order", unknown("VDU", vdu, stack.servers))
        alike = defaultdict(list)
        for slot in slots:
            alike[slot._replace(keys=())].append(slot)
        #: The new servers, by VNF name in the chain.
        self.slots: dict[str, list[Slot]] = {}
        for kind, listed in alike.items():
            self.slots[listed[0].keys[0] if kind.vdu in self.slots else kind.vdu] = listed
        parts = {vdu: list(self._vnfs(vdu)) for vdu in stack.servers}
        self._names = {vdu: [vnf.name for vnf in vnfs] for vdu, vnfs in parts.items()}
        self.chain = Chain(
            name,
            options.get("ingress"),
            tuple(itertools.chain(*parts.values())),
            options.get("egress"),
            options.get("max_latency"),
            paths=self._paths(),
            source=_REQUEST,
        )

    def vdu(self, name: str) -> Vdu:
        return self._stack.vnfd.vdus[self.slots[name][0].vdu]

    def narrow(self, chain: Chain, snapshot: Snapshot) -> Chain:
        """Add what needs the cloud to be known: host pins, and rules about running servers."""
        vnfs = {vnf.name: vnf for vnf in chain.vnfs}
        for name, [slot, *_] in self.slots.items():
            if slot.pin.names_a_host:
                vnfs[name] = replace(vnfs[name], host=_hypervisor(slot, snapshot))
        groups: dict[bool, list[Group]] = {True: [], False: []}
        hosts = snapshot.inventory.hosts
        for rule in self._rules():
            bound = [name for vdu in rule.vdus for name in self._names[vdu]]
            new = [name for name in bound if name in self.slots]
            going = [s for s in self._leaving if rule.by_nova and s.lingers and s.vdu in rule.vdus]
            seats = [seat for seat in self._staying if seat.vdu in rule.vdus] + going
            taken = {hosts[seat.host].domain(rule.scope) for seat in seats}
            if going or (len(taken) > 1 if rule.together else len(taken) < len(seats)):
                # The running servers can't be held to the rule, but the new ones still can.
                fit = {h for h in hosts if (hosts[h].domain(rule.scope) in taken) == rule.together}
                vnfs |= {name: vnfs[name].limited_to(fit) for name in new}
                bound = new
            if new:
                groups[rule.together].append(Group(tuple(bound), rule.scope))
        return replace(
            chain,
            ingress=chain.ingress or self._anchor(snapshot),
            vnfs=tuple(vnfs.values()),
            affinity=tuple(groups[True]),
            anti_affinity=tuple(groups[False]),
        )

    def _vnfs(self, vdu: str) -> Iterator[Vnf]:
        if hosts := tuple(seat.host for seat in self._staying if seat.vdu == vdu):
            yield Vnf(f"{vdu} (running)", replicas=len(hosts), spread=False, running=hosts)
        for name, slots in self.slots.items():
            if slots[0].vdu == vdu:
                _, _, flavor, pin, _ = slots[0]
                yield Vnf(
                    name,
                    {} if flavor else self._stack.vnfd.vdus[vdu].size,
                    flavor,
                    # As in Nova, a host overrules its zone.
                    site=None if pin.names_a_host else pin.zone or None,
                    replicas=len(slots),
                    spread=False,
                )

    def _paths(self) -> tuple[Path, ...]:
        stages = [self._names[vdu] for vdu in self._order if self._names[vdu]]
        if not stages:
            raise InvalidInput(SOURCE, "order", "names no VDU that has a server")
        if math.prod(map(len, stages)) > _MAX_PATHS:
            raise Unsteerable("too many instances have a flavor or zone of their own")
        return tuple(Path(way) for way in itertools.product(*stages))

    def _rules(self) -> Iterator[Rule]:
        yield from self._stack.rules
        sharing = {
            vdu
            for rule in self._stack.rules
            if rule.together and rule.scope == "host"
            for vdu in rule.vdus
        }
        sharing |= {s[0].vdu for s in self.slots.values() if len(s) > 1 and s[0].pin.names_a_host}
        for vdu in self._stack.servers if self._options.get("spread", True) else ():
            replicas = sum(len(self.chain.positions[name]) for name in self._names[vdu])
            if replicas > 1 and vdu not in sharing:
                yield Rule(False, "host", (vdu,))

    def _anchor(self, snapshot: Snapshot) -> str | None:
        """With no ingress, nothing else would keep a lone VDU's new servers near its old ones."""
        seats = [seat for seat in (*self._staying, *self._leaving) if seat.vdu == self._order[0]]
        if not seats or self.chain.max_latency is not None:
            return None
        return snapshot.inventory.hosts[seats[0].host].site


def _hypervisor(slot: Slot, snapshot: Snapshot) -> str:
    pin = slot.pin
    for node in snapshot.nodes.values():
        if pin.host in ("", node.service_host) and pin.node in ("", node.name):
            return node.name
    raise InvalidInput(
        _REQUEST, slot.keys[0], unknown("host", pin.node or pin.host, snapshot.nodes)
    )
