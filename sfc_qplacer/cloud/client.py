"""One identity's way to the services: endpoints, timeouts, retries, paging and errors."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

import requests
import tenacity
from keystoneauth1 import adapter, exceptions, loading, plugin, service_token
from keystoneauth1.session import Session, TCPKeepAliveAdapter
from oslo_config import cfg

from sfc_qplacer.cloud.errors import CloudError
from sfc_qplacer.conf import service_user

T = TypeVar("T")
R = TypeVar("R")
Json = dict[str, Any]

ATTEMPTS = 4
_PARALLEL_CALLS = 8
_POOL_SIZE = 100
_LONGEST_RETRY_AFTER = 10


class Service(NamedTuple):
    name: str
    type: str
    #: What its URLs have after the root, which is all that a catalog may list.
    version: str = ""


KEYSTONE = Service("Keystone", "identity", "/v3")
NOVA = Service("Nova", "compute")
PLACEMENT = Service("Placement", "placement")
GLANCE = Service("Glance", "image", "/v2")
NEUTRON = Service("Neutron", "network", "/v2.0")
HEAT = Service("Heat", "orchestration")
TACKER = Service("Tacker", "nfv-orchestration")


def _asked_pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return min(error.retry_after, _LONGEST_RETRY_AFTER) if isinstance(error, CloudError) else 0


#: Repeats a call that is safe to repeat, for as long as its failure may pass.
retrying = tenacity.retry(
    retry=tenacity.retry_if_exception(lambda e: isinstance(e, CloudError) and e.passing),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=tenacity.wait_combine(
        tenacity.wait_exponential(0.25),
        tenacity.wait_random(0, 0.25),
        _asked_pause,
    ),
    reraise=True,
)


@dataclass(frozen=True)
class Cloud:
    session: Session
    auth: plugin.BaseAuthPlugin
    region: str | None = None
    interfaces: tuple[str, ...] = ("public",)
    #: Passed on to every service, so that their logs can be matched with ours.
    request_id: str | None = None

    @classmethod
    def of_service_user(cls, conf: cfg.ConfigOpts) -> "Cloud":
        service_user.register(conf)
        options = conf[service_user.GROUP]
        auth = loading.load_auth_from_conf_options(conf, service_user.GROUP)
        if auth is None:
            raise cfg.RequiredOptError("auth_type", cfg.OptGroup(service_user.GROUP))
        session = loading.load_session_from_conf_options(conf, service_user.GROUP, auth=auth)
        # urllib3 probes a kept connection with select(). Eventlet's can miss its own timeout,
        # if a finalizer yields just before it waits, and the call would then hang for good.
        session.additional_headers["Connection"] = "close"
        for scheme in ("http://", "https://"):  # all of a worker's graphs share this session
            session.mount(scheme, TCPKeepAliveAdapter(pool_maxsize=_POOL_SIZE))
        return cls(session, auth, options.region_name, tuple(options.valid_interfaces))

    def on_behalf_of(self, user: plugin.BaseAuthPlugin) -> "Cloud":
        """Return the user's way in, with this account's token beside theirs."""
        return replace(self, auth=service_token.ServiceTokenAuthWrapper(user, self.auth))

    def for_request(self, request_id: str | None) -> "Cloud":
        return replace(self, request_id=request_id)

    @retrying
    def user_id(self) -> str:
        """Return whom these credentials stand for, getting a token if need be."""
        with translated(KEYSTONE):
            return str(self.auth.get_user_id(self.session))

    def adapter(self, service: Service) -> adapter.Adapter:
        way = adapter.Adapter(
            self.session,
            auth=self.auth,
            service_type=service.type,
            interface=list(self.interfaces),
            region_name=self.region,
            global_request_id=self.request_id,
        )
        # No version discovery: when that fails, keystoneauth falls back on the root, where
        # every path is 404 and so everything would seem to be gone.
        if service.version and (root := way.get_endpoint()):
            way.endpoint_override = root.rstrip("/").removesuffix(service.version) + service.version
        return way

    def send(self, service: Service, method: str, path: str, **options: Any) -> requests.Response:
        """Make one call. `options` are keystoneauth's: params, json, microversion, ..."""
        reply = self._request(service, method, path, options)
        if reply.status_code == 401:
            # keystoneauth would give up if another thread had dropped the old token first.
            self.auth.invalidate()
            reply = self._request(service, method, path, options)
        if not reply.ok:
            raise _refusal(service, reply)
        return reply

    def once(self, service: Service, method: str, path: str, **options: Any) -> Json:
        """Make one call and return its JSON body."""
        reply = self.send(service, method, path, **options)
        try:
            return reply.json() if reply.content or method == "GET" else {}
        except ValueError:
            raise CloudError(service.name, f"the reply to {method} {path} is not JSON") from None

    @retrying
    def call(self, service: Service, method: str, path: str, **options: Any) -> Json:
        """Like `once`, with retries: only for calls that are safe to repeat."""
        return self.once(service, method, path, **options)

    def get(self, service: Service, path: str, **options: Any) -> Json:
        return self.call(service, "GET", path, **options)

    def find(self, service: Service, path: str, **options: Any) -> Json | None:
        """Like `get`, with None for what doesn't exist."""
        return self.unless_gone(service, "GET", path, **options)

    def delete(self, service: Service, path: str, **options: Any) -> None:
        self.unless_gone(service, "DELETE", path, **options)

    def pages(
        self,
        service: Service,
        path: str,
        key: str,
        params: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Iterator[Json]:
        """Yield every item of a listing, following Nova's, Neutron's and Glance's links."""
        query: Any = params
        while True:
            page = self.get(service, path, params=query, **options)
            yield from page[key]
            links = (link["href"] for link in page.get(f"{key}_links", ()) if link["rel"] == "next")
            if not (following := next(links, page.get("next"))) or not page[key]:
                return
            # Behind a proxy a link's host may be wrong; its query is all that we need.
            query = parse_qsl(urlsplit(following).query)

    def unless_gone(self, service: Service, method: str, path: str, **options: Any) -> Json | None:
        try:
            return self.call(service, method, path, **options)
        except CloudError as error:
            if error.status == 404 and error.service == service.name:
                return None
            raise

    def _request(
        self, service: Service, method: str, path: str, options: Json
    ) -> requests.Response:
        with translated(KEYSTONE):  # apart, so that a failure to sign in is laid at its door
            self.auth.get_headers(self.session)
        with translated(service):
            # Bodies carry user data and VIM credentials, so they stay out of debug logs.
            return self.adapter(service).request(
                path, method, raise_exc=False, log=False, allow_reauth=False, **options
            )


def in_parallel(
    work: Callable[[T], R], items: Iterable[T], at_once: int = _PARALLEL_CALLS
) -> list[R]:
    """Do the work for all items, and only then raise the first failure."""
    with ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(work, item) for item in items]
    return [future.result() for future in futures]


@contextlib.contextmanager
def translated(service: Service) -> Iterator[None]:
    try:
        yield
    except exceptions.HttpError as error:  # raised only while getting a token
        raise CloudError(KEYSTONE.name, error.message, error.http_status) from error
    except exceptions.EndpointNotFound as error:
        raise CloudError(service.name, str(error), 424) from error
    except exceptions.ClientException as error:
        raise CloudError(service.name, str(error)) from error


def _refusal(service: Service, reply: requests.Response) -> CloudError:
    try:
        body = reply.json()
    except ValueError:
        body = None
    error = CloudError(service.name, _complaint(reply, body), reply.status_code, body)
    if (seconds := reply.headers.get("Retry-After", "")).isdecimal():
        error.retry_after = int(seconds)
    return error


def _complaint(reply: requests.Response, body: Any) -> str:
    """Dig the message out of an error body, which each service wraps differently."""
    while isinstance(body, dict | list) and body:
        if isinstance(body, dict) and (text := body.get("message") or body.get("detail")):
            return f"{text} (HTTP {reply.status_code})"
        body = next(iter(body.values() if isinstance(body, dict) else body))
    return f"{reply.reason} (HTTP {reply.status_code})"
