"""The routes of uploads and attachments."""

from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk import attachments
from greenroom_zendesk.kinds import ATTACHMENTS, UPLOADS
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import described, require
from greenroom_zendesk.wire.routes import route


@route("POST /uploads", "filename", "token", end_users=True)
def create(ctx: Context) -> Response:
    name, content = ctx.query.get("filename"), ctx.request.body
    content_type = ctx.request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if content_type.startswith("multipart/"):
        raise ctx.unsupported("Content-Type", content_type)
    if not name:
        raise described(400, "AttachmentFilenameMissing", "Parameter filename is required")
    if not content:
        raise described(422, "AttachmentUnprocessable", "Attachment file could not be processed.")
    content_type = content_type if content_type.isprintable() and content_type else "application/octet-stream"
    held = attachments.upload(ctx.tx, name, content_type, content, ctx.query.get("token") or None)
    files = ctx.attached(held["files"])
    upload = {"token": held["id"], "expires_at": held["expires_at"], "attachments": files, "attachment": files[-1]}
    return Response(201, {"upload": upload}, {"Location": files[-1]["url"]})


@route("DELETE /uploads/{token}", end_users=True)
def delete(ctx: Context, token: str) -> Response:
    for file in require(ctx.tx, UPLOADS, token)["files"]:
        ctx.tx.delete(ATTACHMENTS, file["id"])
    ctx.tx.delete(UPLOADS, token)
    return Response(204)


@route("GET /attachments/{id}")
def show(ctx: Context, id: str) -> Record:
    return {"attachment": ctx.attached([require(ctx.tx, ATTACHMENTS, id)["file"]])[0]}
