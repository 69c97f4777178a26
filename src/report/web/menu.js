import { make, patch } from "./dom.js";

/**
 * @template Item
 * @typedef {object} Choice
 * @property {string} id What it is known by from one update to the next.
 * @property {string} text
 * @property {Item} item
 */

/**
 * @template Item
 * @typedef {[heading: string, choices: Choice<Item>[]]} Group Those without a heading stand alone.
 */

/**
 * The menu of all pages. It keeps the reader's choice while its entries come and go.
 * @template Item
 */
export class Menu {
  /** @type {Choice<Item>[]} */
  #choices = [];
  /** @type {Choice<Item> | undefined} */
  #wanted;
  #caption = make("span", "");
  #select = make("select", "");
  element = make("label", "menu", this.#caption, " ", this.#select);

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#select.addEventListener("change", () => {
      this.#wanted = this.#choices[this.#select.selectedIndex];
      onChange();
    });
  }

  get chosen() {
    return this.#choices[this.#select.selectedIndex]?.item;
  }

  /**
   * With nothing to choose between, the menu is hidden.
   * @param {import("./dom.js").Child[]} caption
   * @param {Group<Item>[]} groups
   */
  offer(caption, groups) {
    const entries = groups.flatMap(
      /** @returns {HTMLElement[]} */ ([label, choices]) => {
        const options = choices.map(({ id, text }) => new Option(text, id));
        return label && options.length > 0 ? [Object.assign(make("optgroup", "", ...options), { label })] : options;
      },
    );
    this.#choices = groups.flatMap(([, choices]) => choices);
    patch(this.#caption, ...caption);
    patch(this.#select, ...entries);
    const index = Math.max(this.#indexOf(this.#wanted?.id), 0);
    if (index !== this.#select.selectedIndex) this.#select.selectedIndex = index;
    this.element.hidden = this.#choices.length < 2;
  }

  /** @param {string} id */
  has(id) {
    return this.#indexOf(id) >= 0;
  }

  /** @param {string} id */
  choose(id) {
    this.#select.selectedIndex = this.#indexOf(id);
    this.#select.dispatchEvent(new Event("change"));
    this.#select.focus({ preventScroll: true });
  }

  /** @param {string | undefined} id */
  #indexOf(id) {
    return this.#choices.findIndex((choice) => choice.id === id);
  }
}

/**
 * @template Item
 * @param {Item} item
 * @returns {Group<Item>}
 */
export function allKeys(item) {
  return ["", [{ id: "all", text: "all together", item }]];
}

/**
 * No key can then be taken for "all together".
 * @param {string} label
 */
export function keyId(label) {
  return `key ${label}`;
}

/**
 * @template Item
 * @param {string} label
 * @param {Item} item
 * @returns {Choice<Item>}
 */
export function keyChoice(label, item) {
  return { id: keyId(label), text: label || "(empty)", item };
}
