"""The room that a new plan may use: a snapshot of the cloud, less what others hold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from sfc_qplacer.cloud.client import in_parallel
from sfc_qplacer.cloud.inventory import Snapshot
from sfc_qplacer.graphs.ledger import Hold, Page
from sfc_qplacer.model import usage
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import MEMORY_MB, PCPU, VCPU, Host

#: What each consumer has of one provider.
Consumers = Mapping[str, Mapping[str, int]]

# Disk tells nothing: it may come from a volume or a shared pool.
_TELLING = (VCPU, PCPU, MEMORY_MB)


class Room:
    """Counts each planned server once: by its hold, or by Nova's claim, never by both.

    A snapshot doesn't say whose claims it includes. So each host that has or had a hold
    is read again, consumer by consumer, and always after its holds were.
    """

    def __init__(
        self, snapshot: Snapshot, before: Page, consumers_of: Callable[[str], Consumers]
    ) -> None:
        """`before` is the ledger as it was before the snapshot was taken."""
        self.version = before.version
        #: The server that was found to have claimed each hold.
        self.claims: dict[str, str] = {}
        self._snapshot = snapshot
        self._consumers_of = consumers_of
        self._stale = {hold.host for hold in before.holds if not hold.claimed}
        self._hosts: dict[str, Host] = {}
        self._held: dict[str, list[Mapping[str, int]]] = {}

    def catch_up(self, page: Page) -> None:
        """Take in the ledger as it has become since `version`."""
        nodes = self._snapshot.nodes
        names = sorted((self._stale | page.changed) & nodes.keys())
        readings = in_parallel(lambda name: self._consumers_of(nodes[name].uuid), names)
        for name, consumers in zip(names, readings, strict=True):
            host = self._snapshot.inventory.hosts[name]
            free = {
                resource: max(0, total - sum(has.get(resource, 0) for has in consumers.values()))
                for resource, total in nodes[name].capacity.items()
                if resource not in host.parts
            }
            self._hosts[name] = replace(host, free={**host.free, **free})
            holds = [hold for hold in page.holds if hold.host == name]
            claims = _claims(holds, consumers)
            self.claims |= claims
            self._held[name] = [h.demands for h in holds if not h.claimed and h.id not in claims]
        self._stale.clear()
        self.version = page.version

    def inventory(self, load: usage.Traffic, avoid: Iterable[str]) -> Inventory:
        inventory = self._snapshot.inventory
        hosts = dict(self._hosts)
        for name in inventory.hosts.keys() & avoid:
            hosts[name] = replace(hosts.get(name, inventory.hosts[name]), unavailable="avoided")
        if not (hosts or load.links or load.nics):
            return inventory
        return usage.remaining(inventory.altered(hosts.values()), self._held, load)


def _claims(holds: Sequence[Hold], consumers: Consumers) -> dict[str, str]:
    """Find the server that has claimed each hold, where one has."""
    claims = {
        hold.id: hold.server_id
        for hold in holds
        if not hold.claimed and hold.server_id is not None and hold.server_id in consumers
    }
    named = {hold.server_id for hold in holds}
    for hold in holds:
        if hold.server_id is not None or hold.earlier is None:
            continue
        # Heat boots it, or Nova's reply is on its way: know it as a newcomer of its size.
        for server_id, has in consumers.items():
            if server_id in named or server_id in hold.earlier:
                continue
            if all(has.get(r) == hold.demands.get(r) for r in _TELLING):
                claims[hold.id] = server_id
                named.add(server_id)
                break
    return claims
