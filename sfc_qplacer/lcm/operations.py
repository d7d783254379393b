"""Place the servers that an instantiation, a scale-out or a heal is about to make."""

import copy
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sfc_qplacer.cloud import servers
from sfc_qplacer.cloud.client import Json
from sfc_qplacer.cloud.hypervisors import DOWN, Hypervisor
from sfc_qplacer.descriptors.package_hot import KEPT_MEMBERS, LOCATION
from sfc_qplacer.lcm import options, steering, userdata, vnfcs
from sfc_qplacer.lcm.drafts import Draft, Seated
from sfc_qplacer.lcm.errors import Unsteerable
from sfc_qplacer.lcm.planning import Planning
from sfc_qplacer.lcm.stack import MAX_SERVERS, Maker, Pin, Slot, Stack, named_class
from sfc_qplacer.lcm.steering import Memory
from sfc_qplacer.lcm.vnfcs import Vnfc

_IN_A_GROUP = "is in an autoscaling group, whose replicas can't be given a host each"


class Operation:
    """One request. Each action returns its new additionalParams, or raises Unsteerable."""

    def __init__(self, planning: Planning, instance: Json, body: Json, ingress: str | None) -> None:
        """`ingress` is the default for a VNF that we haven't placed before."""
        self._planning, self._instance, self._body = planning, instance, body
        self._params: Json = body.get("additionalParams", {})
        self._given = options.read(self._params)
        self._defaults = {"ingress": ingress} if ingress else {}
        self._running = vnfcs.running(instance)

    def instantiate(self) -> Json:
        stack = self._planning.stack(self._body["flavourId"], named_class(self._params))
        nfv = self._params.get("nfv", {})
        slots = stack.first_slots(self._body.get("instantiationLevelId"), nfv)
        memory = Memory.begun(stack, self._defaults | self._given, self._zones(slots))
        networks = {
            point["cpdId"]: link["resourceId"]
            for link in self._body.get("extVirtualLinks", ())
            for point in link["extCps"]
        }
        draft = Draft(self._instance["id"], stack, memory.options, slots)
        settings = self._planning.place(draft, networks)
        return steering.for_instantiation(stack, self._params, settings, memory)

    def scale(self) -> Json:
        stack = self._running_stack()
        step = stack.vnfd.steps.get(self._body["aspectId"], {})
        counts = Counter(vnfc.vdu for vnfc in self._running)
        # Tacker adds only to VDUs that have an instance.
        added = {v: step[v] * self._body.get("numberOfSteps", 1) for v in counts if v in step}
        for vnfc in self._running:
            if vnfc.vdu in added and vnfc.member:
                raise Unsteerable(f"{vnfc.vdu} {_IN_A_GROUP}")
            if vnfc.vdu in added and (vnfc.number is None or not stack.indexed):
                raise Unsteerable(
                    f"the request names no user-data class that numbers the instances of {vnfc.vdu}"
                )
        if not 0 < sum(added.values()) <= MAX_SERVERS:
            raise Unsteerable(f"a scale-out must add 1 to {MAX_SERVERS} servers")
        nfv = self._known_nfv(stack)
        slots = [stack.slot(v, counts[v] + k, nfv) for v in added for k in range(added[v])]
        memory = self._memory(stack, slots)
        staying = _seats(self._running, self._hosts())
        draft = Draft(self._instance["id"], stack, memory.options, slots, staying)
        settings = self._planning.place(draft, vnfcs.networks(self._instance))
        return steering.steered(self._params, settings, memory, wire=memory.wired)

    def heal(self) -> Json:
        stack = self._running_stack()
        healed, anew = vnfcs.healed(self._running, self._body), vnfcs.recreates(self._body)
        for vnfc in healed:
            if vnfc.member and sum(other.vdu == vnfc.vdu for other in self._running) > 1:
                raise Unsteerable(f"{vnfc.vdu} {_IN_A_GROUP}")
        nfv = self._known_nfv(stack)
        slots = {vnfc.server_id: stack.slot(vnfc.vdu, vnfc.number, nfv) for vnfc in healed}
        memory = self._memory(stack, list(slots.values()))
        hosts = self._hosts()
        settings: dict[str, Json] = {}
        # Where the whole stack goes first, a server on a sound host has room to return to it.
        for server_id, host in hosts.items() if anew else ():
            if not host.unavailable and slots[server_id].pin in (Pin(), Pin(host.zone)):
                location = servers.location(host.zone, host.service_host, host.name)
                settings |= steering.settings(slots.pop(server_id), location, None)
        if slots:
            staying = _seats([v for v in self._running if v.server_id not in slots], hosts)
            leaving = _seats([v for v in healed if v.server_id in slots], hosts, gone_first=anew)
            new = list(slots.values())
            draft = Draft(self._instance["id"], stack, memory.options, new, staying, leaving)
            settings |= self._planning.place(draft, vnfcs.networks(self._instance))
        for vnfc in healed:
            if vnfc.member:
                settings[vnfc.key][KEPT_MEMBERS] = {vnfc.member: ""}
        return steering.steered(self._params, settings, memory, wire=())

    def _running_stack(self) -> Stack:
        flavour_id = self._instance["instantiatedVnfInfo"]["flavourId"]
        stack = self._planning.stack(flavour_id, named_class(self._params))
        for vdu in {vnfc.vdu for vnfc in self._running} - stack.servers.keys():
            raise Unsteerable(f"the package no longer has the VDU {vdu}")
        return stack

    def _hosts(self) -> dict[str, Hypervisor]:
        return self._planning.hosts([vnfc.server_id for vnfc in self._running])

    def _memory(self, stack: Stack, slots: Sequence[Slot]) -> Memory:
        """Return what was kept for a running VNF, with what this request changes."""
        memory = Memory.of(self._instance)
        if memory is None:
            # The zones in its stack may well be the user's.
            zones = _zones_of(steering.locations({"nfv": steering.nfv_of(self._instance)}))
            memory = replace(Memory.begun(stack, self._defaults, zones), wired=[])
        for slot in slots:
            if slot.vdu in stack.unwired and slot.vdu not in memory.wired:
                raise Unsteerable(f"{slot.vdu} was instantiated unplaced, with no zone wired")
        zones = memory.zones | self._zones(slots)
        return replace(memory, options=memory.options | self._given, zones=zones)

    def _zones(self, slots: Sequence[Slot]) -> dict[str, str]:
        """Return the zones to remember. One for a whole VDU binds its later replicas too."""
        vdus = {slot.vdu for slot in slots}
        whole = {key: pin for key, pin in steering.locations(self._params).items() if key in vdus}
        return _zones_of(whole | {slot.keys[0]: slot.pin.zone for slot in slots})

    def _known_nfv(self, stack: Stack) -> Json:
        """Return the stack's parameter as it will be, with users' zones in place of hosts."""
        nfv = copy.deepcopy(steering.nfv_of(self._instance))
        pins = dict.fromkeys(steering.locations({"nfv": nfv}), "") | self._memory(stack, ()).zones
        if stack.maker is not Maker.DEFAULT:  # which takes nothing from a later request
            userdata.merge(nfv, copy.deepcopy(self._params.get("nfv", {})))
        pins |= steering.locations(self._params)
        userdata.merge(nfv, {"VDU": {key: {LOCATION: pin} for key, pin in pins.items()}})
        return nfv


def _zones_of(locations: Mapping[str, str]) -> dict[str, str]:
    return {key: zone for key, pin in locations.items() if (zone := Pin.of(pin).zone)}


def _seats(
    listed: Collection[Vnfc], hosts: Mapping[str, Hypervisor], gone_first: bool = False
) -> list[Seated]:
    return [
        Seated(vnfc.vdu, host.name, lingers=not gone_first and host.unavailable != DOWN)
        for vnfc in listed
        if (host := hosts.get(vnfc.server_id))
    ]
