"""Slack's text formats as HTML. Every piece of the text is escaped, and only our own tags are put around them."""

import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from greenroom.pages.rendering import lines

_TOKEN = re.compile(
    r"```\n?(?P<pre>[^`]{1,12000})```|`(?P<code>[^`\n]{1,2000})`|<(?P<angle>[^<>\n]{1,3000})>"
    r"|(?<![\w*])\*(?P<strong>[^*\n]{1,2000})\*(?![\w*])|(?<!\w)_(?P<em>[^\n]{1,500}?)_(?!\w)"
    r"|(?<![\w~])~(?P<s>[^~\n]{1,2000})~(?![\w~])|^(?:>|&gt;) ?(?P<blockquote>[^\n]*)\n?"
    r"|:(?P<emoji>[a-z0-9_+-]{1,40}):",
    re.MULTILINE,
)
_MARKDOWN = (
    (re.compile(r"(?<![*\w])\*([^*\n]{1,2000})\*(?![*\w])"), r"_\1_"),
    (re.compile(r"\*\*([^*\n]{1,2000})\*\*"), r"*\1*"),
    (re.compile(r"^#{1,6} +(.+)$", re.MULTILINE), r"*\1*"),
    (re.compile(r"^[-*] +", re.MULTILINE), "• "),
    (re.compile(r"~~([^~\n]{1,2000})~~"), r"~\1~"),
    (re.compile(r"\[([^][\n]{1,500})\]\((https?://[^\s()]{1,2000})\)"), r"<\2|\1>"),
)
_STYLES = {"bold": "strong", "italic": "em", "strike": "s", "code": "code"}
_CONTAINERS = {"rich_text_section": "div", "rich_text_quote": "blockquote", "rich_text_preformatted": "pre"}
_DEEPEST = 4
_EMOJI = {
    "white_check_mark": "✅", "heavy_check_mark": "✔", "x": "❌", "warning": "⚠", "rotating_light": "🚨",
    "no_entry": "⛔", "moneybag": "💰", "credit_card": "💳", "tada": "🎉", "eyes": "👀", "+1": "👍", "thumbsup": "👍",
    "-1": "👎", "thumbsdown": "👎", "hourglass": "⌛", "lock": "🔒", "bell": "🔔", "gift": "🎁", "wave": "👋",
}  # fmt: skip


def _plain(text: object) -> Markup:
    """Slack stores these three as entities."""
    unescaped = str(text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return Markup("\n").join(map(lines, unescaped.split("\n")))


def _wrap(tag: str, inner: Markup) -> Markup:
    return Markup(f"<{tag}>") + inner + Markup(f"</{tag}>")


def _mention(text: str) -> Markup:
    return Markup('<span class="mention">{}</span>').format(_plain(text))


def _link(url: str, label: object) -> Markup:
    url = url.replace("&amp;", "&")
    if re.fullmatch(r"(https?://|mailto:)[!-~]+", url):
        return Markup('<a href="{0}" title="{0}" rel="noreferrer noopener">{1}</a>').format(url, _plain(label or url))
    return _plain(f"<{url}|{label}>" if label else f"<{url}>")


class Mrkdwn:
    """`names` gives users' and channels' names by id."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def text(self, given: Any) -> Markup:
        """A text object, or a message's own text."""
        if not isinstance(given, dict):
            return self._marked(str(given or ""))
        if given.get("type") == "mrkdwn":
            return self._marked(str(given.get("text", "")))
        return _plain(re.sub(r":([a-z0-9_+-]{1,40}):", lambda m: _EMOJI.get(m[1], m[0]), str(given.get("text", ""))))

    def markdown(self, text: str) -> Markup:
        for pattern, replacement in _MARKDOWN:
            text = pattern.sub(replacement, text)
        return self._marked(text)

    def rich(self, node: Any, depth: int = 0) -> Markup:
        """An element of a `rich_text` block. The twin stores these as they were sent, in any shape."""
        if not isinstance(node, dict) or depth > _DEEPEST:
            return Markup()
        type, elements = str(node.get("type")), node.get("elements")
        children = [self.rich(child, depth + 1) for child in elements] if isinstance(elements, list) else []
        if type == "rich_text_list":
            items = Markup().join(_wrap("li", child) for child in children)
            return _wrap("ol" if node.get("style") == "ordered" else "ul", items)
        if type in _CONTAINERS:
            return _wrap(_CONTAINERS[type], Markup().join(children))
        run, style = self._run(type, node), node.get("style")
        for name, tag in _STYLES.items():
            run = _wrap(tag, run) if isinstance(style, dict) and style.get(name) else run
        return run

    def _run(self, type: str, node: Mapping[str, Any]) -> Markup:
        match type:
            case "user" | "channel":
                return self._angle(f"{'@' if type == 'user' else '#'}{node.get(f'{type}_id')}")
            case "broadcast":
                return _mention(f"@{node.get('range')}")
            case "link":
                return _link(str(node.get("url")), node.get("text"))
            case "emoji":
                return _plain(_EMOJI.get(str(node.get("name")), f":{node.get('name')}:"))
        return _plain(node.get("text") or node.get("fallback") or "")

    def _marked(self, text: str, depth: int = 0) -> Markup:
        parts, end = [], 0
        for match in _TOKEN.finditer(text) if depth < _DEEPEST else ():
            name = match.lastgroup or ""
            parts += [_plain(text[end : match.start()]), self._token(name, match[name], depth)]
            end = match.end()
        return Markup().join([*parts, _plain(text[end:])])

    def _token(self, name: str, inner: str, depth: int) -> Markup:
        if name == "angle":
            return self._angle(inner)
        if name == "emoji":
            return _plain(_EMOJI.get(inner, f":{inner}:"))
        return _wrap(name, _plain(inner) if name in ("pre", "code") else self._marked(inner, depth + 1))

    def _angle(self, inner: str) -> Markup:
        target, _, label = inner.partition("|")
        if target[:1] in ("@", "#"):
            return _mention(target[0] + (self._names.get(target[1:]) or label or target[1:]))
        if target.startswith("!date"):
            return _plain(label)
        if target.startswith("!") and re.fullmatch(r"!(here|channel|everyone|subteam\^\w+)", target):
            return _mention(label or f"@{target[1:]}")
        return _link(target, label)
