"""The page's offline state, and its return to the same session after a lost connection."""

import panel as pn
import param
from panel.custom import JSComponent
from tornado.web import RequestHandler

SESSION_LIFETIME_SECONDS = 30  # without a connection; the session's uploads are then deleted
# A resumed page gets the session's original token, which must not have expired.
TOKEN_LIFETIME_SECONDS = 30 * 24 * 3600


class _PingHandler(RequestHandler):
    def get(self) -> None:
        self.set_status(204)


ROUTES = [(r"/ping", _PingHandler)]


class ConnectionMonitor(JSComponent):
    session_id = param.String()

    _esm = "connection.js"

    def __init__(self) -> None:
        document = pn.state.curdoc
        document.config.update(reconnect_session=False, notify_connection_status=False)
        super().__init__(session_id=document.session_context.id, margin=0)
