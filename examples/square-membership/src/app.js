// What reaches the app: a slash command and clicks over Slack's socket, and Square's webhooks over HTTP.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { App } from "@slack/bolt";

import { Cases } from "./cases.js";
import { Desk } from "./desk.js";
import { findMembership, isFromSquare } from "./square.js";
import { Workflow } from "./workflow.js";

const env = process.env;
const approvers = env.CLUB_APPROVERS.split(",");
const bolt = new App({ token: env.SLACK_BOT_TOKEN, appToken: env.SLACK_APP_TOKEN, socketMode: true });
const cases = new Cases(env.CLUB_CASES);
const workflow = new Workflow(cases, new Desk(bolt.client, env.CLUB_CHANNEL));

// Each handler stores what it learned before it acknowledges, so a kill loses nothing that was acknowledged.
bolt.command("/cancel-membership", async ({ command, ack }) => {
  const membership = await findMembership(command.text.trim());
  if (!membership) return ack("That address does not have exactly one paid membership that is still running.");
  const key = `cancel-${membership.subscription}`;
  if (cases.get(key)) return ack(`${key} is already under way.`);
  cases.save({ key, state: "received", ...membership });
  await ack(`${key} goes to an approver.`);
  workflow.advance(key);
});

bolt.action(/^(approve|reject)$/, async ({ action, body, ack }) => {
  const found = cases.get(action.value);
  if (found && !found.decision && approvers.includes(body.user.id)) {
    cases.save({ key: found.key, decision: action.action_id, decidedBy: body.user.id });
    workflow.advance(found.key);
  }
  await ack();
});

// A webhook is only a hint to look again: the workflow reads the refund itself.
const server = createServer(async (request, response) => {
  const body = await text(request).catch(() => "");
  if (!(await isFromSquare(body, request.headers))) return response.writeHead(403).end();
  const payment = JSON.parse(body).data?.object?.refund?.payment_id;
  for (const found of cases.all()) if (found.payment === payment) workflow.advance(found.key);
  response.end();
});

await new Promise((listening) => server.listen(env.PORT, "127.0.0.1", listening));
await bolt.start();
for (const found of cases.all()) workflow.advance(found.key);
