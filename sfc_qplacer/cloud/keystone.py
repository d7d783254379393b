"""Keystone: chiefly trusts, by which work for a user goes on after their request has ended."""

from collections.abc import Iterable

from keystoneauth1 import loading
from oslo_config import cfg

from sfc_qplacer.cloud.client import KEYSTONE, Cloud
from sfc_qplacer.conf import service_user

_TRUSTS = "/OS-TRUST/trusts"
# Keystone keeps a trust's unknown fields, which is how one is found after a lost reply.
_LABEL = "sfc_qplacer_label"
_SCOPES = (
    "project_id",
    "project_name",
    "project_domain_id",
    "project_domain_name",
    "domain_id",
    "domain_name",
    "system_scope",
)


def project_name(cloud: Cloud, project_id: str) -> str:
    return str(cloud.get(KEYSTONE, f"/projects/{project_id}")["project"]["name"])


def create_trust(
    user: Cloud, service: Cloud, user_id: str, project_id: str, roles: Iterable[str], label: str
) -> str:
    """Let the service account act as this user, in this project alone."""
    trust = {
        "trustor_user_id": user_id,
        "trustee_user_id": service.user_id(),
        "project_id": project_id,
        "roles": [{"name": role} for role in roles],
        "impersonation": True,
        _LABEL: label,
    }
    return str(user.once(KEYSTONE, "POST", _TRUSTS, json={"trust": trust})["trust"]["id"])


def find_trusts(service: Cloud, label: str) -> list[str]:
    trusts = service.get(KEYSTONE, _TRUSTS, params={"trustee_user_id": service.user_id()})
    return [trust["id"] for trust in trusts["trusts"] if trust.get(_LABEL) == label]


def delete_trust(cloud: Cloud, trust_id: str) -> None:
    cloud.delete(KEYSTONE, f"{_TRUSTS}/{trust_id}")


def as_trustor(conf: cfg.ConfigOpts, service: Cloud, trust_id: str) -> Cloud:
    auth = loading.load_auth_from_conf_options(
        conf, service_user.GROUP, trust_id=trust_id, **dict.fromkeys(_SCOPES)
    )
    assert auth is not None  # the service account was loaded from the same options
    return service.on_behalf_of(auth)
