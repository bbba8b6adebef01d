"""A job that does what the words of PLAN say."""

import http.client
import json
import os
import signal
import sys

key = os.environ["KEY"]


def post(url, token, path, body, content_type):
    connection = http.client.HTTPConnection(os.environ[url].removeprefix("http://"))
    headers = {"Authorization": f"Bearer {os.environ[token]}", "Content-Type": content_type}
    connection.request("POST", path, body, headers)
    connection.getresponse().read()


def stripe(path, form):
    post("STRIPE_BASE_URL", "STRIPE_API_KEY", path, form, "application/x-www-form-urlencoded")


def checkpoint(**fields):
    post("GREENROOM_RELAY_URL", "GREENROOM_RELAY_TOKEN", "/checkpoints", json.dumps(fields), "application/json")


with open("started", "a") as log:  # noqa: PTH123
    print(key, file=log)

print("working on", key)
for word in os.environ["PLAN"].split():
    if word == "refund":
        stripe("/v1/refunds", "charge=ch_ana&amount=1200")
    elif word == "overdraw":
        stripe("/v1/refunds", "charge=ch_ana&amount=999999")
    elif word == "report":
        checkpoint(key=key, name="done", state={"note": "<script>alert(1)</script> [bold]x[/bold] \x1b[2J"})
    elif word == "other":
        checkpoint(key="left-case", name="seen")
        checkpoint(key="right-case", name="seen")
    elif word == "both":
        stripe("/v1/refunds", "charge=ch_bo&amount=1&metadata[a]=left-case&metadata[b]=right-case")
    elif word == "unsupported":
        stripe("/v1/issuing/cards", "type=virtual")
    elif word == "fail":
        print("cannot go on [red] \x1b]0;title\x07", os.environ["STRIPE_API_KEY"])
        sys.exit(7)
    elif word == "hang":
        with open("pids", "w") as pipe:  # noqa: PTH123
            print(os.getpid(), file=pipe)
        signal.pause()
    elif word in ("meet-left", "meet-right"):  # each waits until the other is running
        open("meeting", "w" if word == "meet-left" else "r").close()  # noqa: PTH123
