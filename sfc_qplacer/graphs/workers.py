"""The threads of one API worker that drive graphs, and take over those of dead workers."""

import contextlib
import threading
import time
from collections.abc import Iterator

from oslo_log import log

from sfc_qplacer.graphs import job, ledger
from sfc_qplacer.graphs.lease import Lease, LeaseLost, lapsed
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.graphs.work import GraphLog

LOG = log.getLogger(__name__)

_ROUNDS_PER_LEASE = 6
_TAKEOVERS_PER_ROUND = 50


class Workers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._leases: list[Lease] = []
        self._keeper: threading.Thread | None = None

    def start(self) -> None:
        if self._keeper is None:
            self._keeper = threading.Thread(target=self._keep, daemon=True)
            self._keeper.start()

    def lease(self, graph_id: str) -> Lease:
        return Lease(self._runtime.db, graph_id, self._runtime.conf.sfc_qplacer.lease_time)

    @contextlib.contextmanager
    def renewing(self, lease: Lease) -> Iterator[None]:
        self._leases.append(lease)
        try:
            yield
        finally:
            self._leases.remove(lease)

    def drive(self, lease: Lease) -> None:
        threading.Thread(target=self._run, args=(lease,), daemon=True).start()

    def _run(self, lease: Lease) -> None:
        try:
            with self.renewing(lease):
                job.run(self._runtime, lease)
        except LeaseLost:
            GraphLog(lease.graph_id, lease.request_id).warning("Another worker has taken over")
        except Exception:
            GraphLog(lease.graph_id, lease.request_id).exception("Stopped until its lease lapses")

    def _keep(self) -> None:
        complaint = ""
        while True:
            try:
                self._round()
                complaint = ""
            except Exception as error:  # the database may be down, or not yet synced
                if str(error) != complaint:
                    LOG.error("Unfinished graphs can't be looked for: %s", error)
                complaint = str(error)
            time.sleep(self._runtime.conf.sfc_qplacer.lease_time / _ROUNDS_PER_LEASE)

    def _round(self) -> None:
        for lease in list(self._leases):
            with contextlib.suppress(LeaseLost):
                lease.check(interruptible=False)
        with self._runtime.db.transaction() as connection:
            ledger.purge_expired(connection)
            orphans = lapsed(connection, _TAKEOVERS_PER_ROUND)
        for graph_id in orphans:
            if (lease := self.lease(graph_id)).acquire():
                GraphLog(graph_id, lease.begin().request_id).warning("Taking over its work")
                self.drive(lease)
