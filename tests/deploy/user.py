"""What a user does after `docker compose up`, knowing only what it printed."""

import json
import re
import urllib.request
from urllib.error import HTTPError

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def follow_directions(stack):
    """Waits for the rehearsal, pastes each command that it printed, and returns the receipt."""
    assert stack.processes["rehearsal"].wait() == 0, stack.log("rehearsal")
    directions = stack.log("rehearsal").partition("\nVerdict: held\n")[2]
    copy, list_runs, trace_key, sum_up, wire = re.findall(r"(?m)^  (.*)", directions)

    stack.paste(copy)
    page = stack.folder / re.search(r"open (\S+) in a browser", directions)[1]
    assert "held" in page.read_text()
    receipt = json.loads(page.with_name("receipt.json").read_text())
    assert any("restart" in run["scenario"] for run in receipt["runs"])
    stack.paste(f"docker compose exec greenroom greenroom verify receipts/{receipt['id']}")

    assert f"The API is at http://127.0.0.1:{stack.variables['GREENROOM_PORT']}." in directions
    served = {run["id"]: run["verdict"] for run in json.loads(stack.paste(list_runs))["data"]}
    assert [served.get(run["id"]) for run in receipt["runs"]] == ["held"] * len(receipt["runs"])

    key = sum_up.split()[-1]
    effects = json.loads(stack.paste(trace_key))["data"]
    assert {(entry["key"], entry["kind"]) for entry in effects} == {(key, "effect")}
    assert key in stack.paste(sum_up)

    exports = stack.paste(re.fullmatch(r'eval "\$\((.*)\)"', wire)[1])
    call = 'curl -f -u "$STRIPE_API_KEY:" "$STRIPE_BASE_URL/v1/customers/cus_erin"'
    assert json.loads(stack.paste(f"{exports}\n{call}"))["email"] == "erin@example.com"
    return receipt


def ask(url, token, body=None, **headers):
    """The status and the JSON of an answer."""
    headers |= {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(), headers)
    try:
        answer = _DIRECT.open(request)
    except HTTPError as refusal:
        answer = refusal
    with answer:
        return answer.status, json.load(answer)
