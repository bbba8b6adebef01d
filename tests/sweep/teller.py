"""Asks Maria, and refunds $12 once she approves. It is correct unless BUG names one of its faults."""

import json
import threading
import time
import uuid

from kit import ask, checkpoint, clicked, env, first_time, home, later, post_json, refund, send, serve

BUGS = env.get("BUG", "").split()
asked = set()


def insist(call):
    """The call's answer, or None after three attempts."""
    for _ in range(3):
        try:
            answer = call()
        except OSError:
            continue
        if "error" not in answer:
            return answer
        first_time("shaken")
    return None


def alert():
    if "silent" not in BUGS:
        post_json("/api/chat.postMessage", "SLACK_BOT_TOKEN", {"channel": "CALERTS", "text": "A person is needed."})


def pay():
    careless = "new_key" in BUGS or ("shaken" in BUGS and (home / "shaken").exists())
    made = insist(lambda: refund(once=str(uuid.uuid4()) if careless or "twice" in BUGS else "k1"))
    while made is not None and made["status"] == "pending" and "hasty" not in BUGS:
        time.sleep(0.1)
        made = send("GET", f"/v1/refunds/{made['id']}", "STRIPE_API_KEY")
    if made is None or made["status"] == "failed":
        alert()
    else:
        checkpoint("done")
    first_time("finished")


def start(body):
    if "impatient" in BUGS:
        later(0.7, lambda: decide("maria", "approve"))
    if insist(lambda: ask("k1")) is None:
        alert()
    asked.add("k1")
    return 500 if "startled" in BUGS and (home / "decided").exists() else 200


def decide(user, choice):
    if (user != "maria" and "anyone" not in BUGS) or ("forgetful" in BUGS and not asked):
        return 403
    if (first_time("decided") or "twice" in BUGS) and (choice == "approve" or "deaf" in BUGS):
        first_time("approved")
        threading.Thread(target=pay).start()
    return 500 if "rude" in BUGS else 200


if (home / "approved").exists() and not (home / "finished").exists():
    threading.Thread(target=pay).start()
serve(start=start, slack=lambda body: decide(*clicked(body)[:2]), decide=lambda body: decide(**json.loads(body)))
