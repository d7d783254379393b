"""The graph API as a WSGI application. It must stand behind keystonemiddleware."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import webob
from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_db.exception import DBConnectionError
from oslo_log import log
from oslo_policy.policy import Enforcer

from sfc_qplacer.api import policy, problems, routes
from sfc_qplacer.api.backend import Backend
from sfc_qplacer.api.call import GRAPH_ID, Call
from sfc_qplacer.api.callers import Permissions
from sfc_qplacer.api.errors import NotReady
from sfc_qplacer.graphs.runtime import Runtime
from sfc_qplacer.model.errors import Error

LOG = log.getLogger(__name__)


class Application:
    def __init__(self, backend: Backend, enforcer: Enforcer) -> None:
        self._backend = backend
        self._enforcer = enforcer

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Making a context is what puts its request id on this thread's log lines.
        context = RequestContext.from_environ(environ)
        environ["openstack.request_id"] = context.request_id
        response = self._answer(webob.Request(environ))
        response.headers["X-OpenStack-Request-ID"] = context.request_id
        return response(environ, start_response)

    def _answer(self, request: webob.Request) -> webob.Response:
        sees_hosts = False
        try:
            permissions = Permissions(request, self._enforcer)
            sees_hosts = permissions.caller.sees_hosts
            return routes.dispatch(Call(request, permissions, self._backend))
        except DBConnectionError:
            LOG.exception("The database did not answer for %r", _asked(request))
            return problems.response(NotReady("the graph API can't reach its database"), False)
        except Error as error:
            response = problems.response(self._backend.blame(error), sees_hosts)
            level = log.ERROR if response.status_code >= 500 else log.INFO
            status = response.status_code
            LOG.log(level, "Answering %d to %r: %r", status, _asked(request), str(error))
            return response
        except Exception as error:
            LOG.exception("Unexpected error in %r", _asked(request))
            return problems.response(error, sees_hosts)


def _asked(request: webob.Request) -> str:
    """Name a request for the log, with the id of the graph that it is about."""
    parts = (request.environ.get(key) for key in ("REQUEST_METHOD", "PATH_INFO", GRAPH_ID))
    return " ".join(filter(None, parts))


def make_app(conf: cfg.ConfigOpts) -> Application:
    backend = Backend(Runtime.of(conf))
    # Whatever is wrong here, Tacker must still start and serve its other APIs.
    try:
        backend.start()
        backend.graphs()
    except NotReady as error:
        LOG.error("%s", error)
    except Exception:
        LOG.exception("The graph API could not start; each request will try again")
    return Application(backend, policy.enforcer(conf))


def app_factory(global_config: dict[str, str], **local_config: Any) -> Application:
    """PasteDeploy's way in. Tacker has already read tacker.conf into oslo.config's own object."""
    return make_app(cfg.CONF)
