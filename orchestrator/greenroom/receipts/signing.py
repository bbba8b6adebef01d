"""A receipt's signature: a DSSE envelope around the bytes of receipt.json, which has the other files' digests."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import orjson
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from greenroom.judge.receipt import SignedBy
from greenroom.receipts.changes import Change, differences
from greenroom.receipts.keys import key_id
from greenroom.receipts.reading import ENVELOPE, PAYLOAD_TYPE, file_inside, require_size

Status = Literal["trusted", "untrusted", "unsigned", "invalid"]


@dataclass(frozen=True)
class Signature:
    """`untrusted` is a sound signature by a key that nobody vouched for."""

    status: Status
    key_id: str | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def summary(self) -> dict[str, str | None]:
        return {"status": self.status, "key_id": self.key_id}

    @property
    def sentence(self) -> str:
        return {
            "trusted": f"This receipt is signed by the trusted key {self.key_id}.",
            "untrusted": f"This receipt is signed by the key {self.key_id}, but was checked without a trusted key: "
            "that proves that it is consistent, not who made it. Give --public-key.",
            "unsigned": "This receipt is not signed: verifying it proves that it is consistent, not who made it.",
            "invalid": "This receipt has no valid signature by a trusted key, so nothing shows who made it.",
        }[self.status]


def signed_by(key: Ed25519PrivateKey) -> SignedBy:
    public = key.public_key()
    return {"file": ENVELOPE, "key_id": key_id(public), "public_key": _base64(public.public_bytes_raw())}


def envelope(payload: bytes, key: Ed25519PrivateKey) -> bytes:
    signature = {"keyid": key_id(key.public_key()), "sig": _base64(key.sign(_signed_bytes(payload)))}
    content = {"payloadType": PAYLOAD_TYPE, "payload": _base64(payload), "signatures": [signature]}
    return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def check_signature(receipt: Mapping[str, Any], file: Path, trusted: Sequence[Ed25519PublicKey]) -> Signature:
    """`receipt` is what `file` holds. With trusted keys, anything but a signature by one of them is a change."""
    stated, sealed = receipt.get("signature"), file_inside(file.parent, ENVELOPE)
    if sealed is None or not sealed.is_file():
        if stated is not None:
            return _invalid(f"The receipt says that it is signed, and its {ENVELOPE} is missing.")
        refusal = Change("The receipt is not signed, and --public-key asks for a signature.", field="signature")
        return Signature("unsigned", None, [refusal] if trusted else [])
    require_size(sealed)
    if (opened := _opened(sealed.read_bytes())) is None:
        return _invalid(f"{ENVELOPE} is not the DSSE envelope of a receipt.")
    payload, signed, signatures = opened
    signer = _signer(payload, signatures, [*trusted, *_own_key(signed)])
    if signer is None:
        return _invalid(f"The signature in {ENVELOPE} does not match what it signs: one of them was edited.")
    changes = [] if file.read_bytes() == payload else list(_since_signing(receipt, signed, file))
    if trusted and signer not in trusted:
        others = ", ".join(map(key_id, trusted))
        message = f"The receipt is signed by the key {key_id(signer)}, which is not trusted. Trusted: {others}."
        changes.append(Change(message, field="signature"))
    return Signature("invalid" if changes else "trusted" if trusted else "untrusted", key_id(signer), changes)


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _opened(encoded: bytes) -> tuple[bytes, dict[str, Any], list[bytes]] | None:
    with suppress(ValueError, TypeError, KeyError):
        content = orjson.loads(encoded)
        payload = _bytes(content["payload"])
        signed = orjson.loads(payload)
        orjson.dumps(signed)  # refuses what is nested too deeply to be compared
        if content["payloadType"] == PAYLOAD_TYPE and isinstance(signed, dict):
            return payload, signed, [_bytes(each["sig"]) for each in content["signatures"][:16]]
    return None


def _own_key(signed: Mapping[str, Any]) -> list[Ed25519PublicKey]:
    with suppress(ValueError, TypeError, KeyError):
        return [Ed25519PublicKey.from_public_bytes(_bytes(signed["signature"]["public_key"]))]
    return []


def _signer(payload: bytes, signatures: Sequence[bytes], keys: Sequence[Ed25519PublicKey]) -> Ed25519PublicKey | None:
    message = _signed_bytes(payload)
    for key in keys:
        for signature in signatures:
            with suppress(InvalidSignature):
                key.verify(signature, message)
                return key
    return None


def _since_signing(receipt: Mapping[str, Any], signed: Mapping[str, Any], file: Path) -> Iterator[Change]:
    """Other spacing or order is no change. A repeated field is one, since readers differ on which of the two counts."""
    for change in differences(receipt, signed, signed, source="the signed copy"):
        yield change.within("Changed since it was signed")
    for name in sorted(receipt.keys() - signed.keys()):
        yield Change(f"Changed since it was signed: {name} was added.", field=name)
    repeats: list[int] = []
    json.loads(file.read_bytes(), object_pairs_hook=lambda pairs: repeats.append(len(pairs) - len(dict(pairs))))
    if any(repeats):
        yield Change("Changed since it was signed: an object has the same field twice.")


def _invalid(message: str) -> Signature:
    return Signature("invalid", None, [Change(message, field="signature", file=ENVELOPE)])


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _bytes(text: str) -> bytes:
    """DSSE allows both alphabets."""
    return base64.b64decode(text, altchars=b"-_" if "-" in text or "_" in text else None, validate=True)
