// What the app tells people: approvers in Slack, and the member by mail.
import nodemailer from "nodemailer";

const env = process.env;
const smtp = nodemailer.createTransport({
  host: env.SMTP_HOST,
  port: Number(env.SMTP_PORT),
  auth: { user: env.SMTP_USER, pass: env.SMTP_PASSWORD },
});

export function money({ amount, currency }) {
  const format = new Intl.NumberFormat("en-US", { style: "currency", currency });
  return format.format(amount / 10 ** format.resolvedOptions().maximumFractionDigits);
}

const plain = (text) => ({ type: "plain_text", text });

export class Desk {
  #slack;
  #channel;

  constructor(slack, channel) {
    this.#slack = slack;
    this.#channel = channel;
  }

  /** Posts the card, unless an attempt that was cut short already did. Returns its timestamp. */
  async ask(found) {
    const channel = this.#channel;
    for await (const page of this.#slack.paginate("conversations.history", { channel, include_all_metadata: true })) {
      const posted = page.messages.find((message) => message.metadata?.event_payload?.key === found.key);
      if (posted) return posted.ts;
    }
    const text = `${found.key}: end the membership and refund ${money(found)}?`;
    const button = (label) => ({ type: "button", text: plain(label), action_id: label.toLowerCase(), value: found.key });
    const blocks = [
      { type: "section", text: plain(`${text} The member is ${found.email}.`) },
      { type: "actions", elements: [button("Approve"), button("Reject")] },
    ];
    const metadata = { event_type: "membership_cancellation", event_payload: { key: found.key } };
    return (await this.#slack.chat.postMessage({ channel, text, blocks, metadata })).ts;
  }

  /** Puts the news in place of the card's buttons. */
  async report(found, news) {
    await this.#slack.chat.update({ channel: this.#channel, ts: found.card, text: `${found.key}: ${news}`, blocks: [] });
  }

  async alert(found, news) {
    const text = `${found.key} needs a person: ${news}`;
    await this.#slack.chat.postMessage({ channel: this.#channel, thread_ts: found.card, reply_broadcast: true, text });
  }

  /** The Message-ID is the same on every attempt, so a mail that is sent again is still one mail. */
  async mail(found, about, subject, text) {
    const messageId = `<${found.key}.${about}@club.example>`;
    await smtp.sendMail({ from: "The Club <members@club.example>", to: found.email, messageId, subject, text });
  }
}
