import { button, figures, make, pageData, patch } from "../../web/dom.js";
import { grouped } from "../../web/format.js";
import { Server } from "../../web/live.js";
import { footer } from "../../web/zoom.js";
import { brokenSection, checksSection } from "./checks.js";
import { columnProfiles } from "./columns.js";
import { qualitySection } from "./quality.js";

/** @import { Board } from "./types" */

const UPDATE_MS = 500;

function summary() {
  const element = make("div", "");
  /** @param {Board} board */
  const show = ({ stage, profile, history }) => {
    const { inputs = [], moreInputs = 0, rows = 0, badRows = 0, columns = [], moreColumns = 0 } = profile ?? {};
    const names = inputs.join(", ") + (moreInputs > 0 ? ` and ${grouped(moreInputs)} more` : "");
    document.title = names ? `Profile of ${names}` : "Profile";
    patch(
      element,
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

/**
 * Keeps the page up to date, and gives the element that says how that is going.
 * @param {Board} first
 * @param {string} revision
 * @param {(board: Board) => void} show
 */
function liveness(first, revision, show) {
  const server = new Server(revision);
  let [shown, isPaused] = [first, false];
  const announce = () => {
    server.announce(isPaused ? "Paused" : shown.stage === "ended" ? "Input ended" : "Live");
    pause.textContent = isPaused ? "Resume" : "Pause";
    pause.hidden = shown.stage === "ended";
  };
  const update = async () => {
    const hasNews = server.latest && server.latest !== shown.revision && !isPaused;
    const board = /** @type {Board | undefined} */ (hasNews ? await server.data() : undefined);
    if (board && !isPaused) {
      shown = board;
      show(board);
    }
    announce();
  };
  const pause = button("", () => {
    isPaused = !isPaused;
    update();
  });
  announce();
  server.follow(UPDATE_MS, update);
  return make("div", "liveness", server.status, pause);
}

/** @param {Board} first */
function showBoard(first) {
  const [top, sections] = [summary(), [qualitySection(), columnProfiles(), checksSection(), brokenSection()]];
  /** @param {Board} board */
  const show = (board) => {
    for (const part of [top, ...sections]) part.show(board);
  };
  document.body.append(
    make("header", "top", top.element, first.revision !== undefined && liveness(first, first.revision, show)),
    make("main", "", ...sections.map((part) => part.element)),
    footer(first.version, true),
  );
  show(first);
}

showBoard(/** @type {Board} */ (pageData()));
