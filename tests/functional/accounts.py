"""The users that functional tests act as, and the commands that they run."""

import functools
import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import fixtures
import openstack
from keystoneauth1 import adapter

from sfc_qplacer.cloud.client import Cloud

CALL_TIMEOUT = 150
COMMAND_TIMEOUT = 600
# The settings that say how to reach the cloud rather than who is calling.
_SHARED_VARIABLES = ("OS_CACERT", "OS_INSECURE", "OS_INTERFACE", "OS_REGION_NAME")


def unique(prefix="test"):
    return f"{prefix}-{secrets.token_hex(4)}"


class Account:
    """A user in a project. `variables` are its OS_* credentials."""

    def __init__(self, variables):
        self.variables = variables

    @functools.cached_property
    def conn(self):
        """An openstacksdk connection."""
        options = {name[3:].lower(): value for name, value in self.variables.items()}
        return openstack.connect(
            load_yaml_config=False, load_envvars=False, api_timeout=CALL_TIMEOUT, **options
        )

    @property
    def cloud(self):
        """The same identity, as the product takes it."""
        session = self.conn.session
        return Cloud(session, session.auth, self.conn.config.region_name or None)

    @property
    def tacker(self):
        """A keystoneauth adapter for Tacker, which openstacksdk doesn't cover."""
        return adapter.Adapter(
            self.conn.session,
            service_type="nfv-orchestration",
            interface="public",
            region_name=self.conn.config.region_name or None,
        )

    @property
    def project_id(self):
        return self.conn.current_project_id

    @property
    def user_id(self):
        return self.conn.current_user_id

    def with_application_credential(self):
        credential = self.conn.identity.create_application_credential(self.user_id, unique())
        return Account(
            {
                "OS_AUTH_TYPE": "v3applicationcredential",
                "OS_AUTH_URL": self.variables["OS_AUTH_URL"],
                "OS_APPLICATION_CREDENTIAL_ID": credential.id,
                "OS_APPLICATION_CREDENTIAL_SECRET": credential.secret,
            }
        )

    def openstack(self, *arguments, status=0):
        return self.run("openstack", *arguments, status=status)

    def sfc_qplacer(self, *arguments, status=0):
        return self.run("sfc-qplacer", *arguments, status=status)

    def json(self, program, *arguments):
        """Run a command with `-f json`, and return what it prints."""
        return json.loads(self.run(program, *arguments, "-f", "json").stdout)

    def run(self, program, *arguments, status=0):
        """Run a command of this interpreter's; fail unless it exits with `status` (None: any)."""
        others = {name: value for name, value in os.environ.items() if not name.startswith("OS_")}
        result = subprocess.run(
            [Path(sys.executable).with_name(program), *map(str, arguments)],
            env=others | self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=COMMAND_TIMEOUT,
        )
        if status is not None and result.returncode != status:
            raise AssertionError(
                f"{program} {arguments} exited {result.returncode}, not {status}:\n"
                f"{result.stdout}{result.stderr}"
            )
        return result


class _Admin(Account):
    """Whoever the environment names, by OS_CLOUD too."""

    @functools.cached_property
    def conn(self):
        return openstack.connect(api_timeout=CALL_TIMEOUT)


@functools.cache
def admin():
    return _Admin({name: value for name, value in os.environ.items() if name.startswith("OS_")})


class Project(fixtures.Fixture):
    """A throw-away project with a `member` account and, if asked for, a default VIM."""

    def __init__(self, vim=False, prefix="project"):
        super().__init__()
        self.name = unique(prefix)
        self._with_vim = vim

    def _setUp(self):
        conn = admin().conn
        self.id = conn.identity.create_project(name=self.name, domain_id="default").id
        self.addCleanup(conn.identity.delete_project, self.id)
        self.addCleanup(self._delete_security_groups)
        self.member = self.add_account("member")
        if self._with_vim:
            self.add_vim()

    def add_account(self, *roles):
        """Return a new user who has just these roles in the project."""
        conn = admin().conn
        password = secrets.token_hex()
        user = conn.identity.create_user(
            name=unique("user"), password=password, domain_id="default"
        )
        self.addCleanup(conn.identity.delete_user, user)
        for role in roles:
            conn.identity.assign_project_role_to_user(self.id, user, _role(role))
        shared = {name: os.environ[name] for name in _SHARED_VARIABLES if name in os.environ}
        return Account(
            {
                **shared,
                "OS_AUTH_URL": conn.session.get_endpoint(
                    service_type="identity", interface="public", version="3"
                ).rstrip("/"),
                "OS_USERNAME": user.name,
                "OS_PASSWORD": password,
                "OS_PROJECT_NAME": self.name,
                "OS_USER_DOMAIN_NAME": "Default",
                "OS_PROJECT_DOMAIN_NAME": "Default",
            }
        )

    def add_vim(self, roles=("member", "vnf_placer")):
        """Register this cloud as the default VIM; set `vim_id` and `vim_account`."""
        self.vim_account = self.add_account(*roles)
        variables = self.vim_account.variables
        vim = {
            "name": unique("vim"),
            "type": "openstack",
            "is_default": True,
            "auth_url": variables["OS_AUTH_URL"],
            "auth_cred": {
                "username": variables["OS_USERNAME"],
                "password": variables["OS_PASSWORD"],
                "user_domain_name": "Default",
            },
            "vim_project": {"name": self.name, "project_domain_name": "Default"},
        }
        self.vim_id = self.member.tacker.post("/v1.0/vims", json={"vim": vim}).json()["vim"]["id"]
        self.addCleanup(self.member.tacker.delete, f"/v1.0/vims/{self.vim_id}")

    def _delete_security_groups(self):
        # Neutron gives a project a default group, which would outlive the project.
        network = admin().conn.network
        for group in network.security_groups(project_id=self.id):
            network.delete_security_group(group)


@functools.cache
def _role(name):
    return admin().conn.identity.find_role(name, ignore_missing=False)
