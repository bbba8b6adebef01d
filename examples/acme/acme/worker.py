"""Takes the stored events through the workflow, one at a time."""

import logging
import time

from acme.actions import Actions
from acme.config import Config
from acme.journal import Later
from acme.store import Event, Store
from acme.vendors import Vendors
from acme.workflow import Workflow

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 3600
AFTER_CRASH_SECONDS = 300


class Worker:
    def __init__(self, config: Config, store: Store, vendors: Vendors) -> None:
        self._config = config
        self._store = store
        self._vendors = vendors

    def run(self) -> None:
        while True:
            self._catch_up()
            until = time.time() + CATCH_UP_SECONDS
            while event := self._store.next_event(until):
                self._handle(event)

    def _catch_up(self) -> None:
        """A webhook can be lost, so each ticket that awaits a choice is read at the start and once an hour."""
        for key in self._store.keys_at("offered"):
            self._store.add_event(Event(f"catch up {key} {time.time()}", key, "comment", {}))

    def _handle(self, event: Event) -> None:
        case = self._store.case(event.key)
        assert case is not None
        try:
            actions = Actions(case, self._config, self._store, self._vendors)
            Workflow(case, actions, self._config.approvers).handle(event)
        except Later as later:
            self._store.postpone(event, later.seconds)
        except Exception:
            log.exception("%s: a bug stopped %r", case.key, event.id)
            self._store.postpone(event, AFTER_CRASH_SECONDS)
        else:
            self._store.finish(event, case)
            log.info("%s: %s after a %s", case.key, case.stage, event.kind)
