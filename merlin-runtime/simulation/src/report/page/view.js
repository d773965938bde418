// What the reader is looking at, and how the rest of the page hears that it changed.

import { run } from "report/data.js";

/**
 * "rows" means that other rows are to be shown, and "violation" that the reader has asked to see one.
 * Only the editor has a "plan".
 * @typedef {"run" | "rows" | "range" | "cursor" | "selection" | "violation" | "clock" | "look" | "plan"} Change
 *
 * @typedef {object} Found What a search leaves.
 * @property {number[]} spans
 * @property {Uint8Array} hasSpan
 * @property {Set<import("report/spans.js").Track>} tracks Those of the spans, and those above them.
 * @property {Set<string>} plots
 * @property {Set<string>} rules
 */

/** The length of the time axis. A plan of no length still needs one. */
export const whole = () => run.duration || 1e6;
const narrowest = () => Math.min(10, whole());

export const view = {
  from: 0,
  to: 1,
  /** @type {number | null} The time whose values are shown: that under the pointer, or else `placed`. */
  cursor: null,
  /** @type {number | null} A time that was typed, tapped or stepped to. */
  placed: null,
  /** @type {import("report/format.js").Clock} */
  clock: "ordinal",
  /** @type {number | null} The selected span. */
  span: null,
  /** @type {Set<string>} The ids of directives that are outlined along with it. */
  chosen: new Set(),
  /** @type {import("report/violations.js").Violation | null} */
  violation: null,
  /** @type {[number, number] | null} A stretch of time shaded across all rows. */
  marked: null,
  /** @type {Found | null} */
  found: null,
  /** @type {Map<string, boolean>} Whether each group, track or list is open, where the reader has chosen. */
  folds: new Map(),
  /** @type {Set<string>} The resources that stay in sight while the rest scroll. */
  pins: new Set(),
  /** @type {string | null} One more, for as long as its violation is selected. */
  borrowed: null,
  /** Whether the run is that of a proposal, and so not that of the plan. */
  isProposal: false,
  /** Whether the page is laid out for paper. */
  printing: false,
};

const changes = new EventTarget();

/**
 * @param {Change[]} kinds
 * @param {() => void} listener
 */
export function listen(kinds, listener) {
  for (const kind of kinds) changes.addEventListener(kind, listener);
}

/**
 * @param {Change} kind
 * @param {Partial<typeof view>} fields
 */
export function update(kind, fields = {}) {
  Object.assign(view, fields);
  changes.dispatchEvent(new Event(kind));
}

/**
 * Shows this range, moved or cut as needed to stay within the plan.
 * @param {number} from
 * @param {number} to
 */
export function show(from, to) {
  const length = Math.min(Math.max(to - from, narrowest()), whole());
  const start = Math.min(Math.max((from + to - length) / 2, 0), whole() - length);
  update("range", { from: start, to: start + length });
}

/**
 * Shows a stretch of time with its surroundings.
 * @param {number} from
 * @param {number} to
 */
export function frame(from, to) {
  const margin = to > from ? (to - from) * 1.5 : Math.min(whole() / 200, 3600e6);
  show(from - margin, to + margin);
}

/**
 * @param {number} factor More than 1 to zoom in.
 * @param {number} centre The time that stays where it is.
 */
export function zoom(factor, centre = (view.from + view.to) / 2) {
  const allowed = Math.min(factor, (view.to - view.from) / narrowest());
  show(centre - (centre - view.from) / allowed, centre + (view.to - centre) / allowed);
}

/** @param {number} share Of the visible range. */
export function pan(share) {
  const distance = share * (view.to - view.from);
  show(view.from + distance, view.to + distance);
}

/**
 * Changes the range only as far as it takes to see a stretch of time.
 * @param {number} from
 * @param {number} to
 */
export function bringIntoView(from, to) {
  const length = view.to - view.from;
  const isLost = to > from ? to - from < length / 100 : length > 86400e6;
  if (isLost) frame(from, to);
  else if (to < view.from || from > view.to) centreOn(from);
}

/** @param {number} time */
function centreOn(time) {
  const half = (view.to - view.from) / 2;
  show(time - half, time + half);
}

/**
 * Leaves the cursor at a time, and pans to it if need be.
 * @param {number} time
 */
export function place(time) {
  const placed = Math.min(Math.max(time, 0), whole());
  if (placed < view.from || placed > view.to) centreOn(placed);
  update("cursor", { placed, cursor: placed });
}

export function deselect() {
  update("selection", { span: null, chosen: new Set(), violation: null, marked: null });
}
