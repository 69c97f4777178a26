import { make } from "../../web/dom.js";

/** @import { Board } from "./types" */

const POLL_MS = 500;
const TIMEOUT_MS = 5000;

/**
 * Asks the server for news until the input has ended, and gives the element that says how that is going.
 * @param {Board} first
 * @param {(board: Board) => void} show
 */
export function follow(first, show) {
  const [status, pause] = [make("span", ""), make("button", "", "Pause")];
  let [stage, shown, isPaused] = [first.stage, "", false];
  status.role = "status";
  /** @param {"Live" | "Paused" | "Input ended" | "Disconnected"} text */
  const announce = (text) => {
    if (status.textContent !== text) status.textContent = text;
    status.dataset.state = text;
    pause.hidden = stage === "ended";
  };
  pause.addEventListener("click", () => {
    isPaused = !isPaused;
    pause.textContent = isPaused ? "Resume" : "Pause";
    if (isPaused) announce("Paused");
  });
  const poll = async () => {
    const news = isPaused || document.hidden ? undefined : await fetchBoard();
    if (news === null) {
      announce("Disconnected");
    } else if (news !== undefined && !isPaused) {
      // Whatever answers after a break is another run, with other keys and columns.
      if (status.dataset.state === "Disconnected") return location.reload();
      if (news !== shown) {
        const board = /** @type {Board} */ (JSON.parse(news));
        [stage, shown] = [board.stage, news];
        show(board);
      }
      announce(stage === "ended" ? "Input ended" : "Live");
    }
    if (stage === "live") setTimeout(poll, POLL_MS);
  };
  announce(stage === "ended" ? "Input ended" : "Live");
  if (stage === "live") setTimeout(poll, POLL_MS);
  return make("div", "liveness", status, pause);
}

async function fetchBoard() {
  try {
    const response = await fetch("data.json", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return response.ok ? await response.text() : null;
  } catch {
    return null;
  }
}
