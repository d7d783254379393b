"""The graph API with all that Tacker's pipeline would put before it."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from keystonemiddleware import auth_token
from oslo_config import cfg
from oslo_log import log
from oslo_middleware import HTTPProxyToWSGI, RequestId

from sfc_qplacer.api.app import make_app
from sfc_qplacer.cloud.graph_api import PREFIX


def load(config_files: list[str] | None) -> WSGIApplication:
    """Read these files, or else Tacker's from their usual places, and build the pipeline."""
    conf = cfg.ConfigOpts()
    log.register_options(conf)
    conf([], project="tacker", prog="tacker-server", default_config_files=config_files)
    log.setup(conf, "sfc-qplacer")
    app = auth_token.AuthProtocol(make_app(conf), {"oslo_config_config": conf})
    return _mounted(HTTPProxyToWSGI(RequestId(app, conf), conf))


def _mounted(app: WSGIApplication) -> WSGIApplication:
    """Serve the same URLs as Tacker, unless the web server has taken the prefix off."""

    def shift(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{PREFIX}/"):
            environ["SCRIPT_NAME"] = environ.get("SCRIPT_NAME", "") + PREFIX
            environ["PATH_INFO"] = path.removeprefix(PREFIX)
        return app(environ, start_response)

    return shift
