"""Small worlds for the pages to show, and a reader of their HTML."""

from html.parser import HTMLParser

from greenroom.judge.results import Attribution
from greenroom_core.trace import Entry

ONCE = {"name": "Refunds once", "effect": "refund.issued", "exactly": 1}


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self._text = [], []
        self.feed(source if isinstance(source, str) else source.decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._text.append(data)

    @property
    def text(self):
        return " ".join("".join(self._text).split())

    @property
    def tags(self):
        return {tag for tag, _ in self.elements}

    def values(self, attribute, tag=None):
        return [given[attribute] for own, given in self.elements if attribute in given and tag in (None, own)]


def refunded_twice(service, **opening):
    """A finished run that is violated, and its receipt."""
    world = service.open(**{"name": "a blind retry", "key": "case-1", "refs": ["ch_ana"]} | opening)
    world.play({"fault": {"when": "stripe POST /v1/refunds", "do": "error_after"}})
    for _ in range(2):
        world.stripe("POST", "/v1/refunds", charge="ch_ana", amount=1200)
    world.checkpoint("refunded", key="case-1")
    return world, world.finish(ONCE)


def plain(text):
    return {"type": "plain_text", "text": text}


def button(label, **more):
    return {"type": "button", "text": plain(label), "action_id": label.lower()} | more


def post(world, *blocks, **more):
    body = {"channel": "CAPPROVALS", "text": "A request", "blocks": blocks} | more
    answer = world.call("SLACK_BOT_TOKEN", "POST", "/api/chat.postMessage", body).json
    assert answer["ok"], answer
    return answer["ts"]


def rows(*parts):
    """From `(kind, data)`, with an optional dict of `service`, `cause` and `key`. Each entry takes a second."""
    made = []
    for seq, (kind, data, *more) in enumerate(parts):
        more = more[0] if more else {}
        case = Attribution(more["key"], "runner") if "key" in more else Attribution()
        made.append((Entry(seq, seq, seq, kind, more.get("service"), more.get("cause"), data), case))
    return made
