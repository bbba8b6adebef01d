import os
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from djstripe.models import APIKey, WebhookEndpoint


class Command(BaseCommand):
    help = "Store the API key and the webhook endpoint, as one would in dj-stripe's admin pages."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        key, _ = APIKey.objects.get_or_create_by_api_key(settings.STRIPE_TEST_SECRET_KEY)
        key.refresh_account()
        WebhookEndpoint.objects.update_or_create(
            id="we_shop",
            defaults={
                "djstripe_uuid": os.environ["WEBHOOK_UUID"],
                "djstripe_owner_account": key.djstripe_owner_account,
                "secret": os.environ["STRIPE_WEBHOOK_SECRET"],
                "enabled_events": ["*"],
                "status": "enabled",
                "livemode": False,
            },
        )
