import { make, note, patch, section, table, verbatim } from "../../web/dom.js";
import { grouped, percent } from "../../web/format.js";
import { cell, score } from "./words.js";

/** @import { Board, Items, Sides, Tested } from "./types" */

/** @param {{sides: Sides}} dependency */
function implication({ sides: [given, implied] }) {
  /** @param {Items} items */
  const all = (items) => items.flatMap(([name, value], at) => [at > 0 && " and ", verbatim(name), " = ", cell(value)]);
  return make("span", "", ...all(given), " → ", ...all(implied));
}

/**
 * @param {string} heading
 * @param {[Node, Tested][]} entries
 */
function violationTable(heading, entries) {
  const rows = entries.map(([what, { checks, violations }]) => [
    what,
    grouped(checks),
    grouped(violations),
    percent(violations, checks),
  ]);
  return table(
    [
      [heading, "check"],
      ["Checks", "number"],
      ["Violations", "number"],
      ["Share", "number"],
    ],
    rows,
  );
}

export function checksSection() {
  const content = make("div", "checks");
  const element = section("Rules and dependencies", content);
  /** @param {Board} board */
  const show = ({ checks: { rules, violated, mined, moreMined } }) => {
    const found = table(
      [
        ["Mined in the latest window", "check"],
        ["Support", "number"],
        ["Confidence", "number"],
      ],
      mined.map((dependency) => [implication(dependency), score(dependency.support), score(dependency.confidence)]),
    );
    const parts = [
      rules.length > 0 &&
        violationTable(
          "Rule",
          rules.map((rule) => [verbatim(rule.rule), rule]),
        ),
      violated.length > 0 &&
        violationTable(
          "Most violated, in the windows that broke them",
          violated.map((one) => [implication(one), one]),
        ),
      mined.length > 0 && make("div", "", found, moreMined > 0 && note(`And ${grouped(moreMined)} more.`)),
    ].filter((part) => part !== false);
    element.hidden = parts.length === 0;
    patch(content, ...parts);
  };
  return { element, show };
}

export function brokenSection() {
  const content = make("div", "broken");
  const element = section("Broken rows", content);
  /** @param {Board} board */
  const show = ({ profile }) => {
    const { broken = [], badRows = 0 } = profile ?? {};
    element.hidden = badRows === 0;
    patch(
      content,
      table(
        [
          ["Place", ""],
          ["Cause", ""],
        ],
        broken.map((row) => [verbatim(row.place), make("bdi", "", row.cause)]),
      ),
      badRows > broken.length ? note(`And ${grouped(badRows - broken.length)} more.`) : "",
    );
  };
  return { element, show };
}
