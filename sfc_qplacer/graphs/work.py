"""What every step of one try at a graph has at hand."""

from collections.abc import MutableMapping
from functools import cached_property
from typing import Any

from oslo_log import log

from sfc_qplacer.cloud import keystone
from sfc_qplacer.cloud.client import Cloud
from sfc_qplacer.graphs import store
from sfc_qplacer.graphs.journal import Journal
from sfc_qplacer.graphs.lease import Lease
from sfc_qplacer.graphs.recipe import Recipe
from sfc_qplacer.graphs.runtime import Runtime

# Nova and Neutron take names of 255 characters.
_TITLE_PART = 80


class GraphLog(log.KeywordArgumentAdapter):
    """A log whose every line carries the graph's id and the request's."""

    def __init__(self, graph_id: str, request_id: str | None) -> None:
        super().__init__(log.getLogger("sfc_qplacer.graphs").logger, {})
        self._prefix = f"[graph {graph_id} {request_id}]"

    def process(self, msg: Any, kwargs: MutableMapping[str, Any]) -> tuple[str, Any]:
        return super().process(f"{self._prefix} {msg}", kwargs)


class Work:
    def __init__(self, runtime: Runtime, lease: Lease, graph: store.Graph, trust_id: str) -> None:
        self.runtime = runtime
        self.lease = lease
        self.graph = graph
        self.trust_id = trust_id
        #: What all of the graph's own servers are tagged with.
        self.tag = f"vnf-graph:{graph.id}"
        self.log = GraphLog(graph.id, graph.request_id)
        self.timeout: float = runtime.conf.sfc_qplacer.deploy_timeout
        self.service = runtime.service.for_request(graph.request_id)
        #: The user's own way in, by their trust.
        self.cloud: Cloud = keystone.as_trustor(runtime.conf, self.service, trust_id)
        self.journal = Journal(lease, self.cloud, runtime.conf.sfc_qplacer)

    @cached_property
    def recipe(self) -> Recipe:
        """Read only when needed, so that a graph can be removed whatever its recipe holds."""
        return Recipe.load(self.graph.recipe)

    def vnf_of(self, member: store.Member) -> str:
        return self.recipe.chain.vnfs[member.vnf].name

    def title(self, *parts: str) -> str:
        """Name a resource after its graph. Names are for people: nothing is found by them."""
        title = "-".join(part[:_TITLE_PART] for part in (self.graph.name, *parts))
        # The services' databases keep no character beyond the basic plane.
        return "".join(c if c.isprintable() and c <= "\uffff" else "_" for c in title).strip()

    def members(self) -> list[store.Member]:
        with self.lease.transaction() as connection:
            return store.members_of(connection, self.graph.id)

    def tell(self, progress: str) -> None:
        self.log.info("%r", progress)
        with self.lease.transaction() as connection:
            store.update(connection, self.graph.id, progress=progress[:255])
