import { figures, make, pageData } from "../../web/dom.js";
import { grouped } from "../../web/format.js";
import { brokenSection, checksSection } from "./checks.js";
import { columnProfiles } from "./columns.js";
import { follow } from "./live.js";
import { qualitySection } from "./quality.js";

/** @import { Board } from "./types" */

function summary() {
  const element = make("div", "");
  /** @param {Board} board */
  const show = ({ stage, profile, history }) => {
    const { inputs = [], moreInputs = 0, rows = 0, badRows = 0, columns = [], moreColumns = 0 } = profile ?? {};
    const names = inputs.join(", ") + (moreInputs > 0 ? ` and ${grouped(moreInputs)} more` : "");
    document.title = names ? `Profile of ${names}` : "Profile";
    element.replaceChildren(
      make("h1", "", document.title),
      figures([
        ["Rows", grouped(rows)],
        ["Broken rows", grouped(badRows)],
        ["Columns", grouped(columns.length + moreColumns)],
        ["Windows", grouped(history.windows)],
      ]),
      rows > 0 ? "" : make("p", "warning", stage === "live" ? "Waiting for rows." : "The input has no rows."),
    );
  };
  return { element, show };
}

/** @param {Board} first */
function showBoard(first) {
  const [top, sections] = [summary(), [qualitySection(), columnProfiles(), checksSection(), brokenSection()]];
  /** @param {Board} board */
  const show = (board) => {
    for (const part of [top, ...sections]) part.show(board);
  };
  document.body.append(
    make("header", "top", top.element, first.stage !== "saved" && follow(first, show)),
    make("main", "", ...sections.map((part) => part.element)),
    make("footer", "note", `Drag across a chart to zoom, and double-click to go back. Made by pol ${first.version}.`),
  );
  show(first);
}

showBoard(/** @type {Board} */ (pageData()));
