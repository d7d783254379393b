"""Each service's command, and how to tell that it is ready."""

import contextlib
import getpass
import http.client
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from sfc_lab import LabError, install, processes
from sfc_lab.state import Lab

START_SECONDS = 300


@dataclass(frozen=True)
class Service:
    command: Sequence[str | Path]
    is_ready: Callable[[], bool]
    environment: dict[str, str] = field(default_factory=dict)


def table(lab: Lab) -> dict[str, Service]:
    etc = lab.etc

    def api(port: str, module: str, *arguments: str, **environment: str) -> Service:
        command = [
            *("gunicorn", "--bind", f"127.0.0.1:{lab.port(port)}", "--no-control-socket"),
            *("--threads=16", "--timeout=300", "--graceful-timeout=2", "--keep-alive=3600"),
            "--limit-request-line=8190",  # as Apache's: Nova names 150 servers in a URL to Neutron
            f"lab_wsgi:application({', '.join(map(repr, [module, *arguments]))})",
        ]
        return Service(command, lambda: _answers(lab.port(port)), environment)

    def worker(name: str, *arguments: str) -> Service:
        return Service([name, *arguments], lambda: _uses_rabbitmq(lab, name))

    nova = f"--config-file={etc}/nova/nova.conf"
    heat = f"--config-file={etc}/heat/heat.conf"
    tacker = [f"--config-file={etc}/tacker/tacker.conf", f"--config-dir={etc}/tacker/conf.d"]
    return {
        "mariadb": Service(
            [
                *(install.MARIADB, f"--defaults-file={etc}/mariadb/my.cnf"),
                *(f"--init-file={etc}/mariadb/init.sql", f"--user={getpass.getuser()}"),
            ],
            lambda: _greets(lab.port("mariadb")),
        ),
        "epmd": Service(
            ["epmd", "-address", "127.0.0.1", "-port", str(lab.port("epmd"))],
            lambda: _listens(lab.port("epmd")),
        ),
        "rabbitmq": Service(
            [install.RABBITMQ],
            lambda: _listens(lab.port("rabbitmq")),
            {
                "RABBITMQ_CONF_ENV_FILE": f"{etc}/rabbitmq/rabbitmq-env.conf",
                "ERL_EPMD_PORT": str(lab.port("epmd")),
                "ERL_EPMD_ADDRESS": "127.0.0.1",
                # For every Erlang VM, also the short-lived ones of RabbitMQ's start:
                # stay on loopback, and do not spin while idle.
                "ERL_AFLAGS": "-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false "
                "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
            },
        ),
        "keystone": api("keystone", "keystone.wsgi.api", OS_KEYSTONE_CONFIG_DIR=f"{etc}/keystone"),
        "placement": api(
            "placement", "placement.wsgi.api", OS_PLACEMENT_CONFIG_DIR=f"{etc}/placement"
        ),
        "glance": api("glance", "glance.wsgi.api", OS_GLANCE_CONFIG_DIR=f"{etc}/glance"),
        "neutron": api(
            "neutron",
            "neutron.wsgi.api",
            OS_NEUTRON_CONFIG_DIR=f"{etc}/neutron",
            OS_NEUTRON_CONFIG_FILES="neutron.conf",
        ),
        "nova-api": api("nova", "nova.wsgi.osapi_compute", OS_NOVA_CONFIG_DIR=f"{etc}/nova"),
        "nova-conductor": worker("nova-conductor", nova),
        "nova-scheduler": worker("nova-scheduler", nova),
        "computes": Service(
            ["python", "-m", "lab_computes", f"--config-file={etc}/nova/compute.conf"],
            lambda: _computes_are_up(lab),
        ),
        "heat-api": api("heat", "heat.wsgi.api", heat),
        "heat-engine": worker("heat-engine", heat),
        "tacker-server": Service(["tacker-server", *tacker], lambda: _answers(lab.port("tacker"))),
        "tacker-conductor": worker("tacker-conductor", *tacker),
    }


def launch(lab: Lab, *names: str) -> None:
    """Start those that are not running, without waiting."""
    for name, service in _select(lab, names).items():
        if not processes.pids(lab, name):
            processes.start(lab, name, service.command, service.environment)


def wait(lab: Lab, *names: str) -> None:
    for name, service in _select(lab, names).items():
        wait_for(lab, name, service.is_ready)


def wait_for(lab: Lab, name: str, condition: Callable[[], bool]) -> None:
    """Wait for something that a service is to do, and give up at once if it exits."""

    def done() -> bool:
        if not processes.pids(lab, name):
            raise processes.failure(lab, name, "is not running")
        return condition()

    if not processes.wait_until(done, START_SECONDS):
        raise processes.failure(lab, name, f"was not ready in {START_SECONDS} s")


def start(lab: Lab, *names: str) -> None:
    launch(lab, *names)
    wait(lab, *names)


def stop(lab: Lab, *names: str, kill: bool = False) -> None:
    processes.stop(lab, list(_select(lab, names)), kill=kill)


def restart(lab: Lab, *names: str, kill: bool = False) -> None:
    stop(lab, *names, kill=kill)
    start(lab, *names)


def running_hosts(lab: Lab) -> set[str]:
    """Return the hosts that the computes process reports as serving."""
    for pid in processes.pids(lab, "computes"):
        with contextlib.suppress(FileNotFoundError):
            return set((lab.data / f"computes/running-{pid}").read_text().split())
    return set()


def _select(lab: Lab, names: Sequence[str]) -> dict[str, Service]:
    known = table(lab)
    if unknown := [name for name in names if name not in known]:
        raise LabError(f"no service {unknown[0]!r}; there are: {', '.join(known)}")
    return {name: known[name] for name in names}


def _computes_are_up(lab: Lab) -> bool:
    return running_hosts(lab) == {file.stem for file in lab.data.glob("computes/hosts/*.json")}


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _greets(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 5) as probe:
        return bool(probe.recv(1))
    return False


def _answers(port: int) -> bool:
    with (
        contextlib.suppress(OSError, http.client.HTTPException),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as probe,
    ):
        probe.request("GET", "/")
        return probe.getresponse().status < 500
    return False


def _uses_rabbitmq(lab: Lab, name: str) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(
            connection.raddr and connection.raddr.port == lab.port("rabbitmq")
            for pid in processes.pids(lab, name)
            for connection in psutil.Process(pid).net_connections("tcp4")
        )
    return False
