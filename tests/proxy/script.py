"""A script that knows nothing of Greenroom but its keys. PLAN names the function to run."""

import contextlib
import os
import socket
import ssl
import sys
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

for name in [name for name in os.environ if name.endswith(("_BASE_URL", "_API_URL")) or name.startswith("ZENPY_")]:
    del os.environ[name]


def sdks():
    import asyncio

    import stripe
    from slack_sdk import WebClient
    from slack_sdk.socket_mode import SocketModeClient
    from slack_sdk.web.async_client import AsyncWebClient
    from square import Square
    from zenpy import Zenpy
    from zenpy.lib.api_objects import Comment, Ticket

    stripe.api_key = os.environ["STRIPE_API_KEY"]
    stripe.Refund.create(charge="ch_ana", amount=100)
    stripe.StripeClient(stripe.api_key).v1.refunds.create({"charge": "ch_ana", "amount": 200})
    asyncio.run(stripe.Refund.create_async(charge="ch_ana", amount=400))
    Square().customers.create(given_name="Ana")
    zendesk = Zenpy(subdomain="acme", email=os.environ["ZENDESK_EMAIL"], token=os.environ["ZENDESK_API_KEY"])
    zendesk.tickets.create(Ticket(subject="Refunded", comment=Comment(body="Done")))
    token = os.environ["SLACK_BOT_TOKEN"]
    WebClient(token).chat_postMessage(channel="CALERTS", text="sync")
    asyncio.run(AsyncWebClient(token).chat_postMessage(channel="CALERTS", text="async"))
    wired = AsyncWebClient(token, base_url=os.environ["GREENROOM_RELAY_URL"] + "/api/")
    asyncio.run(wired.chat_postMessage(channel="CALERTS", text="wired"))
    client = SocketModeClient(os.environ["SLACK_APP_TOKEN"])
    client.connect()
    assert client.is_connected()
    os._exit(0)  # the socket's threads take seconds to stop


def refund(**more):
    headers = {"Authorization": f"Bearer {os.environ['STRIPE_API_KEY']}", "Idempotency-Key": "one"}
    request = urllib.request.Request("https://api.stripe.com/v1/refunds", b"charge=ch_ana&amount=700", headers)
    urllib.request.urlopen(request, **more)


def retry():
    try:
        refund()
    except OSError:
        refund()


def distrust():
    try:
        refund(context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    except OSError:
        refund()


def serve(host):
    """Another host, on loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    heard, server = [], HTTPServer((host, 8099), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return heard


def tunnel(target):
    wire = socket.create_connection(("127.0.0.1", int(os.environ["HTTPS_PROXY"].rpartition(":")[2])))
    wire.sendall(f"CONNECT {target} HTTP/1.1\r\n\r\n".encode())
    return wire, int(wire.recv(1000).split()[1])


def others():
    allowed, other = serve("127.0.0.2"), serve("127.0.0.3")
    assert urllib.request.urlopen("http://127.0.0.2:8099/a?b=c", b"plain").status == 204
    wire, status = tunnel("127.0.0.2:8099")
    wire.sendall(b"POST /tunnel HTTP/1.0\r\nContent-Length: 2\r\n\r\nhi")
    assert status == 200 and b" 204 " in wire.recv(1000)
    assert allowed == [("/a?b=c", b"plain"), ("/tunnel", b"hi")]
    for target in ("127.0.0.3:8099", "127.0.0.3:8099", "127.0.0.2:8098", "api.stripe.com.example.invalid:443"):
        assert tunnel(target)[1] == 403
    try:
        urllib.request.urlopen("http://127.0.0.3:8099/", b"plain")
        sys.exit("It was let through.")
    except urllib.error.HTTPError as error:
        assert error.status == 403 and b"app.allow" in error.read()
    assert other == []
    assert [tunnel(target)[1] for target in ("", "no-port", "a b:1", "[::zz]:1", "x:99999")] == [400] * 5
    assert tunnel("127.0.0.4:8099")[1] == 502
    refund()


def needs_a_host_later():
    retry()
    needs_a_host()


def needs_a_host():
    urllib.request.urlopen("https://model.example.invalid/")
    refund()


def unheard(url):
    refund()
    with contextlib.suppress(OSError):
        urllib.request.urlopen(url, b"a=b")


def vendors_other_host():
    unheard("https://hooks.slack.com/services/T1/B1/x")


def vendors_other_path():
    unheard("https://connect.stripe.com/oauth/deauthorize")
    for host in ("slack.com", "acme.zendesk.com", "connect.squareup.com"):
        unheard(f"https://{host}/elsewhere")


def own_customisation():
    import sitecustomize

    assert sitecustomize.THEIRS
    refund()


globals()[os.environ["PLAN"]]()
