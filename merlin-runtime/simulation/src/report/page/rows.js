// Rows, each a label beside a canvas, in groups that fold. Only rows in sight are drawn or hold pixels.

import { element, part } from "report/dom.js";
import { DAY, timeOfDay } from "report/format.js";
import { GUTTER, MARGIN, Surface } from "report/surface.js";
import { colors } from "report/theme.js";
import { timeTicks } from "report/ticks.js";
import { listen, update, view } from "report/view.js";

/**
 * @typedef {object} Content
 * @property {(surface: Surface) => void} draw
 * @property {(time: number | null) => string} [value] The label's text for a cursor there, or none.
 * @property {(time: number, y: number, slack: number) => Target | null} [find]
 *
 * @typedef {{ tip: string, choose: () => void, from: number, to: number }} Target What the pointer is on.
 */

/** @type {WeakMap<EventTarget, Row>} */
export const rowOfCanvas = new WeakMap();
/** @type {Set<Row>} */
const inSight = new Set();

export class Row {
  /**
   * @param {HTMLElement} name
   * @param {string} height A CSS length.
   * @param {Content} content
   */
  constructor(name, height, content) {
    this.content = content;
    this.value = element("span", { className: "value" });
    name.classList.add("name");
    this.label = element("div", { className: "label" }, name, this.value);
    this.canvas = element("canvas", { width: 0, height: 0 });
    this.node = element("div", { className: "row" }, this.label, this.canvas);
    this.node.style.setProperty("--height", height);
    rowOfCanvas.set(this.canvas, this);
    sight.observe(this.canvas);
  }

  /** Where its time axis lies in the window. */
  extent() {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    return { left: left + GUTTER, top, width: width - GUTTER - MARGIN };
  }
}

/**
 * A heading that folds the rows under it.
 * @param {string} title
 * @param {string} remark
 * @param {string} color
 */
export function group(title, remark, color) {
  const heading = element("button", { className: "heading" }, title, element("span", { className: "soft" }, remark));
  const body = element("div");
  const node = element("section", {}, heading, body);
  node.style.setProperty("--hue", color);
  part("rows").append(node);
  return { node, body, unfold: folding(heading, body, true) };
}

/**
 * Makes a button show and hide an element. Returns a function that does the same.
 * @param {HTMLElement} button
 * @param {HTMLElement} body
 * @param {boolean} open
 */
export function folding(button, body, open, beforeOpening = () => {}) {
  const unfold = (wanted = true) => {
    if (wanted) beforeOpening();
    body.hidden = !wanted;
    button.ariaExpanded = String(wanted);
  };
  button.onclick = () => unfold(Boolean(body.hidden));
  unfold(open);
  return unfold;
}

/**
 * What lies behind every row: the grid, the marked time, and the time never simulated.
 * @param {Surface} surface
 */
export function backdrop(surface) {
  const { step, times } = timeTicks(surface.width);
  for (const time of times) {
    const midnight = step < DAY && timeOfDay(time, view.clock) === 0;
    surface.ink(midnight ? colors.line : colors.grid).fillRect(Math.floor(surface.x(time)), 0, 1, surface.height);
  }
  surface.ink(colors.bad, 0.1);
  if (view.marked) surface.stretches([view.marked[0]], [view.marked[1]]);
  surface.unreached();
}

/** @param {Row[]} rows */
function draw(rows) {
  // Every size is read before anything is written, so that the page is laid out once.
  const sizes = rows.map((row) => row.canvas.getBoundingClientRect());
  rows.forEach((row, index) => row.content.draw(new Surface(row.canvas, sizes[index])));
  showValues(rows);
}

/** @param {Iterable<Row>} rows */
function showValues(rows) {
  for (const row of rows) {
    const text = row.content.value?.(view.cursor) ?? "";
    if (row.value.textContent !== text) row.value.textContent = text;
  }
}

let waiting = false;

function redraw() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    draw([...inSight]);
  });
}

const sight = new IntersectionObserver(
  (entries) => {
    const entered = [];
    for (const { target, isIntersecting } of entries) {
      const row = /** @type {Row} */ (rowOfCanvas.get(target));
      if (isIntersecting) entered.push(row);
      else row.canvas.width = 0;
      inSight[isIntersecting ? "add" : "delete"](row);
    }
    draw(entered);
  },
  { root: part("scroller"), rootMargin: "120px 0px" },
);

listen(["range", "selection", "clock", "look"], redraw);
listen(["cursor"], () => showValues(inSight));
new ResizeObserver(redraw).observe(part("chart"));
addEventListener("beforeprint", () => {
  update("cursor", { cursor: null });
  const shown = [...document.querySelectorAll("canvas")].filter((canvas) => canvas.offsetParent !== null);
  draw(shown.flatMap((canvas) => rowOfCanvas.get(canvas) ?? []));
});
