"""Whether a project's quotas have room for a graph."""

from collections import Counter

from sfc_qplacer.cloud import neutron, servers
from sfc_qplacer.cloud.client import Cloud
from sfc_qplacer.graphs.errors import Conflict
from sfc_qplacer.graphs.recipe import Recipe
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.topology import MEMORY_MB, PCPU, VCPU

_NOVA_LIMITS = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
}


class Quota:
    def __init__(self, cloud: Cloud, project_id: str) -> None:
        limits = servers.limits(cloud)
        #: Each resource's limit, and how much of it is taken.
        self._figures = {
            name: (figures["limit"], figures["used"] + figures["reserved"])
            for name, figures in neutron.quotas(cloud, project_id).items()
        } | {name: (limits[most], limits[used]) for name, (most, used) in _NOVA_LIMITS.items()}

    def require_room(self, recipe: Recipe, chain: Chain, with_chains: bool = True) -> None:
        """`chain` is resolved. A package's ports aren't known beforehand, and are left out."""
        needs: Counter[str] = Counter()
        new = [instance.vnf for instance in chain.instances if instance.running is None]
        for vnf in new:
            cores = vnf.demands.get(VCPU, 0) + vnf.demands.get(PCPU, 0)
            ports = len(recipe.boots[vnf.name].ports) if vnf.name in recipe.boots else 0
            needs.update(instances=1, cores=cores, ram=vnf.demands.get(MEMORY_MB, 0), port=ports)
        stops = {(s.vnf, s.ingress_port, s.egress_port) for p in recipe.paths for s in p.stops}
        pairs = [sum(vnf.name == stop[0] for vnf in new) for stop in stops]
        needs.update(port_pair=sum(pairs))
        if with_chains:
            needs.update(
                port_pair_group=sum(map(bool, pairs)),
                flow_classifier=sum(len(path.classifiers) for path in recipe.paths),
                port_chain=len(recipe.paths),
            )
        short = [
            f"{name}: it needs {needs[name]}, and {used} of {limit} are in use"
            for name, (limit, used) in self._figures.items()
            if needs[name] and 0 <= limit < used + needs[name]
        ]
        if short:
            raise Conflict(f"the graph would exceed the project's quota of {'; of '.join(short)}")
