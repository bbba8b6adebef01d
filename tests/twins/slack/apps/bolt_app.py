"""A Bolt for Python app that leans on each way in which Slack reaches one. bolt_app.mjs is its like."""

import json
import os
import threading
from wsgiref.simple_server import make_server

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler

app = App()
CARD, MODAL = json.loads(os.environ["CARD"]), json.loads(os.environ["MODAL"])


@app.event("message")
def echo(event, say):
    say(f"Heard {event.get('text')}")


@app.event("app_mention")
def ask(say):
    say(**CARD)


@app.action("approve")
def open_modal(ack, body, client, respond):
    ack()
    client.views_open(trigger_id=body["trigger_id"], view=MODAL)
    respond("Deciding")


@app.view("refund")
def decide(ack, view, client):
    amount = view["state"]["values"]["amount"]["amount_input"]["value"]
    if int(amount) > 100:
        ack(response_action="errors", errors={"amount": "Too much"})
    else:
        ack()
        client.chat_postMessage(channel="finance", text=f"Refund {amount}")


@app.command("/refund")
def status(ack, command):
    ack(f"Status of {command['text']}")


if port := os.environ.get("PORT"):
    serve = make_server("127.0.0.1", int(port), SlackRequestHandler(app)).serve_forever
else:
    SocketModeHandler(app).connect()
    serve = threading.Event().wait
print("ready", flush=True)
serve()
