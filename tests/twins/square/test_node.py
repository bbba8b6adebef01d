import json

from tests.support.node import needs_node, run_node
from tests.twins.square.seller import CLUB

PRELUDE = """
import { SquareClient, SquareError, WebhooksHelper } from "square";
const env = process.env;
const square = new SquareClient({ token: env.SQUARE_TOKEN, baseUrl: env.SQUARE_BASE_URL });
const print = (value) => console.log(JSON.stringify(value, (_, v) => (typeof v === "bigint" ? Number(v) : v)));
const all = async (page) => { const items = []; for await (const item of await page) items.push(item); return items; };
"""
MEMBERSHIP = """
const { location } = await square.locations.get({ locationId: "main" });
const customerId = (await square.customers.create({ givenName: "Zoë", emailAddress: "zoe@example.com" })).customer.id;
const sourceId = "cnon:card-nonce-ok", locationId = location.id;
const { card } = await square.cards.create({ idempotencyKey: "c", sourceId, card: { customerId } });
const [plan] = await all(square.catalog.list({ types: "SUBSCRIPTION_PLAN" }));
const planVariationId = plan.subscriptionPlanData.subscriptionPlanVariations[0].id;
const terms = { locationId, customerId, planVariationId, cardId: card.id };
const { subscription } = await square.subscriptions.create(terms);
const { invoice } = await square.invoices.get({ invoiceId: subscription.invoiceIds[0] });
const { order } = await square.orders.get({ orderId: invoice.orderId });
const back = { paymentId: order.tenders[0].paymentId, amountMoney: order.totalMoney };
const { refund } = await square.refunds.refundPayment({ idempotencyKey: "r", ...back });
const again = await square.refunds.refundPayment({ idempotencyKey: "s", ...back }).catch((error) => error);
const canceled = await square.subscriptions.cancel({ subscriptionId: subscription.id });
const { giftCard } = await square.giftCards.create({ idempotencyKey: "g", locationId, giftCard: { type: "DIGITAL" } });
print({
  refund: [refund.status, refund.amountMoney.amount],
  again: [again instanceof SquareError, again.statusCode, again.errors[0].code],
  canceled: [canceled.subscription.status, canceled.actions[0].effectiveDate],
  giftCard: (await square.giftCards.get({ id: giftCard.id })).giftCard.state,
  counts: [
    (await all(square.customers.list({ limit: 1 }))).length,
    (await all(square.cards.list({ customerId }))).length,
    (await all(square.payments.list())).length,
    (await all(square.refunds.list())).length,
    (await all(square.invoices.list({ locationId: location.id }))).length,
    (await all(square.giftCards.list())).length,
    (await all(square.subscriptions.listEvents({ subscriptionId: subscription.id }))).length,
  ],
});
"""
VERIFY = """
const { body, signatureHeader } = JSON.parse(env.DELIVERY);
const signed = { signatureHeader, signatureKey: env.SQUARE_WEBHOOK_SECRET, notificationUrl: env.SQUARE_WEBHOOK_URL };
const verify = (requestBody) => WebhooksHelper.verifySignature({ requestBody, ...signed });
print(await Promise.all([body, body + " "].map(verify)));
"""


@needs_node
def test_the_node_sdk_refunds_a_membership_and_verifies_a_delivery(open_seller):
    world = open_seller(CLUB, webhooks=["square"]).world
    assert run_node(PRELUDE + MEMBERSHIP, world.env) == {
        "refund": ["PENDING", 3100],
        "again": [True, 400, "REFUND_AMOUNT_INVALID"],
        "canceled": ["ACTIVE", "2027-01-01"],
        "giftCard": "PENDING",
        "counts": [3, 1, 1, 1, 1, 1, 1],
    }
    received = world.inbox.take()
    delivery = {"body": received.body.decode(), "signatureHeader": received.headers["x-square-hmacsha256-signature"]}
    assert run_node(PRELUDE + VERIFY, world.env | {"DELIVERY": json.dumps(delivery)}) == [True, False]
