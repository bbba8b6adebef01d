"""Ed25519 keys, in the PEM files that OpenSSL reads and writes. No message repeats what a key's file holds."""

import base64
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from greenroom.errors import InputError
from greenroom.settings import load_settings

VARIABLE = "GREENROOM_SIGNING_KEY"
MAX_BYTES = 64 * 1024
_PEM = re.compile(r"-----BEGIN ([A-Z ]+)-----([^-]*)-----END \1-----")


def key_id(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]


def write_keys(private: Path, public: Path) -> str:
    """Make a new pair and return its id. Neither file may exist."""
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    files = [
        (private, 0o600, key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())),
        (public, 0o644, key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)),
    ]
    made: list[Path] = []
    for file, mode, content in files:
        try:
            with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as out:
                made.append(file)
                out.write(content)
        except OSError as error:
            for half in made:
                half.unlink()
            cause = "it exists, and a key is never replaced" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"{file}: the key cannot be written: {cause}. Give another path.") from error
    return key_id(key.public_key())


def signing_key(file: Path | None = None) -> Ed25519PrivateKey | None:
    """The key in this file. Without one, the key that the environment holds or names, if it does."""
    if file is not None:
        return _private(_read(file, str(file)), str(file))
    if (setting := load_settings().signing_key) is None:
        return None
    value = setting.get_secret_value()
    return _private(value if "-----" in value else _read(Path(value), f"The file that {VARIABLE} names"), VARIABLE)


def trusted_keys(file: Path) -> list[Ed25519PublicKey]:
    """A file may hold several, one after the other."""
    blocks = _PEM.findall(_read(file, str(file)))
    if any("PRIVATE" in label for label, _ in blocks):
        raise InputError(f"{file}: this is a private key. Give its public half, the .pub file, and keep this secret.")
    keys = [_decoded(body, serialization.load_der_public_key) for _, body in blocks]
    if not keys or not all(isinstance(key, Ed25519PublicKey) for key in keys):
        raise InputError(f"{file}: this is not an Ed25519 public key in PEM. Give the .pub file of `greenroom keygen`.")
    return keys


def _private(text: str, source: str) -> Ed25519PrivateKey:
    blocks = dict(_PEM.findall(text))
    key = _decoded(blocks.get("PRIVATE KEY", ""), lambda der: serialization.load_der_private_key(der, None))
    if isinstance(key, Ed25519PrivateKey):
        return key
    if "ENCRYPTED PRIVATE KEY" in blocks:
        raise InputError(f"{source}: this key has a passphrase. Give a copy without one: `openssl pkey -in FILE`.")
    if list(blocks) == ["PUBLIC KEY"]:
        raise InputError(f"{source}: this is a public key. Signing needs its private half, the .key file.")
    raise InputError(f"{source}: this is not an Ed25519 private key in PEM. `greenroom keygen` makes one.")


def _decoded(body: str, load: Callable[[bytes], Any]) -> Any:
    """A CI's store of secrets may have turned the line breaks into spaces, or into `\\n`."""
    try:
        return load(base64.b64decode(re.sub(r"\\[rn]|\s", "", body), validate=True))
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None


def _read(file: Path, name: str) -> str:
    try:
        with file.expanduser().open("rb") as source:
            content = source.read(MAX_BYTES + 1)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{name}: it cannot be read: {getattr(error, 'strerror', 'no such home')}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: it is larger than the limit of {MAX_BYTES // 1024} KiB for a key's file.")
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
