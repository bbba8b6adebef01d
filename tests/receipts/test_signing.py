import base64
import json
import shutil
import stat
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from greenroom.judge.receipt import SIGNED, UNSIGNED
from greenroom.play.wiring import inherited
from greenroom.receipts.changes import differences
from greenroom.receipts.folder import ReceiptFolder
from greenroom.receipts.keys import key_id, signing_key
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal
from tests.receipts.test_folder import publish, trace
from tests.receipts.test_verify import editing

ENVELOPE = "receipt.dsse.json"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write_rehearsal(tmp_path_factory.mktemp("signing"), scenario("once", "refund report"))
    assert greenroom(folder, "keygen").status == greenroom(folder, "keygen", "other").status == 0
    assert greenroom(folder, "run", "--out", "out", "--signing-key", "greenroom.key").status == 0
    return folder


@pytest.fixture
def signed(project, tmp_path):
    return shutil.copytree(project / "out", tmp_path / "signed")


def verified(project, folder, key="greenroom.pub"):
    result = greenroom(project, "verify", folder, "--json", *(["--public-key", key] if key else []))
    return result.status, result.json["signature"]["status"], " ".join(c["message"] for c in result.json["changes"])


def test_a_signature_is_trusted_only_with_its_key_and_says_so(project, signed):
    assert verified(project, signed) == (0, "trusted", "")
    assert verified(project, signed, None) == (0, "untrusted", "")
    assert "checked without a trusted key" in greenroom(project, "verify", signed).out
    status, word, message = verified(project, signed, "other.pub")
    assert (status, word, "is not trusted" in message) == (1, "invalid", True)
    assert SIGNED in read_receipt(signed)["limits"]
    assert UNSIGNED not in read_receipt(signed)["limits"]


def test_a_file_may_hold_several_keys_as_windows_saves_them(project, signed, tmp_path):
    both = "".join((project / name).read_text() for name in ("other.pub", "greenroom.pub"))
    (tmp_path / "keys").write_text(both.replace("\n", "\r\n"), encoding="utf-16", newline="")
    assert verified(project, signed, tmp_path / "keys")[:2] == (0, "trusted")


def test_the_envelope_is_plain_dsse(project, signed):
    envelope = json.loads((signed / ENVELOPE).read_text())
    payload, (signature,) = base64.b64decode(envelope["payload"]), envelope["signatures"]
    assert payload == (signed / "receipt.json").read_bytes()
    message = f"DSSEv1 38 application/vnd.greenroom.receipt+json {len(payload)} ".encode() + payload
    key = serialization.load_pem_public_key((project / "greenroom.pub").read_bytes())
    key.verify(base64.b64decode(signature["sig"]), message)
    assert signature["keyid"] == read_receipt(signed)["signature"]["key_id"] == key_id(key)


@pytest.mark.parametrize("key", ["greenroom.pub", None])
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r.update(git={"commit": "0" * 40, "dirty": False}), "Changed since it was signed: git is"),
        (lambda r: r["twins"]["stripe"].update(version="9"), "twins is"),
        (lambda r: r.update(greenroom_version="0.0.1"), "greenroom_version is"),
        (lambda r: r.update(approved=True), "approved was added"),
        (lambda r: r.pop("signature"), "signature was removed"),
    ],
)
def test_what_no_trace_can_confirm_is_held_by_the_signature(project, signed, edit, words, key):
    with editing(signed) as receipt:
        edit(receipt)
    status, word, message = verified(project, signed, key)
    assert (status, word) == (1, "invalid")
    assert words in message


def test_reformatting_is_no_change_but_a_repeated_field_is(project, signed):
    file = signed / "receipt.json"
    file.write_text(json.dumps(read_receipt(signed), sort_keys=True))
    assert verified(project, signed) == (0, "trusted", "")
    file.write_text('{"verdict": "violated", ' + file.read_text()[1:])
    assert "the same field twice" in verified(project, signed)[2]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda e: e | {"payload": base64.b64encode(base64.b64decode(e["payload"]) + b" ").decode()}, "does not match"),
        (lambda e: e | {"signatures": []}, "does not match"),
        (lambda e: e | {"payloadType": "text/plain"}, "not the DSSE envelope"),
        (lambda e: e | {"payload": 7}, "not the DSSE envelope"),
        (lambda e: [], "not the DSSE envelope"),
    ],
)
def test_an_edited_envelope_is_invalid(project, signed, edit, words):
    (signed / ENVELOPE).write_text(json.dumps(edit(json.loads((signed / ENVELOPE).read_text()))))
    status, word, message = verified(project, signed)
    assert (status, word, words in message) == (1, "invalid", True)


