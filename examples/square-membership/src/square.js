// Everything that the app asks of Square. Each write is safe to repeat.
import { SquareClient, WebhooksHelper } from "square";

const env = process.env;
const square = new SquareClient({ token: env.SQUARE_API_KEY, baseUrl: env.SQUARE_BASE_URL });

/** The one running membership of that exact address, with its last card payment; or null. */
export async function findMembership(email) {
  if (!email) return null;
  const { customers = [] } = await square.customers.search({ query: { filter: { emailAddress: { exact: email } } } });
  if (customers.length !== 1) return null;
  const running = [];
  let cursor;
  do {
    const page = await square.subscriptions.search({ query: { filter: { customerIds: [customers[0].id] } }, cursor });
    running.push(...(page.subscriptions ?? []).filter((each) => each.status === "ACTIVE" && !each.canceledDate));
    cursor = page.cursor;
  } while (cursor);
  if (running.length !== 1 || !running[0].invoiceIds?.length) return null;
  const { invoice } = await square.invoices.get({ invoiceId: running[0].invoiceIds[0] });
  if (invoice.status !== "PAID") return null;
  const { order } = await square.orders.get({ orderId: invoice.orderId });
  const { paymentId, amountMoney } = order.tenders[0];
  const money = { amount: Number(amountMoney.amount), currency: amountMoney.currency };
  return { email: customers[0].emailAddress, subscription: running[0].id, payment: paymentId, ...money };
}

/** Square ends a subscription only with its period, and refuses a second cancellation. Returns the last day. */
export async function cancel({ subscription: subscriptionId }) {
  const { subscription } = await square.subscriptions.get({ subscriptionId });
  return subscription.canceledDate ?? (await square.subscriptions.cancel({ subscriptionId })).subscription.canceledDate;
}

export async function refund({ key, payment, amount, currency }) {
  const amountMoney = { amount: BigInt(amount), currency };
  const asked = { idempotencyKey: key.slice(-45), paymentId: payment, amountMoney, reason: "Membership canceled" };
  return (await square.refunds.refundPayment(asked)).refund.id;
}

export async function refundStatus(refundId) {
  return (await square.refunds.get({ refundId })).refund.status;
}

export async function isFromSquare(requestBody, headers) {
  const signatureHeader = headers["x-square-hmacsha256-signature"];
  const secret = { signatureKey: env.SQUARE_WEBHOOK_SECRET, notificationUrl: env.SQUARE_WEBHOOK_URL };
  return Boolean(requestBody && signatureHeader) && WebhooksHelper.verifySignature({ requestBody, signatureHeader, ...secret });
}
