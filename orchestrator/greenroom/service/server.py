"""Starting the service's listeners, and stopping them in order."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from greenroom.errors import InputError
from greenroom.service.api import control_listener
from greenroom.service.default import DefaultWorld
from greenroom.service.instance import Instance, Notice, control_token, real_ports
from greenroom.service.listening import bind, port_of
from greenroom.service.options import Options
from greenroom.service.ownership import Ownership, orphans
from greenroom.service.reach import Reach
from greenroom.service.service import DEFAULT, Service
from greenroom.service.worlds import Ground
from greenroom.store import Home, open_store
from greenroom.telemetry.export import Exporter
from greenroom.twins import installed_twins
from greenroom_core.wire import is_minted
from greenroom_relay.guards import Hosts, origin_of, split_authority
from greenroom_relay.relay import Relay, Sharing


@dataclass(frozen=True)
class Ready:
    """`run` and `env` are the default world's. `superseded` is an earlier one, which had another seed."""

    url: str
    token: str
    run: str
    env: dict[str, str]
    resumed: int
    superseded: str | None


@asynccontextmanager
async def serving(home: Home, options: Options) -> AsyncIterator[Ready]:
    """Raises InputError if the service cannot start."""
    hosts = _own_hosts(options)
    secret = home.prepare()
    token = _token(options.token, secret)
    async with AsyncExitStack() as stack:
        store = await open_store(home)
        stack.push_async_callback(store.close)
        inherited = await orphans(store, home, secret, options.relay_port)
        former_http, former_smtp = real_ports(inherited[-1].lease.instance if inherited else "")
        http = stack.enter_context(bind(options.host, options.relay_port, "--relay-port", former_http))
        smtp = stack.enter_context(bind(options.host, options.smtp_port, "--smtp-port", former_smtp))
        control = stack.enter_context(bind(options.host, options.port, "--port"))
        reach = Reach(options.webhook_hosts, hosts, port_of(control), (port_of(http), port_of(smtp)))
        default = DefaultWorld(options.seed, options.webhooks, reach)
        instance = Instance(home, secret, port_of(http), port_of(smtp))
        stack.enter_context(instance.alive())
        sharing = Sharing(http, smtp, options.public_name, hosts, reach.allows, installed_twins())
        tls = None
        if options.starttls:
            from greenroom.service.starttls import offer_starttls

            tls = offer_starttls(home, secret, options.public_name)
        relay = await stack.enter_async_context(Relay(smtp_tls=tls.server if tls else None, sharing=sharing))
        wiring = {"SMTP_HOST": relay.name} | ({"SMTP_CA_FILE": str(tls.ca_file)} if tls else {})
        ownership = Ownership(store, secret, instance.name, options.relay_port)
        ground = Ground(home, secret, store, relay, reach, ownership, stack.enter_context(Exporter()), wiring)
        service = Service(ground, default, options.max_worlds)
        listening = await stack.enter_async_context(AsyncExitStack())  # it answers until the service has stopped
        stack.push_async_callback(service.stop)
        await service.start(inherited)
        world = await service.held(service.id_of(DEFAULT))
        await listening.enter_async_context(control_listener(service, control, hosts, token))
        url = origin_of(options.local_name, port_of(control))
        instance.announce(Notice(url, token))
        resumed = sum(orphan.run.id in service.worlds.open for orphan in inherited)
        yield Ready(url, token, world.id, world.env, resumed, default.superseded)


def _own_hosts(options: Options) -> Hosts:
    for flag, names in (("--advertise", [options.public_name]), ("--allowed-host", options.allowed_hosts)):
        for name in names:
            parts = split_authority(name)
            if parts is None or parts[1] is not None:
                raise InputError(f"{flag}: {name!r} is not a host. Write a name or an address alone, with no port.")
    return Hosts(options.own_names)


def _token(given: str | None, secret: bytes) -> str:
    made = control_token(secret)
    if given is None or given == made:
        return made
    if not (given.isascii() and given.isprintable()) or " " in given or not given:
        raise InputError("--token: a token is ASCII letters, digits and punctuation, with no space.")
    if is_minted(given) and not given.startswith("grc_"):
        raise InputError("--token: this is a credential that apps are given. The control API needs a token of its own.")
    return given
