"""A replay for an invented vendor, with integer ids, JSON, `ok: false`, cursors, absolute URLs and uploads."""

import json
from urllib.parse import parse_qs

import pytest

from greenroom_core.clock import to_iso
from greenroom_core.fidelity import CURSOR, LINK, Ask, Fidelity, Setup, Story
from greenroom_core.wire import Response
from greenroom_stripe import StripeTwin
from tests.cli.support import greenroom
from tests.fidelity.support import install, supply, write_recording

HOST = "https://notes.example.com"
ROUTES = ["GET /me", "POST /notes", "GET /notes", "GET /notes/{note}", "POST /files"]


class NotesFidelity(Fidelity):
    def stories(self, recording):
        yield Story(recording, setup=[Setup(Ask("GET", "/me"), {"user_id": 1})])

    def kind(self, field, value):
        kinds = {"user_id": "user", "ts": "ts", "after": CURSOR, "upload_url": LINK}
        return kinds.get(field, "note" if field in ("id", "ids", "path.notes", "filter.id") else None)

    def error(self, answer):
        return answer.body["error"] if isinstance(answer.body, dict) and answer.body.get("ok") is False else None


class Notes(StripeTwin):
    """It answers only to its own ids: user 70, note 500."""

    service = "notes"
    prefixes = ("/notes", "/me", "/files")

    def knows(self, method, path):
        return path.startswith(self.prefixes)

    def paths(self):
        return [tuple(route.split()) for route in ROUTES]

    def fidelity(self):
        return NotesFidelity()

    def handle(self, request, tx):
        origin, query = request.site.origin, {name: value for name, [value] in parse_qs(request.query).items()}
        note = {"id": 500, "user_id": 70, "ts": "1700000000.000100", "url": f"{origin}/notes/500.json", "stars": 1}
        sent = json.loads(request.body) if request.path == "/notes" and request.body else None
        if request.handout:
            return Response(200, b"OK - %d" % len(request.body))
        if request.path == "/me":
            return Response(200, {"user_id": 70})
        if request.path == "/files":
            return Response(200, {"upload_url": request.site.handout_url("/up/9")})
        if sent == {"user_id": 70, "stars": 1}:
            return Response(200, note | {"at": to_iso(tx.now)})
        if request.path == "/notes/500.json":
            return Response(200, note)
        if query == {"ids": "500,500", "page": "1", "filter": '{"id":500}', "ts": note["ts"]}:
            return Response(200, {"next": f"{origin}/notes?after=mine"})
        return Response(200, {"ok": True} if query == {"after": "mine"} else {"ok": False, "error": "not_found"})


NOTE = {"id": 1, "user_id": 1, "ts": "1600000000.000200", "url": f"{HOST}/notes/1.json", "stars": 1}
LINES = [
    {
        "method": "POST",
        "path": "/notes",
        "body": {"user_id": 1, "stars": 1},
        "headers": {"date": "Sat, 04 Dec 2021 20:13:19 GMT"},
        "response": NOTE | {"at": "2021-12-04T20:13:17.250Z"},
    },
    {"method": "GET", "path": "/notes/1.json", "response": NOTE},
    {
        "method": "GET",
        "path": "/notes",
        "query": {"ids": "1,1", "page": "1", "filter": '{"id": 1}', "ts": NOTE["ts"]},
        "response": {"next": f"{HOST}/notes?after=theirs"},
    },
    {"method": "GET", "path": "/notes", "query": {"after": "theirs"}, "response": {"ok": True}},
    {"method": "GET", "path": "/notes", "response": {"ok": False, "error": "not_found"}},
    {"method": "POST", "path": "/files", "response": {"upload_url": "https://files.example.com/upload/A"}},
    {"method": "POST", "path": "/upload/A", "query": {}, "body": "a=b c", "response": "OK - 5"},
]


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setattr(NotesFidelity, "folder", supply(tmp_path), raising=False)
    install(monkeypatch, Notes())

    def play(lines):
        result = greenroom(tmp_path, "fidelity", "--json", "--recording", write_recording(tmp_path / "r.jsonl", lines))
        assert {call["outcome"] for call in result.json["calls"]} <= {"agree", "differ"}
        return [(call["seq"], each["field"]) for call in result.json["calls"] for each in call["differences"]]

    return play


def test_every_call_agrees(play):
    assert play(LINES) == []


@pytest.mark.parametrize(
    ("seq", "response", "field"),
    [
        (0, NOTE | {"at": "2021-12-04T20:14:19Z"}, "at"),
        (1, NOTE | {"id": 2}, "id"),
        (1, NOTE | {"stars": True}, "stars"),
        (1, NOTE | {"url": f"{HOST}/memos/1.json"}, "url"),
        (3, {"ok": False, "error": "not_found"}, "(error)"),
        (4, {"ok": True}, "(error)"),
        (6, "OK - 6", "(body)"),
    ],
)
def test_a_changed_answer_differs(play, seq, response, field):
    assert play([*LINES[:seq], LINES[seq] | {"response": response}]) == [(seq, field)]
