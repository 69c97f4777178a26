/** @typedef {Node | string | false | undefined} Child */

/**
 * The one way in which pages make elements. Strings become text nodes, so no text is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @returns {unknown} */
export function pageData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/**
 * @param {string} heading
 * @param {...Child} children
 */
export function section(heading, ...children) {
  return make("section", "", make("h2", "", heading), ...children);
}

/** @param {...Child} children */
export function note(...children) {
  return make("p", "note", ...children);
}

/**
 * A name or a cell of the user's, kept from reordering the text around it.
 * @param {string} text
 */
export function verbatim(text) {
  return text === "" ? make("span", "blank", "empty") : make("bdi", "verbatim", text);
}

/**
 * A sentence that has names in backticks.
 * @param {string} text
 */
export function worded(text) {
  return text.split(/`([^`]*)`/).map((piece, at) => (at % 2 ? verbatim(piece) : piece));
}

/**
 * @param {string[]} texts
 * @returns {Child[]}
 */
export function verbatimList(texts) {
  return texts.flatMap((text, index) => [index > 0 && ", ", verbatim(text)]);
}

/**
 * @param {[heading: string, classes: string][]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const head = make("tr", "", ...columns.map(([heading, classes]) => make("th", classes, heading)));
  const body = rows.map((row) => make("tr", "", ...columns.map(([, classes], at) => make("td", classes, row[at]))));
  return make("div", "scrolls", make("table", "", make("thead", "", head), make("tbody", "", ...body)));
}

/** @param {[label: string, value: string][]} pairs */
export function figures(pairs) {
  const figure = pairs.map(([label, value]) => make("div", "", make("dt", "", label), make("dd", "", value)));
  return make("dl", "figures", ...figure);
}

/** @param {[classes: string, text: string][]} pieces */
export function listing(pieces) {
  return make("pre", "listing", ...pieces.map(([classes, text]) => (classes ? make("span", classes, text) : text)));
}

/** @param {[shape: "line" | "dashes" | "dot" | "tick" | "area", colour: string, label: string][]} entries */
export function legend(entries) {
  const items = entries.map(([shape, colour, label]) => {
    const swatch = make("i", shape);
    swatch.style.background = `var(--${colour})`;
    return make("span", "", swatch, label);
  });
  return make("div", "legend", ...items);
}
