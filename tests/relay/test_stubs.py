from dataclasses import replace

from greenroom.play.file import load_rehearsal
from greenroom.play.runner import play
from greenroom_relay.stubs import Stub
from tests.play.stagehand import NO_REFUND, write_rehearsal


async def test_a_stub_never_answers_a_write_or_in_place_of_the_twin(tmp_path):
    """Even one that no file could hold."""
    source = """
        for method, path in [("GET", "/v1/payouts"), ("GET", "/v1/charges/ch_ana"), ("POST", "/v1/payouts")]:
            stripe(method, path)
    """
    rehearsal = load_rehearsal(write_rehearsal(tmp_path, source, {"checks": [NO_REFUND]}))
    rehearsal = replace(rehearsal, stubs=(Stub.model_validate({"when": "stripe * /v1/**", "json": {"id": "fixed"}}),))
    played = await play(rehearsal, rehearsal.scenarios[0], run_id="run_test", secret=b"secret")
    calls = [entry.data for entry in played.entries if entry.kind == "call"]
    assert [(call["status"], call["response"].get("id"), call.get("stub")) for call in calls] == [
        (200, "fixed", "stripe * /v1/**"),
        (200, "ch_ana", None),
        (501, None, None),
    ]
