"""Twins with a fault or a script, and recordings to play to them."""

import json
import urllib.error
import urllib.request
from dataclasses import replace

from greenroom.fidelity import subject
from greenroom.twins import installed_twins
from greenroom_stripe import StripeTwin
from greenroom_stripe.fidelity import StripeFidelity

VERSION = "2026-03-25.dahlia"


def install(monkeypatch, twin):
    """Have `greenroom fidelity` find this twin and no other."""
    monkeypatch.setattr(subject, "_apis", lambda: [twin])


def stripe_with(folder=None, change=None):
    """The Stripe twin, with the probes and gaps of `folder`, and with `change` applied to each answer's body."""

    class Supplied(StripeFidelity):
        pass

    class Changed(StripeTwin):
        def handle(self, request, tx):
            response = super().handle(request, tx)
            return replace(response, body=change(dict(response.body))) if change else response

        def fidelity(self):
            return Supplied()

    Supplied.folder = folder or installed_twins()["stripe"].fidelity().folder
    return Changed()


def supply(folder, *probes, setups=None, **gaps):
    (folder / "probes").mkdir(parents=True, exist_ok=True)
    (folder / "probes" / "all.yaml").write_text(json.dumps({"probes": probes, "setups": setups or {}}))
    (folder / "gaps.yaml").write_text(json.dumps(gaps))
    return folder


def probe(name, *steps, **more):
    return {"name": name, "evidence": "inferred", "source": "a test", "steps": steps} | more


def write_recording(path, lines):
    numbered = [{"cassette": "one", "seq": seq, "status": 200} | line for seq, line in enumerate(lines)]
    path.write_text("".join(json.dumps(line) + "\n" for line in numbered))
    return path


class Recorder:
    """Records calls to a served twin, which stands in for Stripe: its ids are not those of a replay's world."""

    def __init__(self, served):
        self.served = served
        self.lines = []

    def __call__(self, method, path, body="", query="", record=True):
        headers = {"Authorization": f"Bearer {self.served.env['STRIPE_API_KEY']}", "Stripe-Version": VERSION}
        url = f"{self.served.origin}{path}?{query}"
        request = urllib.request.Request(url, body.encode() or None, headers, method=method)
        try:
            answer = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            response = json.load(answer)
        if record:
            call = {"method": method, "path": path, "query": query, "body": body}
            sent = {"req_headers": {"Stripe-Version": VERSION}}
            self.lines.append(call | sent | {"status": answer.status, "response": response})
        return response

    def paying_customer(self):
        body = "payment_method=pm_card_visa&invoice_settings[default_payment_method]=pm_card_visa"
        return self("POST", "/v1/customers", body)["id"]
