// A case moves one state at a time. Each move may be repeated, so after a kill the case simply goes on.
import { setTimeout as sleep } from "node:timers/promises";

import { checkpoint } from "./checkpoints.js";
import { money } from "./desk.js";
import * as square from "./square.js";

const ATTEMPTS = 3;

/** For each state, the move out of it. A move gives the fields to save, or nothing while the case has to wait. */
const MOVES = {
  received: async (found, desk) => ({ state: "parked", card: await desk.ask(found) }),

  async parked(found, desk) {
    if (!found.decision) return;
    const state = found.decision === "approve" ? "approved" : "rejected";
    await desk.report(found, `${state} by <@${found.decidedBy}>.`);
    return { state };
  },

  approved: async (found) => ({ state: "canceled", lastDay: await square.cancel(found) }),

  async canceled(found, desk) {
    const refund = await square.refund(found);
    const text = `Your membership ends on ${found.lastDay}. We have begun to refund ${money(found)} to your card.`;
    await desk.mail(found, "begun", "Your refund is under way", text);
    return { state: "refunding", refund };
  },

  // Square takes a refund as pending, and it can still fail.
  async refunding(found, desk) {
    const status = await square.refundStatus(found.refund);
    if (status === "PENDING") return;
    if (status !== "COMPLETED") {
      await desk.alert(found, `Square reports the refund as ${status}.`);
      return { state: "escalated" };
    }
    await desk.mail(found, "complete", "Your refund is complete", `${money(found)} is back on your card.`);
    await desk.report(found, `ends on ${found.lastDay}, and ${money(found)} is refunded.`);
    return { state: "done" };
  },
};

export class Workflow {
  #cases;
  #desk;
  #queue = Promise.resolve();

  constructor(cases, desk) {
    this.#cases = cases;
    this.#desk = desk;
  }

  /** Takes a case as far as it can go. One move runs at a time, so two clicks or webhooks cannot race. */
  advance(key) {
    this.#queue = this.#queue.then(() => this.#run(key)).catch(console.error);
  }

  async #run(key) {
    await checkpoint(this.#cases.get(key));
    for (let fields; (fields = await this.#move(this.#cases.get(key))); ) {
      this.#cases.save({ key, ...fields });
      await checkpoint(this.#cases.get(key));
    }
  }

  async #move(found) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await MOVES[found.state]?.(found, this.#desk);
      } catch (error) {
        console.error(`${found.key}, ${found.state}, attempt ${attempt}: ${error.message}`);
        if (attempt === ATTEMPTS) break;
        await sleep(300 * attempt);
      }
    }
    await this.#desk.alert(found, `it cannot get past "${found.state}".`);
    return { state: "escalated" };
  }
}
