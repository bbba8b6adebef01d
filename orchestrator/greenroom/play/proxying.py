"""An app under `proxy: true`: the run's authority and proxy, and the variables that send the app through them."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

import certifi

from greenroom.play.wiring import PROXIES
from greenroom_relay.proxy import LOCAL, Proxy
from greenroom_relay.relay import LOOPBACK, Relay
from greenroom_relay.tenant import Tenant
from greenroom_relay.tls import new_authority, read_bundle

PRELOAD = Path(__file__).with_name("preload")
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


async def open_proxy(
    stack: AsyncExitStack, relay: Relay, tenant: Tenant, allow: Sequence[str], env: Mapping[str, str], folder: Path
) -> dict[str, str]:
    """Returns the variables to lay over `env`. Their files go in `folder`."""
    authority = new_authority(*(host for twin in tenant.apis.values() for host in twin.hosts))
    proxy = await stack.enter_async_context(Proxy(tenant, relay.http_protocol, authority.server, allow))
    url = f"http://{LOOPBACK}:{proxy.port}"
    routes = dict.fromkeys(PROXIES, url) | {"no_proxy": ",".join(LOCAL[:2])}
    wiring = routes | {name.upper(): value for name, value in routes.items()} | {"GREENROOM_PROXY_URL": url}
    for name in (*_BUNDLES, "NODE_EXTRA_CA_CERTS"):
        known = read_bundle(env.get(name)) or (read_bundle(certifi.where()) if name in _BUNDLES else b"")
        (bundle := folder / f"{name.lower()}.pem").write_bytes(authority.certificate + known)
        wiring[name] = str(bundle)
    return wiring


def preloaded(env: Mapping[str, str]) -> dict[str, str]:
    """What makes Python and Node.js load our few lines first, added to what the app sets itself."""
    require = "--require " + json.dumps(str(PRELOAD / "tunnel.cjs"), ensure_ascii=False)
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(PRELOAD), env.get("PYTHONPATH")])),
        "NODE_OPTIONS": " ".join(filter(None, [require, env.get("NODE_OPTIONS")])),
    }
