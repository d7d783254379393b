"""Whether a failed step of a job is tried again, and how soon."""

import random
from collections import Counter

import sqlalchemy as sa
from oslo_db import exception as db_errors

from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs import journal, store
from sfc_qplacer.graphs.errors import describe
from sfc_qplacer.graphs.lease import Lease

#: Failures in a row that are put up with. Removing is the most patient, since giving up leaks.
RETRIES_ON_CONFLICT, RETRIES_BUILDING, RETRIES_REMOVING = 5, 8, 120
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 15.0


class Patience:
    """Counts failures since the job last got anywhere, so a large graph is allowed more."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        #: By whether they were conflicts, so that an outage doesn't use up a conflict's retries.
        self._failures: Counter[bool] = Counter()
        self._stages: set[frozenset[str]] = set()

    def pause_after(self, error: Exception) -> float | None:
        """Return the seconds to wait before trying again; None to give up."""
        conflict = isinstance(error, CloudError) and error.status == 409
        if not (conflict or _passing(error)):
            return None
        with self._lease.transaction() as connection:
            graph = store.get(connection, self._lease.graph_id)
            entries = journal.entries(connection, graph.id)
            progress = f"trying again, since {describe(error, reveal_hosts=False)}"
            store.update(connection, graph.id, progress=progress[:255])
        if (stage := frozenset(e.cloud_id for e in entries if e.cloud_id)) not in self._stages:
            self._stages.add(stage)
            self._failures.clear()
        limit = RETRIES_REMOVING if graph.removing else RETRIES_BUILDING
        if self._failures[conflict] >= (RETRIES_ON_CONFLICT if conflict else limit):
            return None
        pause = FIRST_PAUSE * 2.0 ** self._failures[conflict]
        self._failures[conflict] += 1
        asked = error.retry_after if isinstance(error, CloudError) else 0
        # Graphs that collided once must not come back in step.
        return min(max(pause, asked), LONGEST_PAUSE) * random.uniform(1, 1.5)


def _passing(error: Exception) -> bool:
    if isinstance(error, CloudError):
        return error.passing
    return isinstance(error, db_errors.DBError | sa.exc.TimeoutError)
