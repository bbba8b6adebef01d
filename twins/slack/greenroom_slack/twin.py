"""Slack as the relay sees it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from greenroom_core.effects import Effect
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, View
from greenroom_core.routes import ANY_METHOD
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted, Action, SocketTwin
from greenroom_core.wire import Call, Outcome, Request, Response, Signed, Site, Trouble, Webhook
from greenroom_slack import (
    events,
    files,
    handouts,
    incoming_webhooks,
    interactions,
    methods,
    scheduled,
    webhooks,
    workspace,
)
from greenroom_slack.effects import effects
from greenroom_slack.kinds import KINDS
from greenroom_slack.people import clicks, commands, saying, submissions
from greenroom_slack.seeds import COLLECTIONS
from greenroom_slack.users import found_workspace
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.decode import decode, presented_token, shown_params
from greenroom_slack.wire.dispatch import API_TEST, call_method
from greenroom_slack.wire.errors import JSON, SlackError, api_trouble, hook_trouble, refusal
from greenroom_slack.wire.registry import API, routes, writes

if TYPE_CHECKING:
    from greenroom_core.fidelity import Fidelity
    from greenroom_core.observing import Observer

_ANSWERS = {interactions.COMMAND: commands.answered, "view_submission": submissions.answered}


def _announced(action: Action) -> Action:
    def act(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
        acted = action(tx, fields)
        events.announce(tx)
        return acted

    return act


class SlackTwin(SocketTwin):
    service = "slack"
    kinds = KINDS
    collections = COLLECTIONS
    actions: ClassVar[Mapping[str, Action]] = {
        "click": clicks.click,
        "say": _announced(saying.say),
        "command": commands.command,
        "submit": submissions.submit,
    }
    webhook_types = (*interactions.TYPES, *events.TYPES)
    impatient = True
    prefixes = (API, files.DOWNLOAD)
    hosts = ("slack.com", "www.slack.com", "files.slack.com")
    # `xapp-` also ends ordinary names, such as `inboxapp-production`, so it needs its version digit or a boundary.
    secret_pattern = r"x(?:ox[abcdeprs]-|app-(?=[0-9]-)|(?<![A-Za-z0-9]x)app-)[A-Za-z0-9_-]{8,}"
    live_pattern = r"x(?:ox[a-z]|app)-[0-9]+-[A-Za-z0-9-]{20,}"

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        return effects(changes, view)

    def found(self, tx: Transaction) -> None:
        found_workspace(tx)

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        scheduled.post(tx, timer.payload)
        events.announce(tx)

    def environment(self, site: Site) -> dict[str, str]:
        return {
            "SLACK_BASE_URL": site.origin,
            "SLACK_API_URL": site.origin + API,
            "SLACK_BOT_TOKEN": workspace.bot_token(site),
            "SLACK_APP_TOKEN": workspace.app_token(site),
            "SLACK_SIGNING_SECRET": workspace.signing_secret(site),
            "SLACK_WEBHOOK_URL": site.handout_url(incoming_webhooks.PATH),
        }

    def credentials(self, site: Site) -> Sequence[str]:
        return workspace.bot_token(site), workspace.app_token(site)

    def signing_secret(self, site: Site) -> str:
        return workspace.signing_secret(site)

    def presented(self, request: Request) -> str | None:
        return presented_token(request)

    def knows(self, method: str, path: str) -> bool:
        return path.startswith((*handouts.PREFIXES, files.DOWNLOAD)) or routes().match(method, path) is not None

    def paths(self) -> Iterable[tuple[str, str]]:
        downloads = [f"{files.DOWNLOAD}{{file}}/{{name}}", f"{files.DOWNLOAD}{{file}}/download/{{name}}"]
        templates = [*(route.template for route in routes()), *handouts.TEMPLATES, *downloads]
        return [(ANY_METHOD, template) for template in templates]

    def describe(self, request: Request) -> Call:
        path = request.path.rstrip("/") or "/"
        if path.startswith(files.UPLOAD):
            return Call(path, {}, write=True)
        write = _is_hook(request) or (not path.startswith(files.DOWNLOAD) and writes(path))
        return Call(path, shown_params(request), write=write)

    def handle(self, request: Request, tx: Transaction) -> Response:
        if request.path.startswith(files.DOWNLOAD) and not request.handout:
            return files.download(request, tx)
        response = handouts.serve(request, tx) if _is_hook(request) else call_method(request, tx)
        events.announce(tx)
        return response

    def trouble(self, request: Request, trouble: Trouble) -> Response:
        if _is_hook(request) or request.path.startswith(files.DOWNLOAD):
            return hook_trouble(trouble)
        had_token = presented_token(request) is not None
        if trouble.kind == "auth_error" and not had_token and request.path == API_TEST:
            return _anonymous_test(request)
        return api_trouble(trouble, had_token=had_token)

    def refusal_code(self, method: str, path: str) -> str | None:
        return "action_prohibited" if path.startswith(handouts.PREFIXES) else "restricted_action"

    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        return webhooks.sign(webhook, site, wall)

    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        return webhooks.retry_after(webhook, outcome)

    def answered(self, tx: Transaction, webhook: Webhook, outcome: Outcome) -> None:
        if outcome.ok and webhook.type in _ANSWERS:
            try:
                _ANSWERS[webhook.type](tx, webhook.payload, outcome.body)
            except SlackError:  # Slack shows the person an error, and tells the app nothing
                tx.rollback()
            events.announce(tx)

    def fidelity(self) -> "Fidelity":
        from greenroom_slack.fidelity import SlackFidelity

        return SlackFidelity()

    def observer(self) -> "Observer":
        from greenroom_slack.observer import SlackObserver

        return SlackObserver()

    def greeting(self, connections: int) -> Any:
        return webhooks.greeting(connections)

    def frame(self, webhook: Webhook, site: Site) -> tuple[str, Any]:
        return webhooks.frame(webhook, site)

    def acknowledgement(self, frame: Any) -> tuple[str, bytes] | None:
        return webhooks.acknowledgement(frame)


def _is_hook(request: Request) -> bool:
    """A URL that was handed out carries no token, so it must never reach a Web API method."""
    return request.handout or request.path.startswith(handouts.PREFIXES)


def _anonymous_test(request: Request) -> Response:
    try:
        decoded = decode(request)
        return Response(200, {"ok": True} | methods.auth.echo(Args(decoded.query | decoded.form | decoded.json)), JSON)
    except SlackError as error:
        return refusal(error.code, error.extra)
