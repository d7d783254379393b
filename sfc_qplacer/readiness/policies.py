"""Nova's and Neutron's policies. No API shows them, so they are tried."""

import uuid
from collections.abc import Iterator
from pathlib import Path

from oslo_config import cfg
from oslo_policy import policy

from sfc_qplacer.cloud import flavors, placement, servers
from sfc_qplacer.cloud.client import NEUTRON, NOVA, PLACEMENT, Cloud, Json
from sfc_qplacer.cloud.credentials import roles_of
from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.readiness.accounts import PLACER
from sfc_qplacer.readiness.findings import Finding, Subject, missing, unchecked, warning

_HYPERVISORS = "os_compute_api:os-hypervisors:list-detail"
_DESTINATION = "compute:servers:create:requested_destination"
_FORCED_HOST = "os_compute_api:servers:create:forced_host"
_NO_ACCOUNT = unchecked("this takes the service account", "Mend the service account first.")


def _install(service: str) -> str:
    return (
        f"Copy etc/{service}/policy.d/sfc-qplacer.yaml to /etc/{service}/policy.d/ on each API "
        "host, or merge its lines with your own."
    )


def nova_reads(subject: Subject) -> Iterator[Finding]:
    if (service := subject.service) is None:
        yield _NO_ACCOUNT
        return
    every_project = "/servers/detail?all_tenants=1&limit=1"
    reads = {
        _HYPERVISORS: "/os-hypervisors/detail?limit=1",
        "os_compute_api:os-services:list": "/os-services?binary=nova-compute",
        "os_compute_api:os-aggregates:index": "/os-aggregates",
        "os_compute_api:servers:detail or its :get_all_tenants": every_project,
    }
    bodies = {path: _unless_refused(service, path) for path in reads.values()}
    refused = [rule for rule, path in reads.items() if bodies[path] is None]
    # Nova breaks the next three without a word: it leaves out fields, or ignores a filter.
    listed = service.get(NOVA, "/flavors/detail?limit=1", microversion=servers.MICROVERSION)
    if any("extra_specs" not in flavor for flavor in listed["flavors"]):
        refused.append(flavors.EXTRA_SPECS_RULE)
    for server in (bodies[every_project] or {}).get("servers", ()):
        if "OS-EXT-SRV-ATTR:host" not in server:
            refused.append("os_compute_api:os-extended-server-attributes")
        if service.get(NOVA, f"{every_project}&uuid={uuid.uuid4()}")["servers"]:
            refused.append("os_compute_api:servers:allow_all_filters")
    if refused:
        yield missing(f"Nova refuses the service account {', '.join(refused)}", _install("nova"))
    try:
        placement.providers(service, uuid=str(uuid.uuid4()))
    except CloudError as error:
        if (error.service, error.status) != (PLACEMENT.name, 403):
            raise
        yield missing(str(error), "Give the account the service role, which reads Placement.")


def _unless_refused(cloud: Cloud, path: str) -> Json | None:
    try:
        return cloud.get(NOVA, path, microversion=servers.MICROVERSION)
    except CloudError as error:
        if error.status != 403:
            raise
        return None


def naming_hosts(subject: Subject) -> Iterator[Finding]:
    """An admin may always name a host, so this takes an ordinary user or the policy itself."""
    member = subject.member or subject.caller
    if subject.service and "member" in roles_of(member) and "admin" not in roles_of(member):
        yield from _try_naming(subject.service, member)
    elif enforcer := _nova_policy(subject.conf_folder.parent / "nova"):
        user = {"roles": ["member"], "project_id": "theirs"}
        for rule, more in (
            (_DESTINATION, {"service_roles": ["service"]}),
            (_FORCED_HOST, {"roles": ["member", PLACER]}),
        ):
            if not enforcer.enforce(rule, {"project_id": "theirs"}, user | more):
                yield missing(f"Nova's policy leaves {rule} to admins", _install("nova"))
    else:
        yield unchecked(
            f"{_DESTINATION} and {_FORCED_HOST} bind only ordinary users",
            "Name a project member's entry of clouds.yaml with --member-cloud.",
        )


def _try_naming(service: Cloud, member: Cloud) -> Iterator[Finding]:
    nowhere = str(uuid.uuid4())
    if not servers.may_boot(service.on_behalf_of(member.auth), host=nowhere):
        yield missing(
            f"Nova refuses {_DESTINATION} to a member with our service token",
            f"{_install('nova')} Nova's [keystone_authtoken] service_token_roles must "
            "include service.",
        )
    elif servers.may_boot(member, host=nowhere):
        yield warning(f"Nova allows {_DESTINATION} to any member", _install("nova"))
    if PLACER not in roles_of(member):
        yield unchecked(
            f"{_FORCED_HOST} binds only VIM accounts",
            f"Use --member-cloud with an account that has the roles member and {PLACER}.",
        )
    elif not servers.may_force_host(member):
        yield missing(f"Nova refuses {_FORCED_HOST} to the role {PLACER}", _install("nova"))


def _nova_policy(folder: Path) -> policy.Enforcer | None:
    """Load Nova's policy from beside Tacker's folder, if it has been set up for us there."""
    conf = cfg.ConfigOpts()
    conf([], default_config_files=[], default_config_dirs=[])
    enforcer = policy.Enforcer(conf, policy_file=str(folder / "policy.yaml"))
    enforcer.skip_undefined_check = True  # Nova's defaults are in its code.
    enforcer.register_default(policy.RuleDefault("project_member_api", "role:member"))
    conf.set_override("policy_dirs", [str(folder / "policy.d")], "oslo_policy")
    try:
        enforcer.load_rules()
    except (cfg.Error, OSError, ValueError):
        return None
    return enforcer if _HYPERVISORS in enforcer.rules else None


def neutron_reads(subject: Subject) -> Iterator[Finding]:
    if subject.service is None:
        yield _NO_ACCOUNT
        return
    if "admin" not in roles_of(subject.caller):
        cure = "Run this with an admin's credentials."
        yield unchecked("Neutron hides what it refuses, so this takes an admin to compare", cure)
        return
    hidden = []
    for kind, fields in (("networks", ["provider:network_type", "segments"]), ("agents", [])):
        query = {"fields": ["id", *fields]}
        theirs, ours = (
            (cloud.find(NEUTRON, f"/{kind}", params=query) or {}).get(kind, [])
            for cloud in (subject.caller, subject.service)
        )
        if set().union(*theirs) - set().union(*ours):
            hidden.append(kind)
    if hidden:
        yield missing(
            f"Neutron hides details of its {' and '.join(hidden)} from the service account, which "
            "then can't tell the hosts that a network reaches",
            _install("neutron"),
        )
