"""What a twin declares and does. A twin is synchronous, does no I/O and keeps no state outside its records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel

from greenroom_core.effects import Effect
from greenroom_core.errors import Invalid
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, Kind, View
from greenroom_core.scrub import Scrubber
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Call, Mail, Outcome, Request, Response, Signed, Site, Trouble, Webhook

if TYPE_CHECKING:
    from greenroom_core.fidelity import Fidelity
    from greenroom_core.observing import Observer


@dataclass(frozen=True)
class Collection:
    """One list of a seed, such as `customers`.

    `model` validates an item, less its `created`: that is the `now` of the transaction that `create` is given.
    """

    model: type[BaseModel]
    create: Callable[[Transaction, Any], object]


@dataclass(frozen=True)
class Acted:
    """What came of a person's action.

    `saved` is what the step saves, `person` every name of who acted (id, name), `target` the reference of the record
    acted on, and `delivery` the id of the webhook that tells the app, where the person waits for its answer.
    `set_aside` is why the service took a mail and made nothing of it that the app would notice.
    """

    saved: Any = None
    person: tuple[str, ...] = ()
    target: str | None = None
    delivery: str | None = None
    set_aside: str | None = None


Action = Callable[[Transaction, Mapping[str, Any]], Acted]
"""Something a person does in a service, given its step's fields. It may raise `Invalid` or `NotYet`."""


class Twin(ABC):
    service: ClassVar[str]
    kinds: ClassVar[Sequence[Kind]]
    collections: ClassVar[Mapping[str, Collection]] = {}
    """What a seed may hold, in dependency order."""
    actions: ClassVar[Mapping[str, Action]] = {}
    api_version: ClassVar[str | None] = None

    @abstractmethod
    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        """The facts in one transaction's changes, internal kinds left out. `view` shows the world after them."""

    def found(self, tx: Transaction) -> None:  # noqa: B027 - optional
        """Create what every account has from the start, before any item of a seed."""

    def take_mail(self, tx: Transaction, mail: Mail) -> Acted | None:
        """Act on a mail from the app or a person, if it is addressed to this service. Else write nothing."""
        return None

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        raise NotImplementedError(f"{self.service} set the timer {timer.action!r} and does not handle it")


class MailTwin(Twin):
    """The twin behind the SMTP listener."""

    @abstractmethod
    def receive(self, tx: Transaction, mail: Mail) -> Call:
        """Record a message, however malformed, and say how the trace shows it."""

    @abstractmethod
    def headers(self, mail: Mail) -> Mapping[str, str]:
        """A message's headers, by lower-case name."""


class ApiTwin(Twin):
    """A twin behind the HTTP listener."""

    prefixes: ClassVar[Sequence[str]]
    """How the vendor's paths begin."""
    hosts: ClassVar[Sequence[str]] = ()
    """The vendor's real hosts, which the proxy answers for. One may begin with `*.`."""
    secret_pattern: ClassVar[str | None] = None
    """A regular expression for the vendor's real credentials. What matches is kept from the app and the trace."""
    secret_marks: ClassVar[Sequence[str]] = ()
    """Optional, for speed: each match of `secret_pattern` holds one of these texts."""
    live_pattern: ClassVar[str | None] = None
    """What the default world refuses as a real credential, where `secret_pattern` also matches made-up ones."""
    webhook_types: ClassVar[Sequence[str]] = ()
    """Each `type` that it may deliver, for a fault's `when`."""
    impatient: ClassVar[bool] = False
    """Whether the vendor gives up on a webhook, and sends it again, in the time that one slow call takes."""

    @abstractmethod
    def environment(self, site: Site) -> dict[str, str]:
        """The variables that wire an app to this twin."""

    @abstractmethod
    def credentials(self, site: Site) -> Sequence[str]:
        """The minted tokens that open this twin. The first is the one that a `call` step sends as a Bearer token."""

    @abstractmethod
    def signing_secret(self, site: Site) -> str:
        """The secret that signs this twin's webhooks."""

    @abstractmethod
    def presented(self, request: Request) -> str | None:
        """The token in a request, wherever the vendor would look for it. Never raises."""

    @abstractmethod
    def knows(self, method: str, path: str) -> bool:
        """Whether the vendor has this route, served here or not."""

    @abstractmethod
    def paths(self) -> Iterable[tuple[str, str]]:
        """The method and path template of each route that the vendor has. The method is `*` where any will do."""

    @abstractmethod
    def describe(self, request: Request) -> Call:
        """Never raises: a body that cannot be decoded is shown as text."""

    @abstractmethod
    def handle(self, request: Request, tx: Transaction) -> Response:
        """Answer an authenticated request. What `tx` holds afterwards commits, so a refusal rolls back first.

        Raises `Unsupported` for what the vendor has and the twin lacks. Anything else raised is a bug in the twin.
        """

    @abstractmethod
    def trouble(self, request: Request, trouble: Trouble) -> Response:
        """The vendor's own form of an error. It never repeats a live credential."""

    @abstractmethod
    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        """Encode and sign one attempt. Signatures carry `wall`, the real time, or the SDKs reject them."""

    @abstractmethod
    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        """The seconds that the vendor waits after this failed attempt, or None where it gives up."""

    def answered(self, tx: Transaction, webhook: Webhook, outcome: Outcome) -> None:
        """Act on how an attempt ended, such as on the message in an answer to a command. May raise `Unsupported`."""

    def refusal_code(self, method: str, path: str) -> str | None:
        """An error code with which the vendor might refuse this call for good. A sweep lays it as `refuse`."""
        return None

    def next_billing(self, view: View, subscription: str) -> float:
        """When a subscription's current period ends."""
        raise Invalid(f"{self.service} has no subscription {subscription!r}.")

    def fidelity(self) -> "Fidelity | None":
        """What `greenroom fidelity` needs. Import it within this method, so that no other command pays for it."""
        return None

    def observer(self) -> "Observer | None":
        """What `greenroom observe` needs, if the service can be observed. Import it within this method too."""
        return None


def scrubber_for(twins: Iterable[Twin], secrets: Iterable[str] = ()) -> Scrubber:
    """Blanks these vendors' real credentials, and the `secrets`."""
    marks = {
        each.secret_pattern: each.secret_marks for each in twins if isinstance(each, ApiTwin) and each.secret_pattern
    }
    return Scrubber(marks, secrets, marks)


class SocketTwin(ApiTwin):
    """A twin that delivers over a WebSocket, at `Site.socket_url`, once the app has opened one. Frames are JSON."""

    @abstractmethod
    def greeting(self, connections: int) -> Any:
        """The first frame of a new connection, which is one of that many."""

    @abstractmethod
    def frame(self, webhook: Webhook, site: Site) -> tuple[str, Any]:
        """An id for this attempt, by which the app acknowledges it, and its frame."""

    @abstractmethod
    def acknowledgement(self, frame: Any) -> tuple[str, bytes] | None:
        """The id that a frame of the app's acknowledges, and what an HTTP answer's body would be. Never raises."""
