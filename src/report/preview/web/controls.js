import { button, make, verbatim } from "../../web/dom.js";

/** @import { Controls } from "./types" */

/**
 * One param, or the seed.
 * @param {string} name
 * @param {string} type
 * @param {string} initial
 * @param {() => void} onChange
 */
function field(name, type, initial, onChange) {
  const isSwitch = type === "bool" && initial !== "null";
  const input = Object.assign(make("input", ""), { type: isSwitch ? "checkbox" : "text", spellcheck: false });
  const element = make("label", "field", name === "seed" ? "Seed" : verbatim(name), input);
  let value = initial;
  /** @param {string} next */
  const set = (next) => {
    value = next;
    Object.assign(input, isSwitch ? { checked: next === "true" } : { value: next });
    input.size = Math.min(Math.max(next.length + 1, 4), 24);
    element.classList.toggle("changed", next !== initial);
  };
  input.title = `${type}, ${initial} at the start`;
  input.addEventListener("change", () => {
    set(isSwitch ? String(input.checked) : input.value);
    onChange();
  });
  set(initial);
  return { name, type, initial, element, set, value: () => value };
}

/** @param {() => void} onChange */
export function controlPanel(onChange) {
  /** @type {ReturnType<typeof field>[]} */
  let fields = [];
  /** @type {Map<string, ReturnType<typeof field>>} Also those that an edit has removed, as the next may undo it. */
  const known = new Map();
  const changed = () => fields.filter((one) => one.value() !== one.initial);
  const nextSeed = () => {
    const [seed] = fields;
    if (seed)
      seed.set(/^\d+$/.test(seed.value()) ? String(BigInt.asUintN(64, BigInt(seed.value()) + 1n)) : seed.initial);
    onChange();
  };
  const resetAll = () => {
    for (const one of fields) one.set(one.initial);
    onChange();
  };
  const [next, reset] = [button("", nextSeed, "Next seed"), button("", resetAll, "Reset values")];
  const element = make("div", "controls");
  /**
   * A field stays as it is, with its value and the focus, unless its own line in the scenario was edited.
   * @param {Controls} controls
   */
  const show = ({ seed, params }) => {
    const wanted = [
      { name: "seed", type: "int", value: seed },
      ...params.map((it) => ({ ...it, name: `$${it.name}` })),
    ];
    const earlier = fields;
    fields = wanted.map(({ name, type, value }) => {
      const last = known.get(name);
      return last?.type === type && last.initial === value ? last : field(name, type, value, onChange);
    });
    for (const one of fields) known.set(one.name, one);
    if (fields.length === earlier.length && fields.every((one, at) => one === earlier[at])) return;
    const [first = "", ...others] = fields.map((one) => one.element);
    element.replaceChildren(first, next, ...others, reset);
  };
  /** What differs from the scenario. */
  const values = () => Object.fromEntries(changed().map((one) => [one.name, one.value()]));
  return { element, show, values };
}
