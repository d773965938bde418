// What the reader is looking at, and how the rest of the page hears that it changed.

import { run } from "report/data.js";

/** @typedef {"range" | "cursor" | "selection" | "clock" | "look"} Change */

/** The length of the time axis. A plan of no length still needs one. */
export const WHOLE = run.duration || 1e6;
const NARROWEST = Math.min(10, WHOLE);

export const view = {
  from: 0,
  to: WHOLE,
  /** @type {number | null} The time under the pointer. */
  cursor: null,
  /** @type {import("report/format.js").Clock} */
  clock: "ordinal",
  /** @type {number | null} The selected span. */
  span: null,
  /** @type {[number, number] | null} A stretch of time shaded across all rows. */
  marked: null,
  /** @type {Uint8Array | null} For each span, whether it stands out. Null if all do. */
  emphasis: null,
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
  const length = Math.min(Math.max(to - from, NARROWEST), WHOLE);
  const start = Math.min(Math.max((from + to - length) / 2, 0), WHOLE - length);
  update("range", { from: start, to: start + length });
}

/**
 * Shows a stretch of time with its surroundings.
 * @param {number} from
 * @param {number} to
 */
export function frame(from, to) {
  const margin = to > from ? (to - from) * 1.5 : WHOLE / 200;
  show(from - margin, to + margin);
}

/**
 * @param {number} factor More than 1 to zoom in.
 * @param {number} centre The time that stays where it is.
 */
export function zoom(factor, centre = (view.from + view.to) / 2) {
  const allowed = Math.min(factor, (view.to - view.from) / NARROWEST);
  show(centre - (centre - view.from) / allowed, centre + (view.to - centre) / allowed);
}

/** @param {number} share Of the visible range. */
export function pan(share) {
  const distance = share * (view.to - view.from);
  show(view.from + distance, view.to + distance);
}
