"""What Slack does to the `text` of a message when it stores it."""

import re
from collections.abc import Callable

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ESCAPED = {escaped: character for character, escaped in _ESCAPES.items()}
_TOKEN = re.compile(
    r"""(?P<kept><(?:[@#!]|[a-z]{2,12}:)[^<>]*>|&(?:amp|lt|gt);)
      | (?P<url>\bhttps?://[^\s<>]*[^\s<>.,;:!?'")\]*_~`])
      | (?P<name>(?<![\w&])[@#][\w-]+)
      | [&<>]""",
    re.VERBOSE,
)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt);)")


def store_text(text: str, *, link_urls: bool = True, link_name: Callable[[str], str] | None = None) -> str:
    """Escape what is not markup, and put bare URLs in angle brackets. `link_name` rewrites an `@name` or `#name`."""

    def rewrite(found: re.Match[str]) -> str:
        if found["url"]:
            url = _BARE_AMPERSAND.sub("&amp;", found["url"])
            return f"<{url}>" if link_urls else url
        if found["name"] and link_name is not None:
            return link_name(found["name"])
        return _ESCAPES.get(found[0], found[0])

    return _TOKEN.sub(rewrite, text)


def unescape(text: str) -> str:
    """Undo Slack's escapes and the brackets around bare URLs. Other markup stays."""
    bare = re.sub(r"<(https?://[^\s<>|]+)>", r"\1", text)
    return re.sub(r"&(?:amp|lt|gt);", lambda found: _ESCAPED[found[0]], bare)