def test_a_signature_cannot_be_stripped_from_a_reader_who_has_the_key(project, signed):
    (signed / ENVELOPE).unlink()
    assert verified(project, signed, None)[:2] == (1, "invalid")
    with editing(signed) as receipt:
        receipt.update(signature=None, limits=[*receipt["limits"][:-1], UNSIGNED])
    assert verified(project, signed, None) == (0, "unsigned", "")
    assert verified(project, signed)[:2] == (1, "unsigned")


def test_a_receipt_from_before_signatures_still_verifies(project):
    assert verified(project, Path(__file__).with_name("earlier"), None) == (0, "unsigned", "")


def test_an_unsigned_receipt_leaves_no_earlier_envelope(signed):
    with ReceiptFolder(signed) as folder:
        assert publish(folder, "r", trace())["signature"] is None
    assert not (signed / ENVELOPE).exists()


@pytest.mark.parametrize("form", ["path", "\n", " ", "\\n"])
def test_the_environment_names_or_holds_the_key_and_the_app_never_gets_it(project, tmp_path, monkeypatch, form):
    file = project / "greenroom.key"
    value = str(file) if form == "path" else file.read_text().replace("\n", form)
    monkeypatch.setenv("GREENROOM_SIGNING_KEY", value)
    with ReceiptFolder(tmp_path) as folder:
        assert publish(folder, "r", trace())["signature"]["key_id"] == key_id(signing_key(file).public_key())
    assert inherited({"GREENROOM_SIGNING_KEY": value}) == {}


def test_keygen_keeps_the_key_private_and_replaces_nothing(project):
    before = (project / "greenroom.key").read_bytes()
    assert stat.S_IMODE((project / "greenroom.key").stat().st_mode) == 0o600
    for arguments in ([], ["greenroom.pem"], ["x.pub"], ["."], ["no/such/folder.key"]):
        assert greenroom(project, "keygen", *arguments).status == 2
    assert (project / "greenroom.key").read_bytes() == before
    assert not (project / "greenroom.pem").exists()


def test_a_wrong_key_is_refused_before_anything_runs_and_is_never_echoed(project):
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    curve = ec.generate_private_key(ec.SECP256R1())
    (project / "curve").write_bytes(curve.private_bytes(pem, pkcs8, serialization.NoEncryption()))
    (project / "locked").write_bytes(curve.private_bytes(pem, pkcs8, serialization.BestAvailableEncryption(b"x")))
    (project / "large").write_bytes(b"x" * 70_000)
    causes = {"greenroom.pub": "a public key", "curve": "not an Ed25519", "locked": "passphrase", "large": "limit"}
    for file, cause in (causes | {"absent": "cannot be read"}).items():
        result = greenroom(project, "run", "--signing-key", file)
        assert (result.status, cause in result.err) == (2, True), result
    secret = (project / "greenroom.key").read_text().splitlines()[1]
    for command in ("run", "serve"):
        result = greenroom(project, command, GREENROOM_SIGNING_KEY=secret)
        assert (result.status, secret in result.err) == (2, False)
    assert (project / "started").read_text() == "case-1\n"
    for file, cause in {"greenroom.key": "a private key", "job.py": "not an Ed25519 public key"}.items():
        result = greenroom(project, "verify", "out", "--public-key", file)
        assert (result.status, cause in result.err) == (2, True), result


def test_a_boolean_and_a_number_cannot_change_places_but_a_number_may_be_respelled():
    signed = {"check": {"exactly": 1, "unchanged": True, "within": 2.0, "large": 1e20}}
    assert list(differences({"check": signed["check"] | {"exactly": True, "unchanged": 1}}, signed, signed))
    assert not list(differences({"check": signed["check"] | {"within": 2}}, signed, signed))
