"""The clouds and chains that the placement benchmarks draw."""

import random

from sfc_qplacer.experiments.workload import FLAVORS, random_chain, resources
from sfc_qplacer.model.chain import Chain
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.topology import MEMORY_MB, Host, Site


def edge_site(rng: random.Random, name: str, hosts: int = 9, per_rack: int = 3) -> Site:
    """The paper's edge hosts, about half of them with a tenant already."""
    tenants = (rng.choice(((0, 0),) * 4 + FLAVORS[:5]) for _ in range(hosts))
    rows = (
        Host(f"{name}-{k}", name, resources((6 - vcpus, 8 - gib)), f"r{k // per_rack}")
        for k, (vcpus, gib) in enumerate(tenants)
    )
    return Site(name, "edge", tuple(rows))


def tiers(rng: random.Random, hosts: int = 54) -> Inventory:
    """The paper's topology at any size: half of the hosts in edge sites, half in a datacenter."""
    sites = [edge_site(rng, f"edge{k}") for k in range(hosts // 18)]
    core = (
        Host(f"dc-{k}", "dc", resources((rng.randint(17, 34), rng.randint(24, 48))), f"r{k // 9}")
        for k in range(hosts - 9 * len(sites))
    )
    return Inventory((*sites, Site("dc", "core", tuple(core))))


def chain(rng: random.Random, length: int) -> Chain:
    return random_chain(rng, "edge0", length)


def packing(rng: random.Random) -> tuple[Chain, Inventory]:
    """Nine to twelve edge hosts, and a chain that wants up to 95% of their memory."""
    inventory = Inventory(tuple(edge_site(rng, f"edge{k}", rng.randint(3, 4), 2) for k in range(3)))
    memory = rng.uniform(0.7, 0.95) * sum(h.free[MEMORY_MB] for h in inventory.hosts.values())
    vnfs = list(chain(rng, 14).vnfs)
    while sum(vnf.demands[MEMORY_MB] for vnf in vnfs) > memory:
        vnfs.pop()
    return Chain("chain", "edge0", tuple(vnfs), egress="edge0"), inventory
