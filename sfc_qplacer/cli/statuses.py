"""The exit statuses of `sfc-qplacer`, and of our commands in `openstack`."""

from oslo_config import cfg

from sfc_qplacer.descriptors.faults import printable
from sfc_qplacer.model.errors import Error, InvalidInput, NoPlacement

DONE, FAILED, BAD_INPUT, NO_PLACEMENT = range(4)


def outcome(error: Exception) -> tuple[int, str]:
    """Return the exit status for an error, and what to tell the user."""
    if isinstance(error, NoPlacement):
        return NO_PLACEMENT, error.explain(reveal_hosts=True)
    if isinstance(error, InvalidInput | cfg.Error):
        return BAD_INPUT, printable(f"error: {error}")
    if isinstance(error, Error | OSError):
        return FAILED, f"error: {error}"
    return FAILED, f"internal error: {error!r}; --debug shows where"
