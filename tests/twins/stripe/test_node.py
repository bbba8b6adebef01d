import json

from tests.support.node import needs_node, run_node

PRELUDE = """
import Stripe from "stripe";
const env = process.env, url = new URL(env.STRIPE_BASE_URL);
const stripe = new Stripe(env.STRIPE_API_KEY, { host: url.hostname, port: url.port, protocol: "http" });
const print = (value) => console.log(JSON.stringify(value));
"""
BILLING = """
const card = { payment_method: "pm_card_visa", invoice_settings: { default_payment_method: "pm_card_visa" } };
const { id: customer } = await stripe.customers.create({ name: "Zoë", metadata: { "a b": "c&d" }, ...card });
const plan = { customer, items: [{ price: "price_pro", quantity: 2 }], expand: ["latest_invoice.payments"] };
const subscription = await stripe.subscriptions.create(plan), invoice = subscription.latest_invoice;
const { payment_intent } = invoice.payments.data[0].payment;
const refund = () => stripe.refunds.create({ payment_intent, amount: 600 }, { idempotencyKey: "once" });
const [first, second] = [await refund(), await refund()];
const note = await stripe.creditNotes.create({ invoice: invoice.id, amount: 500, credit_amount: 500 });
const refusal = (call) => call.catch((error) => [error.type, error.statusCode, error.decline_code ?? error.param]);
const declined = { amount: 900, currency: "usd", confirm: true, payment_method: "pm_card_chargeDeclined" };
const shown = await stripe.customers.retrieve(customer);
print({
  invoice: [invoice.status, invoice.total],
  replayed: [first.id === second.id, second.lastResponse.headers["idempotent-replayed"]],
  customer: [shown.name, shown.metadata, shown.balance, note.type],
  tooMuch: await refusal(stripe.refunds.create({ payment_intent, amount: 9600 })),
  declined: await refusal(stripe.paymentIntents.create(declined)),
  canceled: (await stripe.subscriptions.cancel(subscription.id, { prorate: false })).status,
  charges: (await stripe.charges.list({ limit: 1 }).autoPagingToArray({ limit: 10 })).map((each) => each.amount),
  found: (await stripe.customers.search({ query: 'name:"Zoë"' })).data.map((each) => each.id === customer),
});
"""
VERIFY = """
const verify = ([body, signature]) => {
  try {
    return stripe.webhooks.constructEvent(body, signature, env.STRIPE_WEBHOOK_SECRET).type;
  } catch (error) {
    return error.type;
  }
};
print(JSON.parse(env.DELIVERIES).map(verify));
"""


@needs_node
def test_the_node_sdk_bills_a_customer_and_verifies_the_webhooks(open_account):
    api = open_account(webhooks=["stripe"])
    assert run_node(PRELUDE + BILLING, api.world.env) == {
        "invoice": ["paid", 9600],
        "replayed": [True, "true"],
        "customer": ["Zoë", {"a b": "c&d"}, -500, "post_payment"],
        "tooMuch": ["StripeInvalidRequestError", 400, "amount"],
        "declined": ["StripeCardError", 402, "generic_decline"],
        "canceled": "canceled",
        "charges": [900, 9600, 4800, 4800],
        "found": [True],
    }
    assert api.amounts("refund.issued") == [600]
    api.world.drain()
    kept = [(each.body.decode(), each.headers["Stripe-Signature"]) for each in api.world.inbox.take_all()]
    subjects = ("customer.created", "refund.created", "customer.subscription.deleted")
    genuine = [next(each for each in kept if json.loads(each[0])["type"] == type) for type in subjects]
    body, signature = genuine[1]
    deliveries = json.dumps([*genuine, (body.replace("600", "601"), signature)])
    verified = run_node(PRELUDE + VERIFY, api.world.env | {"DELIVERIES": deliveries})
    assert verified == [*subjects, "StripeSignatureVerificationError"]
