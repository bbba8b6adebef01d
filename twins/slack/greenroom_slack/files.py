"""Files: an upload is reserved, sent to its URL, and completed. Sharing a file posts a message that holds it.

Content is kept as Latin-1 text, in which the trace's scrubbing can still see a credential.
"""

from collections.abc import Sequence
from urllib.parse import quote

from greenroom_core.ids import HEX, UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response, Site
from greenroom_slack import messages
from greenroom_slack.channels import type_of
from greenroom_slack.kinds import CHANNELS, FILES, MESSAGES, UPLOADS
from greenroom_slack.wire.decode import uploaded
from greenroom_slack.wire.errors import SlackError, hook_refusal
from greenroom_slack.workspace import TEAM_ID, URL

UPLOAD = "/upload/v1/"
DOWNLOAD = "/files-pri/"

UNPROCESSED = {"mimetype": "", "filetype": "", "pretty_type": ""}
"""Slack has not yet looked at a file when it answers the call that completes it."""

_TYPES = {
    "txt": ("text/plain", "text", "Plain Text"),
    "csv": ("text/csv", "csv", "CSV"),
    "json": ("text/plain", "json", "JSON"),
    "pdf": ("application/pdf", "pdf", "PDF"),
    "png": ("image/png", "png", "PNG"),
    "jpg": ("image/jpeg", "jpg", "JPEG"),
    "jpeg": ("image/jpeg", "jpg", "JPEG"),
    "gif": ("image/gif", "gif", "GIF"),
    "zip": ("application/zip", "zip", "Zip"),
}
_BINARY = ("application/octet-stream", "binary", "Binary")
_LISTS = {"public_channel": "channels", "private_channel": "groups", "mpim": "groups", "im": "ims"}


def reserve(tx: Transaction, name: str, *, id: str | None = None, content: bytes | None = None) -> Record:
    held = None if content is None else content.decode("latin-1")
    return tx.create(UPLOADS, {"id": id or f"F0{tx.token('file', 9, UPPER)}", "name": name, "content": held})


def receive(request: Request, tx: Transaction) -> bytes:
    upload = tx.get(UPLOADS, request.path.removeprefix(UPLOAD))
    if upload is None or tx.ever(FILES, upload["id"]):
        raise SlackError("no_service")
    content = uploaded(request)
    tx.replace(UPLOADS, upload, content=content.decode("latin-1"))
    return f"OK - {len(content)}".encode()


def complete(tx: Transaction, id: str, title: str, user: str) -> Record:
    upload = tx.get(UPLOADS, id)
    if upload is None or upload["content"] is None or tx.ever(FILES, id):
        raise SlackError("file_not_found")
    name, now = upload["name"], int(tx.now)
    file: Record = {"id": id, "created": now, "timestamp": now, "name": name, "title": title or name}
    file |= zip(UNPROCESSED, _TYPES.get(name.rpartition(".")[2].lower(), _BINARY), strict=True)
    file |= {"user": user, "user_team": TEAM_ID, "size": len(upload["content"]), "mode": "hosted"}
    file |= dict.fromkeys(("editable", "is_external", "public_url_shared", "display_as_bot", "is_starred"), False)
    file |= {"external_type": "", "username": "", "media_display_type": "unknown", "comments_count": 0}
    file |= {"has_more_shares": False, "has_rich_preview": False, "file_access": "visible"}
    file["permalink"] = f"{URL}files/{user}/{id}/{quote(name, safe='')}"
    file["permalink_public"] = f"https://slack-files.com/{TEAM_ID}-{id}-{tx.token('public', 10, HEX)}"
    return tx.create(FILES, file)


def share(
    tx: Transaction, files: Sequence[Record], channel: Record, author: Record, comment: Record, thread_ts: str = ""
) -> None:
    sharer = author | {"subtype": "file_share", "upload": True}
    messages.post(tx, channel, sharer, comment | {"files": list(files)}, thread_ts=thread_ts)


def require_file(tx: Transaction, id: str) -> Record:
    if (file := tx.get(FILES, id)) is None:
        raise SlackError("file_deleted" if tx.ever(FILES, id) else "file_not_found")
    return file


def delete(tx: Transaction, id: str) -> None:
    for message in tx.find(MESSAGES, "file", id):
        left = [{"id": id, "mode": "tombstone"} if file["id"] == id else file for file in message["files"]]
        tx.replace(MESSAGES, message, files=left)
    tx.delete(FILES, id)
    tx.delete(UPLOADS, id)


def show_file(tx: Transaction, file: Record, site: Site) -> Record:
    tx.show(FILES, file["id"])
    folder, name = f"{site.origin}{DOWNLOAD}{TEAM_ID}-{file['id']}", quote(file["name"], safe="")
    shown: Record = file | {"url_private": f"{folder}/{name}", "url_private_download": f"{folder}/download/{name}"}
    shown |= {"shares": {}, "channels": [], "groups": [], "ims": []}
    for message in tx.find(MESSAGES, "file", file["id"]):
        if channel := tx.get(CHANNELS, message["channel"]):
            listed = _LISTS[type_of(channel)]
            shown[listed].append(channel["id"])
            place = {name: message[name] for name in ("ts", "thread_ts") if name in message} | {"team_id": TEAM_ID}
            shown["shares"].setdefault("public" if listed == "channels" else "private", {})[channel["id"]] = [place]
    return shown | {"is_public": bool(shown["channels"])}


def download(request: Request, tx: Transaction) -> Response:
    id = request.path.removeprefix(f"{DOWNLOAD}{TEAM_ID}-").partition("/")[0]
    file, upload = tx.get(FILES, id), tx.get(UPLOADS, id)
    if file is None or upload is None:
        return hook_refusal("file_not_found")
    tx.show(FILES, id)
    return Response(200, upload["content"].encode("latin-1"), {"Content-Type": file["mimetype"]})
