// All that the app knows of Greenroom: one optional HTTP call.
const env = process.env;

const CLAIMS = {
  canceled: ({ subscription }) => [{ effect: "subscription.cancel_scheduled", where: { subscription } }],
  done: ({ payment, amount }) => [{ effect: "refund.completed", where: { charge: payment, amount } }],
};

/** Reports the state that a case is in. The id makes a repeat harmless, and a failure never stops the case. */
export async function checkpoint(found) {
  if (!env.GREENROOM_RELAY_URL) return;
  const { key, state, subscription, payment } = found;
  await fetch(`${env.GREENROOM_RELAY_URL}/checkpoints`, {
    method: "POST",
    headers: { Authorization: `Bearer ${env.GREENROOM_RELAY_TOKEN}` },
    body: JSON.stringify({ key, name: state, id: state, refs: [subscription, payment], claims: CLAIMS[state]?.(found) }),
  }).catch(console.error);
}
