"""Starts the web server and the worker."""

import logging
import os
import sys
from threading import Thread

from acme.config import Config, ConfigError
from acme.routes import Routes
from acme.server import Server
from acme.store import Store
from acme.vendors import Vendors
from acme.worker import Worker


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("acme").setLevel(logging.INFO)
    try:
        config = Config.read(os.environ)
    except ConfigError as error:
        sys.exit(f"acme: {error}")
    store = Store(config.database)
    server = Server((config.host, config.port), Routes(config, store))
    Thread(target=server.serve_forever, daemon=True).start()
    # On the main thread, so that the service never goes on accepting work after its worker has died.
    Worker(config, store, Vendors(config)).run()


if __name__ == "__main__":
    main()
