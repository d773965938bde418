// Decides which rows are shown and how tall they are, on the screen and on paper.

import { arrange, part } from "report/dom.js";
import { goalGroups } from "report/goals.js";
import { changeGroups } from "report/overlay.js";
import { pinnedRows, plotGroups } from "report/plots.js";
import { drawAll } from "report/rows.js";
import { ruleGroups } from "report/rules.js";
import { timelineGroups } from "report/timeline.js";
import { listen, update, view } from "report/view.js";

const [SHORTEST, TALLEST] = [54, 280];

/** @type {Element | null} The row that the reader last pressed, until the pointer leaves the rows. */
let held = null;

function layOut() {
  arrange(
    part("pinned"),
    pinnedRows().map((row) => row.node),
  );
  arrange(part("rows"), [...changeGroups(), ...goalGroups(), ...ruleGroups(), ...timelineGroups(), ...plotGroups()]);
}

/** A new run may bring more rows, which must not push the one being worked on from under the pointer. */
function layOutInPlace() {
  const before = held?.isConnected ? held.getBoundingClientRect().top : null;
  layOut();
  if (before !== null && held?.isConnected) part("scroller").scrollTop += held.getBoundingClientRect().top - before;
}

/** Shares out spare height, so that a few plots fill the window. */
function fitHeights() {
  const rows = part("rows");
  const plots = [...rows.querySelectorAll(".tall")];
  if (plots.length === 0 || view.printing) return;
  const spare = part("scroller").clientHeight - rows.offsetTop - rows.offsetHeight;
  const height = Math.floor(plots.reduce((sum, node) => sum + node.clientHeight + 1, spare) / plots.length);
  rows.style.setProperty("--plot", `${Math.min(Math.max(height, SHORTEST), TALLEST)}px`);
}

/**
 * A browser lays the page out for paper only after its last chance to draw, so the width is set here.
 * @param {boolean} printing
 */
function usePaper(printing) {
  document.documentElement.classList.toggle("paper", printing);
  update("look", { printing });
  update("cursor", { cursor: null });
  if (printing) drawAll();
}

export function addLayout() {
  listen(["run"], layOutInPlace);
  listen(["rows"], () => {
    layOut();
    fitHeights();
  });
  part("rows").addEventListener("pointerdown", ({ target }) => (held = /** @type {Element} */ (target)));
  part("rows").addEventListener("pointerleave", () => (held = null));
  new ResizeObserver(fitHeights).observe(part("scroller"));
  let scrolled = 0;
  addEventListener("beforeprint", () => {
    scrolled = part("scroller").scrollTop;
    usePaper(true);
  });
  addEventListener("afterprint", () => {
    usePaper(false);
    part("scroller").scrollTop = scrolled;
  });
}
