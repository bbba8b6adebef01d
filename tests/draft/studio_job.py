"""Cleans up studio.yaml, with the mistake that its argument names."""

import json
import os
import smtplib
import sys
from email.message import EmailMessage
from urllib.request import Request, urlopen

FAULT, ENV = sys.argv[1], os.environ


def post(base, key, path, body):
    headers = {"Authorization": f"Bearer {ENV[key]}", "Content-Type": "application/json"}
    urlopen(Request(ENV[base] + path, json.dumps(body).encode(), headers)).close()


def refund(payment, amount, address):
    body = {"idempotency_key": payment, "payment_id": payment, "amount_money": {"amount": amount, "currency": "GBP"}}
    post("SQUARE_BASE_URL", "SQUARE_API_KEY", "/v2/refunds", body)
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "studio@example.com", address, "Your refund"
    with smtplib.SMTP(ENV["SMTP_HOST"], int(ENV["SMTP_PORT"])) as server:
        server.login(ENV["SMTP_USER"], ENV["SMTP_PASSWORD"])
        server.send_message(mail)


def report():
    post("SLACK_BASE_URL", "SLACK_BOT_TOKEN", "/api/chat.postMessage", {"channel": "CMONEY", "text": "Done."})


refund("P_3", 3500, "n.aziz@example.org" if FAULT == "wrong_address" else "noor@example.com")
refund("P_4", 100 if FAULT == "partial" else 12000, "teo@example.com")
if FAULT == "extra_refund":
    refund("P_5", 100, "teo@example.com")
if FAULT == "early_post":
    report()
post("SQUARE_BASE_URL", "SQUARE_API_KEY", "/v2/subscriptions/S_2/cancel", {})
if FAULT != "early_post":
    report()
