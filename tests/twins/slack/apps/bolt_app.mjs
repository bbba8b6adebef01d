// The same app as bolt_app.py, on Bolt for JavaScript.
import bolt from "@slack/bolt";

const { env } = process;
const transport = env.PORT
  ? { signingSecret: env.SLACK_SIGNING_SECRET }
  : { socketMode: true, appToken: env.SLACK_APP_TOKEN };
const app = new bolt.App({ token: env.SLACK_BOT_TOKEN, logLevel: "error", ...transport });

app.event("message", async ({ event, say }) => {
  // Bolt for JavaScript does not look for the bot within an edit.
  if (event.subtype !== "message_changed") await say(`Heard ${event.text}`);
});
app.event("app_mention", ({ say }) => say(JSON.parse(env.CARD)));
app.action("approve", async ({ ack, body, client, respond }) => {
  await ack();
  await client.views.open({ trigger_id: body.trigger_id, view: JSON.parse(env.MODAL) });
  await respond("Deciding");
});
app.view("refund", async ({ ack, view, client }) => {
  const amount = view.state.values.amount.amount_input.value;
  if (Number(amount) > 100) return ack({ response_action: "errors", errors: { amount: "Too much" } });
  await ack();
  await client.chat.postMessage({ channel: "finance", text: `Refund ${amount}` });
});
app.command("/refund", ({ ack, command }) => ack(`Status of ${command.text}`));

await app.start(env.PORT ? { port: Number(env.PORT), host: "127.0.0.1" } : undefined);
console.log("ready");
