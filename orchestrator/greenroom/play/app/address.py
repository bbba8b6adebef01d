"""`app.host`: where Greenroom listens for an app that cannot reach its loopback address."""

import socket
from collections.abc import Mapping
from ipaddress import ip_address

from greenroom.errors import InputError
from greenroom.play.file.plan import Rehearsal
from greenroom_relay.relay import LOOPBACK, Address


def relay_address(rehearsal: Rehearsal) -> Address:
    """Raises `InputError` if it is not this machine's. A name is the app's to resolve, and is never looked up here."""
    host = rehearsal.app.host
    if host is None:
        return Address()
    address = Address(host.name, host.listen or (host.name if _is_ip(host.name) else LOOPBACK))
    try:
        with socket.socket(address.family) as probe:
            probe.bind((address.listen, 0))
    except OSError as error:
        raise InputError(
            f"{rehearsal.path}: app.host: Greenroom cannot listen on {address.listen}: {error.strerror}. "
            "Give an address of this machine, or write host: {name: NAME, listen: ADDRESS}."
        ) from error
    return address


def past_proxies(environment: Mapping[str, str], name: str) -> dict[str, str]:
    """The lists of hosts that bypass a proxy, where there are any, with Greenroom's name on them."""
    lists = {key: environment[key] for key in ("no_proxy", "NO_PROXY") if environment.get(key, "*") != "*"}
    return {key: f"{listed},{name}" for key, listed in lists.items() if name not in listed.split(",")}


def _is_ip(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
