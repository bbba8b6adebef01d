"""Certificates for the SMTP listener and the proxy, and an app's trust in them."""

import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Authority:
    """`certificate` is the authority's, as PEM. Its key signed for the listener once, and was never kept."""

    server: ssl.SSLContext
    certificate: bytes


@cache
def local_authority(*names: str) -> Authority:
    """One authority for this whole process."""
    return new_authority(*names)


def new_authority(*names: str) -> Authority:
    """An authority that vouches for loopback and for `names`."""
    import trustme

    authority = trustme.CA(organization_name="Greenroom")
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "::1", "localhost", *names).configure_cert(server)
    return Authority(server, authority.cert_pem.bytes())


def trusting(certificate: bytes, environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """The variables by which a process trusts `certificate` as well as all that it did. Their files go in `folder`."""
    roots = read_bundle(environment.get("SSL_CERT_FILE") or ssl.get_default_verify_paths().cafile)
    bundles = {"SMTP_CA_FILE": b"", "NODE_EXTRA_CA_CERTS": read_bundle(environment.get("NODE_EXTRA_CA_CERTS"))}
    # This one replaces a client's own list, so it is set only where there are roots to put in it.
    bundles |= {"SSL_CERT_FILE": roots} if roots else {}
    for name, trusted in bundles.items():
        (folder / f"{name.lower()}.pem").write_bytes(certificate + trusted)
    return {name: str(folder / f"{name.lower()}.pem") for name in bundles}


def read_bundle(path: str | None) -> bytes:
    with suppress(OSError):
        return Path(path).read_bytes() if path else b""
    return b""
