"""The mailbox's certificate. Its authority derives from the home's secret, so an app's trust outlasts a restart."""

import hmac
import os
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from greenroom.errors import InputError
from greenroom.store import Home
from greenroom_relay.guards import split_authority


@dataclass(frozen=True)
class Offer:
    server: ssl.SSLContext
    ca_file: Path


def offer_starttls(home: Home, secret: bytes, name: str) -> Offer:
    """For loopback and the host `name`. Raises InputError."""
    # 31 bytes are always below the curve's order.
    key = ec.derive_private_key(int.from_bytes(hmac.digest(secret, b"smtp authority", "sha256")[:31]), ec.SECP256R1())
    certificate = _self_signed(key)
    authority = trustme.CA.from_pem(certificate, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    host, _ = split_authority(name) or (name, None)
    try:
        leaf = authority.issue_cert("127.0.0.1", "::1", "localhost", host)
    except ValueError as error:
        raise InputError(f"--starttls: no certificate can name {name!r}. Give --advertise a plain name.") from error
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf.configure_cert(server)
    file = home.path.absolute() / "services" / "smtp-ca.pem"
    draft = file.with_suffix(f".{os.getpid()}")  # another service's app may be reading the file
    try:
        draft.write_bytes(certificate)
        draft.replace(file)
    except OSError as error:
        raise InputError(f"{file}: the certificate cannot be written: {error.strerror}.") from error
    return Offer(server, file)


def _self_signed(key: ec.EllipticCurvePrivateKey) -> bytes:
    public = key.public_key()
    identifier = x509.SubjectKeyIdentifier.from_public_key(public)
    name = x509.Name.from_rfc4514_string(f"CN=Mailbox {identifier.digest.hex()[:16]},O=Greenroom")
    usage = x509.KeyUsage(True, False, False, False, False, True, True, False, False)  # signs data, certificates, CRLs
    return (
        x509.CertificateBuilder(
            name, name, public, 1, datetime(2000, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(identifier, critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
