"""Why a request about a graph is refused, and how much of an error a caller may read."""

from oslo_log import log

from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.graphs.offload import offload
from sfc_qplacer.model.errors import BrokenPlacement, Error, NoPlacement

LOG = log.getLogger(__name__)

# With these a service finds fault with the user's own request, in the user's own terms.
_USERS_FAULT = (400, 403, 404, 409, 413)


class NotFound(Error):
    """There is no such thing, or it is another project's."""


class Conflict(Error):
    """The request can't be met as things stand."""


class Forbidden(Error):
    """The caller may not ask for this."""


class OverLimit(Error):
    """The project has too much work in progress."""


class DeployFailed(Error):
    """A step of deploying failed. `detail` may name hosts; the message doesn't."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


def describe(error: Exception, reveal_hosts: bool, logger: log.BaseLoggerAdapter = LOG) -> str:
    """Word an error for a caller, who reads of hosts and capacities only if allowed."""
    if isinstance(error, NoPlacement):
        try:
            return offload(error.explain, reveal_hosts)
        except Exception:
            # It places the chain again. Should that fail, the refusal must still be told.
            logger.exception("A refusal could not be explained")
            return str(error)
    if isinstance(error, DeployFailed) and reveal_hosts and error.detail:
        return f"{error} ({error.detail})"
    if isinstance(error, BrokenPlacement):
        return "the placement driver broke a rule" + (f": {error}" if reveal_hosts else "")
    if isinstance(error, CloudError) and not reveal_hosts and error.status not in _USERS_FAULT:
        outcome = f"failed with HTTP {error.status}" if error.status else "did not answer"
        return f"{error.service} {outcome}"
    if isinstance(error, Error):
        return str(error)
    return "an internal error occurred; the server's log has the details"
