"""A project's first rehearsal file."""

import re
from importlib.resources import files

import jinja2
import orjson

from greenroom.project.survey import Survey

SCHEMA_FILE = "greenroom.schema.json"


def starting_file(found: Survey, name: str) -> str:
    templates = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters["yaml"] = _scalar
    services = [service for service in found.services if service != "mailbox"] or ["stripe"]
    template = templates.from_string(files(__package__).joinpath("starter.yaml.j2").read_text("utf-8"))
    return template.render(
        schema=SCHEMA_FILE,
        name=name,
        found=found,
        start=found.start,
        services=services,
        main=next(service for service in ("stripe", "square", "zendesk", "slack") if service in services),
        health=found.route(r"^(/api)?/(health|ready|live|ping|status|up)\w*/?$"),
        webhooks=_webhooks(found, services),
        entry=found.route("refund"),
    )


def _webhooks(found: Survey, services: list[str]) -> dict[str, str]:
    paths = {service: found.route(service) for service in services}
    if len(services) == 1:
        paths[services[0]] = paths[services[0]] or found.route("hook")
    if "slack" in paths and any("bolt" in sdk.package for sdk in found.sdks):
        paths["slack"] = None if found.socket_mode else paths["slack"] or "/slack/events"
    return {service: path for service, path in paths.items() if path}


def _scalar(text: str) -> str:
    """What comes from the project stays text, whatever it holds."""
    is_plain = re.fullmatch(r"[A-Za-z/][\w/.$-]*( [\w/.$-]+(:[\w$]+)?)*", text, re.ASCII)
    if is_plain and text.lower() not in ("null", "true", "false"):
        return text
    return orjson.dumps("".join(letter if letter.isprintable() else " " for letter in text)).decode()
