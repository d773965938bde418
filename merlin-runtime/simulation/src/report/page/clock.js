// The mission's own clock, as `report/clock.rs` tabulates it.

import { run } from "report/data.js";

const table = () => run.clock?.pieces ?? [];

/**
 * The index of the piece in force at a time.
 * @param {number} time
 */
function pieceAt(time) {
  const pieces = table();
  let [low, high] = [0, pieces.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (pieces[middle][0] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The day, and the microseconds into it.
 * @param {number} time
 */
export function missionTime(time) {
  const [start, day, micros, rate] = table()[pieceAt(time)];
  return [day, Math.max(0, Math.round(micros + (time - start) * rate))];
}

/**
 * The times in a range at which the time of day is a multiple of `step`.
 * @param {number} from
 * @param {number} to
 * @param {number} step
 */
export function roundMissionTimes(from, to, step) {
  const [pieces, times] = [table(), /** @type {number[]} */ ([])];
  for (let index = pieceAt(from); index <= pieceAt(to); index++) {
    const [start, , micros, rate] = pieces[index];
    const last = Math.min(to, (pieces[index + 1]?.[0] ?? Infinity) - 2);
    for (let count = Math.ceil((micros + Math.max(0, from - start) * rate) / step); ; count++) {
      const time = start + (count * step - micros) / rate;
      if (time > last) break;
      times.push(time);
    }
  }
  return times;
}

/**
 * The time at which the clock shows this, or NaN if the table does not hold that day.
 * @param {number} day
 * @param {number} micros
 */
export function timeOfMission(day, micros) {
  const piece = table().findLast((each) => each[1] === day && each[2] <= micros + 1);
  if (!piece) return NaN;
  const [start, , first, rate] = piece;
  // The table rounds, and a time that is too early would read the values from before a change.
  return micros <= first ? start : start + Math.ceil((micros - first) / rate) + Number(rate !== 1);
}
