// A script that knows nothing of Greenroom but its keys.
import assert from "node:assert";
import { WebClient } from "@slack/web-api";
import zendesk from "node-zendesk";
import { SquareClient } from "square";
import Stripe from "stripe";

const { env } = process;
const stripe = new Stripe(env.STRIPE_API_KEY);
await stripe.refunds.create({ charge: "ch_ana", amount: 300 });
await stripe.refunds.create({ charge: "ch_ana", amount: 400 });
await new SquareClient({ token: env.SQUARE_API_KEY }).customers.create({ givenName: "Ana" });
await zendesk
  .createClient({ subdomain: "acme", username: env.ZENDESK_EMAIL, token: env.ZENDESK_API_KEY })
  .tickets.create({ ticket: { subject: "Refunded", comment: { body: "Done" } } });
await new WebClient(env.SLACK_BOT_TOKEN).chat.postMessage({ channel: "CALERTS", text: "x".repeat(30000) });
await assert.rejects(fetch("https://model.example.invalid/"), (error) => /403 Refused/.test(error.cause.message));
