// Rows, each a label beside a canvas, in groups that fold. Only rows in sight are drawn or hold pixels.

import { arrange, element, part, setText } from "report/dom.js";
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
 * @property {(direction: 1 | -1) => void} [step] Goes to the next thing in the row, or the one before.
 * @property {string} [resource] The name of the one that it plots.
 * @property {import("report/spans.js").Track} [track] The one that it shows.
 *
 * @typedef {{ tip: string, choose: () => void, from: number, to: number, span?: number }} Target
 *   What the pointer is on.
 */

/** @type {WeakMap<EventTarget, Row>} By its canvas and by its node. */
export const rowOf = new WeakMap();
/** @type {Set<Row>} */
const inSight = new Set();

export class Row {
  /** @type {Content} */
  content = { draw() {} };

  /** @param {HTMLElement} name */
  constructor(name) {
    this.name = name;
    this.value = element("span", { className: "value" });
    name.classList.add("name");
    this.label = element("div", { className: "label" }, name, this.value);
    this.canvas = element("canvas", { width: 0, height: 0 });
    this.node = element("div", { className: "row" }, this.label, this.canvas);
    rowOf.set(this.canvas, this).set(this.node, this);
    sight.observe(this.canvas);
  }

  /**
   * @param {string} height A CSS length.
   * @param {Content} content
   */
  fill(height, content) {
    this.content = content;
    this.node.style.setProperty("--height", height);
    return this;
  }

  /** Where its time axis lies in the window. */
  extent() {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    return { left: left + GUTTER, top, width: width - GUTTER - MARGIN };
  }
}

/** @type {Map<string, Row>} They outlast a run, so that the next is drawn in place. */
export const rowsByKey = new Map();

/**
 * The row with this key, which the keyboard can reach.
 * @param {string} key
 * @param {string} name
 * @param {string} hint
 */
export function rowFor(key, name, hint) {
  let row = rowsByKey.get(key);
  if (!row) {
    rowsByKey.set(key, (row = new Row(element("span", { title: hint }, name))));
    Object.assign(row.node, { tabIndex: -1, role: "group", ariaLabel: name });
  }
  return row;
}

/**
 * Makes a button fold and unfold what has this key, and says whether that is open.
 * @param {HTMLElement} button
 * @param {string} key
 * @param {boolean} usually
 */
export function folding(button, key, usually) {
  // A search opens what it finds, and leaves the reader's own folds for afterwards.
  const own = view.found ? `found ${key}` : key;
  const open = view.folds.get(own) ?? (usually || view.found !== null);
  button.ariaExpanded = String(open);
  button.onclick = () => {
    view.folds.set(own, !open);
    update("rows");
  };
  return open;
}

/** @param {string} key */
export function unfold(key) {
  view.folds.set(view.found ? `found ${key}` : key, true);
}

/** @type {Map<string, HTMLElement>} */
const groups = new Map();

/**
 * A heading that folds the rows under it.
 * @param {{ key: string, title: string, remark: string, color: string, open?: boolean }} heading
 * @param {() => Row[]} rows
 */
export function group({ key, title, remark, color, open = true }, rows) {
  let node = groups.get(key);
  if (!node) {
    const heading = element(
      "button",
      { className: "heading", tabIndex: -1 },
      title,
      element("span", { className: "soft" }),
    );
    groups.set(key, (node = element("section", {}, heading)));
    node.style.setProperty("--hue", color);
  }
  const heading = /** @type {HTMLElement} */ (node.firstElementChild);
  setText(heading.children[0], remark);
  arrange(node, [heading, ...(folding(heading, key, open) ? rows().map((row) => row.node) : [])]);
  return node;
}

/** The part of the window in which rows can be seen, below the axis and the pinned ones. */
function opening() {
  const [ruler, pinned, scroller] = ["ruler", "pinned", "scroller"].map((id) => part(id).getBoundingClientRect());
  return { top: Math.max(ruler.bottom, pinned.bottom), bottom: scroller.bottom };
}

/**
 * How far the rows must scroll to show one of them whole.
 * @param {Element} node
 */
export function distanceTo(node) {
  if (part("pinned").contains(node)) return 0;
  const [own, { top, bottom }] = [node.getBoundingClientRect(), opening()];
  return Math.round(Math.min(own.top - top, Math.max(0, own.bottom - bottom)));
}

/** @param {Element | undefined} node */
export function scrollTo(node) {
  if (node?.isConnected) part("scroller").scrollTop += distanceTo(node);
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
  for (const row of rows) setText(row.value, row.content.value?.(view.cursor) ?? "");
}

let waiting = false;

function redraw() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    if (!view.printing) draw([...inSight].filter((row) => row.node.isConnected));
  });
}

const sight = new IntersectionObserver(
  (entries) => {
    const entered = [];
    for (const { target, isIntersecting } of entries) {
      const row = /** @type {Row} */ (rowOf.get(target));
      if (isIntersecting) entered.push(row);
      else if (!view.printing) row.canvas.width = 0;
      inSight[isIntersecting ? "add" : "delete"](row);
    }
    if (!view.printing) draw(entered.filter((row) => row.node.isConnected));
  },
  { root: part("scroller"), rootMargin: "120px 0px" },
);

listen(["run", "rows", "range", "selection", "violation", "clock", "look"], redraw);
listen(["cursor"], () => showValues([...inSight].filter((row) => row.node.isConnected)));
new ResizeObserver(redraw).observe(part("chart"));

/** Draws the rows that are out of sight too. */
export function drawAll() {
  draw([...part("chart").querySelectorAll("canvas")].flatMap((canvas) => rowOf.get(canvas) ?? []));
}
