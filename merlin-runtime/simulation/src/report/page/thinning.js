// Reduces a profile to what a row of pixels can show, keeping every peak.

import { countUpTo } from "report/data.js";

/**
 * Segments, each lasting until the next or the end. A value of NaN is a gap.
 * @typedef {{ times: Float64Array, values: Float64Array, rates: Float64Array | null, end: number }} Profile
 *
 * The corners of a profile that fall in one column of pixels.
 * @typedef {{ x: number, first: number, last: number, low: number, high: number, joined: boolean }} Column
 */

/**
 * @param {Profile} profile
 * @param {number} segment
 * @param {number} time
 */
export function valueIn({ times, values, rates }, segment, time) {
  return rates ? values[segment] + rates[segment] * ((time - times[segment]) / 1e6) : values[segment];
}

/**
 * The columns that hold a corner between two times. Straight lines join one to the next.
 * @param {Profile} profile
 * @param {number} from
 * @param {number} to
 * @param {number} width In pixels.
 */
export function thin(profile, from, to, width) {
  const { times } = profile;
  const scale = width / (to - from);
  const stop = Math.min(to, profile.end);
  /** @type {Column[]} */
  const columns = [];
  /** @type {Column | null} */
  let column = null;
  /**
   * @param {number} time
   * @param {number} value
   */
  const corner = (time, value) => {
    const x = (time - from) * scale;
    if (column && Math.floor(x) === Math.floor(column.x)) {
      column.last = value;
      if (value < column.low) column.low = value;
      if (value > column.high) column.high = value;
    } else {
      column = { x, first: value, last: value, low: value, high: value, joined: column !== null };
      columns.push(column);
    }
  };
  const end = from > stop ? 0 : countUpTo(times, stop);
  for (let segment = Math.max(0, countUpTo(times, from) - 1); segment < end; segment++) {
    if (Number.isNaN(profile.values[segment])) {
      column = null;
      continue;
    }
    const left = Math.max(times[segment], from);
    const right = segment + 1 < end ? times[segment + 1] : stop;
    corner(left, valueIn(profile, segment, left));
    // A segment's last reading is a microsecond before the next, which shows only from very close.
    const last = segment + 1 < end ? Math.max(left, right - 1) : right;
    const reading = valueIn(profile, segment, last);
    if (scale >= 1) corner(last, reading);
    corner(right, reading);
  }
  return columns;
}

/**
 * The lowest and the highest value.
 * @param {Column[]} columns
 */
export function extremes(columns) {
  let [low, high] = [Infinity, -Infinity];
  for (const column of columns) [low, high] = [Math.min(low, column.low), Math.max(high, column.high)];
  return [low, high];
}
