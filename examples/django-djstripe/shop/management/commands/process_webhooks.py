import time
import traceback
from typing import Any

from django.core.management.base import BaseCommand
from djstripe.models import WebhookEventTrigger

POLL_EVERY = 0.05
RETRY_AFTER = 1.0


class Command(BaseCommand):
    help = "Process the stored webhooks, oldest first, for ever."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        not_before: dict[int, float] = {}
        while True:
            for trigger in WebhookEventTrigger.objects.filter(valid=True, processed=False).order_by("id"):
                if time.monotonic() < not_before.get(trigger.id, 0):
                    continue
                try:
                    # dj-stripe reads each object afresh, in one transaction. So order, repeats and kills do no harm.
                    trigger.process()
                except Exception:
                    self.stderr.write(traceback.format_exc())
                    not_before[trigger.id] = time.monotonic() + RETRY_AFTER
            time.sleep(POLL_EVERY)
