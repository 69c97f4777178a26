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

/**
 * Gives an element new content by changing only what differs, so that scrolling, focus and selection stay.
 * @param {Element} parent
 * @param {...Child} children Of listeners, only their `onclick` is taken over.
 */
export function patch(parent, ...children) {
  const fresh = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const stale = [...parent.childNodes];
  fresh.forEach((node, at) => {
    const old = stale[at];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (isStyled(old) && isStyled(node)) patchElement(old, node);
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  for (const old of stale.slice(fresh.length)) old.remove();
}

/** @param {Node} node */
function isStyled(node) {
  return node instanceof HTMLElement || node instanceof SVGElement;
}

/**
 * @param {HTMLElement | SVGElement} old
 * @param {HTMLElement | SVGElement} fresh
 */
function patchElement(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    // The page's policy refuses a style that is set as an attribute.
    else if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  patch(old, ...fresh.childNodes);
}

/**
 * @param {string} classes
 * @param {() => void} onclick
 * @param {...Child} children
 */
export function button(classes, onclick, ...children) {
  return Object.assign(make("button", classes, ...children), { type: "button", onclick });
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
 * @param {"scrolls" | "stacks"} narrow On a phone, one that stacks has a block of labelled cells for each row.
 */
export function table(columns, rows, narrow = "scrolls") {
  const head = make("tr", "", ...columns.map(([heading, classes]) => make("th", classes, heading)));
  const cells = (/** @type {Child[]} */ row) =>
    columns.map(([heading, classes], at) => {
      const element = make("td", classes, row[at]);
      if (narrow === "stacks") element.dataset.heading = heading;
      return element;
    });
  const body = make("tbody", "", ...rows.map((row) => make("tr", "", ...cells(row))));
  return make("div", `table ${narrow}`, make("table", "", make("thead", "", head), body));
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
