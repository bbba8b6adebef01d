"""An app on Stripe's SDK, for timing a scenario: each POST creates ten customers."""

import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import stripe

client = stripe.StripeClient(os.environ["STRIPE_API_KEY"], base_addresses={"api": os.environ["STRIPE_BASE_URL"]})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"{}")

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for _ in range(10):
            client.v1.customers.create({"email": "ana@example.com"})
        self.do_GET()


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
