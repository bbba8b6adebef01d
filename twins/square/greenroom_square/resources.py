"""Every route and timer. Their models take a while to load, so the twin imports this only once Square is used."""

from collections.abc import Callable
from typing import Any

from greenroom_core.transaction import Transaction
from greenroom_square import (
    cards,
    catalog,
    catalog_search,
    customer_bulk,
    customer_groups,
    customer_search,
    customers,
    gift_card_activities,
    gift_cards,
    invoice_billing,
    invoices,
    locations,
    order_search,
    orders,
    payment_edits,
    payments,
    refunds,
    subscription_actions,
    subscription_billing,
    subscription_changes,
    subscriptions,
    webhook_subscriptions,
)

_MODULES = (
    *(locations, customers, customer_search, customer_bulk, customer_groups, cards, catalog, catalog_search),
    *(orders, order_search, payments, payment_edits, refunds, invoices, subscriptions, subscription_changes),
    *(gift_cards, gift_card_activities, webhook_subscriptions),
)
ROUTES = tuple(module.routes for module in _MODULES)
TIMERS: dict[str, Callable[[Transaction, Any], None]] = {
    payments.EXPIRE: payments.expire,
    refunds.SETTLE: refunds.settle,
    invoice_billing.DUE: invoice_billing.on_due,
    subscription_billing.RENEW: subscription_billing.renew,
    subscription_actions.ACT: subscription_actions.act,
}
