"""The URLs that Slack hands out. They take no token, and answer in plain text with a real status."""

from collections.abc import Callable

from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response
from greenroom_slack import files, incoming_webhooks, response_urls
from greenroom_slack.wire.errors import PLAIN, SlackError, hook_refusal

_Handler = Callable[[Request, Transaction], bytes]
_HANDLERS: dict[str, _Handler] = {
    **dict.fromkeys(response_urls.TEMPLATES, response_urls.respond),
    **dict.fromkeys(incoming_webhooks.TEMPLATES, incoming_webhooks.receive),
    files.UPLOAD + "{file}": files.receive,
}
_BY_PREFIX = {template.partition("{")[0]: handler for template, handler in _HANDLERS.items()}

TEMPLATES = tuple(_HANDLERS)
PREFIXES = tuple(_BY_PREFIX)


def serve(request: Request, tx: Transaction) -> Response:
    handler = next((handler for prefix, handler in _BY_PREFIX.items() if request.path.startswith(prefix)), None)
    if handler is None or not request.handout:
        return hook_refusal("no_service")
    try:
        return Response(200, handler(request, tx), PLAIN)
    except SlackError as error:
        tx.rollback()
        return hook_refusal(error.code)
