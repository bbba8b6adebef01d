import os
import secrets

import stripe

SECRET_KEY = os.environ.get("SECRET_KEY") or secrets.token_urlsafe()
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "djstripe", "shop"]
USE_TZ = True

# The server and the worker both write, so each takes its lock first and waits for the other.
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": os.environ["DATABASE"],
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
    }
}

# On SQLite, dj-stripe's own migrations take minutes. A database that lasts one run can do without them.
if os.environ.get("THROWAWAY_DATABASE"):
    MIGRATION_MODULES = {"djstripe": None}

STRIPE_LIVE_MODE = False
STRIPE_TEST_SECRET_KEY = os.environ["STRIPE_API_KEY"]
DJSTRIPE_FOREIGN_KEY_TO_FIELD = "id"
stripe.enable_telemetry = False

# dj-stripe's own setting for another server is all the wiring that a rehearsal needs.
if "STRIPE_BASE_URL" in os.environ:
    STRIPE_API_HOST = os.environ["STRIPE_BASE_URL"]


def leave_to_the_worker(trigger: object, api_key: str) -> None:
    """dj-stripe has verified the webhook and will store it. Its row is the worker's queue."""


DJSTRIPE_WEBHOOK_EVENT_CALLBACK = leave_to_the_worker
