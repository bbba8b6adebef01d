"""Files: gathered under an upload's token, and then attached to a comment."""

from collections.abc import Sequence
from urllib.parse import quote

from greenroom_core.clock import from_iso, to_iso
from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response, Site
from greenroom_zendesk.account import new_id
from greenroom_zendesk.kinds import ATTACHMENTS, UPLOADS
from greenroom_zendesk.wire.errors import coded, invalid, require

KEPT_SECONDS = 3 * 86400  # as recorded; the spec says an hour

_PLAIN: Record = {"width": None, "height": None, "inline": False, "deleted": False, "thumbnails": []}
_UNSCANNED = {"malware_access_override": False, "malware_scan_result": "not_scanned"}


def upload(tx: Transaction, name: str, content_type: str, content: bytes, token: str | None = None) -> Record:
    """Add a file to an upload, or to a new one."""
    if token is None:
        held: Record = {"id": tx.token("upload", 25), "expires_at": to_iso(tx.now + KEPT_SECONDS), "files": []}
    else:
        held = _open_upload(tx, token, ("token",))
    file: Record = {"id": new_id(tx), "file_name": name, "content_type": content_type, "size": len(content)}
    file |= _PLAIN | _UNSCANNED
    if content_type.startswith("image/"):  # Zendesk would scale a large one down
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        small = without(file, "thumbnails", "width", "height") | {"file_name": f"{stem}_thumb{dot}{suffix}"}
        file["thumbnails"] = [small | {"id": new_id(tx)}]
        tx.create(ATTACHMENTS, {"id": file["thumbnails"][0]["id"], "file": file["thumbnails"][0], "of": file["id"]})
    # One character for each byte, not base64, so that the trace's scrubbing sees a credential in a file.
    tx.create(ATTACHMENTS, {"id": file["id"], "file": file, "content": content.decode("latin-1")})
    return tx.put(UPLOADS, held | {"files": [*held["files"], file]})


def claim(tx: Transaction, tokens: Sequence[str]) -> list[Record]:
    """The files of some uploads, for a comment. A token works once."""
    files = []
    for token in dict.fromkeys(tokens):
        files += _open_upload(tx, token, ("comment", "uploads"))["files"]
        tx.delete(UPLOADS, token)
    return files


def _open_upload(tx: Transaction, token: str, field: tuple[str, ...]) -> Record:
    held = tx.get(UPLOADS, token)
    if held is None or from_iso(held["expires_at"]) <= tx.now:
        raise invalid("base", "Uploads: the token is invalid or has expired", field=field)
    return held


def shown(site: Site, file: Record) -> Record:
    content = site.handout_url(f"/attachments/{file['id']}?name={quote(file['file_name'], safe='')}")
    url = f"{site.origin}/api/v2/attachments/{file['id']}.json"
    small = {"thumbnails": [shown(site, each) for each in file["thumbnails"]]} if "thumbnails" in file else {}
    return {"url": url, **file, **small, "content_url": content, "mapped_content_url": content}


def download(request: Request, tx: Transaction) -> Response:
    """What a `content_url` answers."""
    if request.method != "GET":
        raise coded("InvalidEndpoint")
    stored = require(tx, ATTACHMENTS, request.path.removeprefix("/attachments/"))
    stored = require(tx, ATTACHMENTS, stored.get("of") or stored["id"])
    headers = {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
    return Response(200, stored["content"].encode("latin-1"), headers)
