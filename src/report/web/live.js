import { make } from "./dom.js";

const RETRY_MS = 1000;
/** The server answers sooner than this even if it has no news. */
const SILENCE_MS = 8000;

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {RequestInit} options
 */
async function ask(path, query, options = {}) {
  try {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options);
    return response.ok ? await response.text() : undefined;
  } catch {
    return undefined;
  }
}

/** The `pol` that made a live page. A revision is its token, a dot and a count. */
export class Server {
  /** @type {string | undefined} Its latest revision; nothing while it does not answer. */
  latest;
  status = Object.assign(make("span", "status"), { role: "status" });
  #first;

  /** @param {string} revision */
  constructor(revision) {
    this.#first = this.latest = revision;
  }

  /**
   * Asks for news for as long as the page is open, also when none is to be expected, as the server may go or come back.
   * @param {number} pause Between two updates, in milliseconds.
   * @param {() => unknown} update
   */
  async follow(pause, update) {
    for (;;) {
      while (document.hidden) {
        await new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
      }
      this.latest = await ask("revision", { seen: this.latest ?? "" }, { signal: AbortSignal.timeout(SILENCE_MS) });
      await update();
      await sleep(this.latest ? pause : RETRY_MS);
    }
  }

  /**
   * Another server on the same port has other keys and columns, or is another command, so its own page is loaded.
   * @param {Record<string, string>} query
   * @returns {Promise<unknown>} Nothing if there is no answer.
   */
  async data(query = {}) {
    const isOther = (/** @type {string} */ revision) => revision.split(".")[0] !== this.#first.split(".")[0];
    if (this.latest && isOther(this.latest)) return location.reload();
    const data = JSON.parse((await ask("data.json", { ...query, seen: this.#first })) ?? "null") ?? undefined;
    return data && isOther(data.revision) ? location.reload() : data;
  }

  /** @param {string} state What holds while the server answers. */
  announce(state) {
    const text = this.latest ? state : "Disconnected";
    if (this.status.textContent !== text) this.status.textContent = this.status.dataset.state = text;
  }
}
