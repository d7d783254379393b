"""Does a VIM stand for this cloud, and may its account choose hosts?"""

from collections.abc import Collection
from dataclasses import replace
from urllib.parse import urlsplit

from keystoneauth1.identity import v3

from sfc_qplacer.cloud import keystone, servers
from sfc_qplacer.cloud.client import HEAT, KEYSTONE, NOVA, Cloud, Json
from sfc_qplacer.cloud.credentials import sign_in
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.cloud.tacker import Tacker
from sfc_qplacer.lcm import tacker_server
from sfc_qplacer.lcm.errors import Unsteerable

OPENSTACK = "ETSINFV.OPENSTACK_KEYSTONE.V_3"
_ACCOUNT = {
    "username": "username",
    "password": "password",
    "project_name": "project",
    "user_domain_name": "userDomain",
    "project_domain_name": "projectDomain",
}


def require_steerable(
    cloud: Cloud, service: Cloud, project_id: str, aliases: Collection[str] = ()
) -> None:
    """Check that a project's VNF packages can be deployed on hosts of our choosing.

    Outside tacker-server the VIM's password is out of reach, so its account goes unchecked.
    """
    inside = tacker_server.is_here()
    if inside:
        vim = tacker_server.TackerServer.for_project(project_id).vim(None)
    else:
        vim = connection_of(Tacker(cloud).default_vim(project_id))
    cure = "register this cloud with `openstack vim register --is-default`"
    if vim is None:
        raise Unsteerable(f"VNF packages need a default VIM, and the project has none; {cure}")
    if not is_this_cloud(vim, service, aliases):
        raise Unsteerable(f"the project's default VIM is another cloud or region; {cure}")
    if inside:
        account = account_of(vim, service)
        same_project = sign_in(account) == project_id
        require_forced_host(account)
    else:
        same_project = keystone.project_name(cloud, project_id) == vim["accessInfo"]["project"]
    if not same_project:
        raise Unsteerable(f"the default VIM deploys into another project; {cure}, for this one")


def is_this_cloud(vim: Json, service: Cloud, aliases: Collection[str] = ()) -> bool:
    if vim.get("vimType") != OPENSTACK:
        return False
    sign_in(service)
    catalog = service.auth.get_access(service.session).service_catalog  # type: ignore[attr-defined]
    keystones = catalog.get_urls(service_type=KEYSTONE.type, interface=None)
    ours = {_address(url) for url in (*keystones, *aliases, getattr(service.auth, "auth_url", ""))}
    if _address(str(vim["interfaceInfo"].get("endpoint"))) not in ours - {None}:
        return False
    # Whatever region the VIM names, Tacker 16 calls the first Heat in the catalog.
    heats = catalog.get_endpoint_data_list(service_type=HEAT.type, interface="public")
    nova = service.adapter(NOVA).get_endpoint()
    return all(
        nova in catalog.get_urls(service_type=NOVA.type, interface=None, region_name=region)
        for region in (vim["accessInfo"].get("region"), *(heat.region_name for heat in heats[:1]))
        if region
    )


def account_of(vim: Json, service: Cloud) -> Cloud:
    """Sign in as a VIM's account, at our own Keystone. It is good for one request."""
    access = vim["accessInfo"]
    auth = v3.Password(
        auth_url=service.adapter(KEYSTONE).get_endpoint() or "",
        **{ours: access.get(theirs) for ours, theirs in _ACCOUNT.items()},
    )
    account = replace(service, auth=auth)
    try:
        sign_in(account)
    except CloudError as error:
        if error.status not in (400, 401):
            raise
        raise Unsteerable("Keystone refuses the VIM's account; correct its credentials") from None
    return account


def require_forced_host(account: Cloud) -> None:
    """Ask Nova itself, since its policy may say anything."""
    if not servers.may_force_host(account):
        raise Unsteerable(
            "the VIM's account may not force hosts; an admin must give it the roles member and "
            "vnf_placer in its project, and Nova's policy must allow vnf_placer "
            "os_compute_api:servers:create:forced_host"
        )


def connection_of(registered: Json | None) -> Json | None:
    """Describe a registered VIM as Tacker would, but for its account."""
    if registered is None:
        return None
    regions = (registered.get("placement_attr") or {}).get("regions") or [None]
    return {
        "vimType": OPENSTACK if registered["type"] == "openstack" else registered["type"],
        "interfaceInfo": {"endpoint": registered["auth_url"]},
        "accessInfo": {"region": regions[0], "project": registered["vim_project"].get("name")},
    }


def _address(url: str) -> tuple[str | None, int, str] | None:
    """Reduce the ways to write one Keystone's URL to one."""
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    host = "localhost" if parts.hostname in ("127.0.0.1", "::1") else parts.hostname
    return (host, port, parts.path.rstrip("/").removesuffix("/v3")) if host else None
