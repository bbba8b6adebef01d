// The app's own memory: one JSON file, replaced whole so that a kill never leaves half of it.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

export class Cases {
  #path;
  #cases;

  constructor(path) {
    this.#path = path;
    this.#cases = new Map(existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : []);
  }

  get(key) {
    return this.#cases.get(key);
  }

  all() {
    return [...this.#cases.values()];
  }

  /** Sets some fields of the case that `fields.key` names. */
  save(fields) {
    this.#cases.set(fields.key, { ...this.get(fields.key), ...fields });
    writeFileSync(`${this.#path}.new`, JSON.stringify([...this.#cases]), { flush: true });
    renameSync(`${this.#path}.new`, this.#path);
  }
}
