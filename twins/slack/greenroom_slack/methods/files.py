"""files.*"""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import files, messages
from greenroom_slack.channels import require_channel, require_postable
from greenroom_slack.content import read_content
from greenroom_slack.kinds import FILES, MESSAGES
from greenroom_slack.users import require_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError, explained
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER

_MOST_CHANNELS = 100


@method("files.getUploadURLExternal", needs="filename length", takes="alt_txt snippet_type")  # both only for drawing
def get_upload_url(tx: Transaction, args: Args) -> Record:
    if not args.whole("length") or not args.text("filename"):
        raise SlackError("missing_argument")
    id = files.reserve(tx, args.text("filename"))["id"]
    return {"upload_url": args.site.handout_url(files.UPLOAD + id), "file_id": id}


@method(
    "files.completeUploadExternal",
    needs="files",
    takes="channel_id channels initial_comment blocks thread_ts",
    json=True,
)
def complete_upload(tx: Transaction, args: Args) -> Record:
    given = args.structured("files", "invalid_arguments")
    if not (isinstance(given, list) and given and all(isinstance(one, dict) for one in given)):
        raise explained("invalid_arguments", ["must provide an array of objects [json-pointer:/files]"])
    done = [files.complete(tx, one.text("id"), one.text("title"), BOT_USER) for one in map(Args, given)]
    shown = [files.show_file(tx, file, args.site) | files.UNPROCESSED for file in done]
    ids = dict.fromkeys([*args.items("channel_id"), *args.items("channels")])
    if len(ids) > _MOST_CHANNELS:
        raise SlackError("channels_limit_exceeded")
    text = args.text("initial_comment")
    comment = read_content(tx, Args({"text": text} if text else {"blocks": args.values.get("blocks")}))
    for id in ids:
        channel = require_postable(tx, require_channel(tx, id)["id"])
        files.share(tx, done, channel, messages.as_bot(), comment, args.text("thread_ts"))
    return {"files": shown}


@method("files.upload", takes="channels content file filename filetype initial_comment thread_ts title")
def retired_upload(tx: Transaction, args: Args) -> Record:
    raise SlackError("method_deprecated")


@method("files.info", needs="file", takes="count cursor limit page")  # these page through comments, which are retired
def info(tx: Transaction, args: Args) -> Record:
    shown = files.show_file(tx, files.require_file(tx, args.text("file")), args.site)
    return {"file": shown, "comments": [], "response_metadata": {"next_cursor": ""}}


@method("files.list", takes="channel user ts_from ts_to count page team_id show_files_hidden_by_limit")
def list_files(tx: Transaction, args: Args) -> Record:
    user = require_user(tx, args.text("user"))["id"] if args.text("user") else None
    channel, earliest, latest = args.text("channel"), args.whole("ts_from"), args.whole("ts_to")
    found = [
        file
        for file in tx.scan(FILES, newest_first=True)
        if user in (None, file["user"])
        and earliest <= file["created"] <= (latest or file["created"])
        and (not channel or any(one["channel"] == channel for one in tx.find(MESSAGES, "file", file["id"])))
    ]
    count, page = args.whole("count") or 100, args.whole("page") or 1
    shown = [files.show_file(tx, file, args.site) for file in found[(page - 1) * count : page * count]]
    paging = {"count": count, "total": len(found), "page": page, "pages": -(-len(found) // count)}
    return {"files": shown, "paging": paging}


@method("files.delete", needs="file", json=True)
def delete(tx: Transaction, args: Args) -> Record:
    file = files.require_file(tx, args.text("file"))
    if file["user"] != BOT_USER:
        raise SlackError("cant_delete_file")
    files.delete(tx, file["id"])
    return {}
