// Round numbers for the axes.

import { missionTime, roundMissionTimes } from "report/clock.js";
import { run } from "report/data.js";
import { DAY, HOUR, MINUTE, SECOND, formatDay, phase } from "report/format.js";
import { view } from "report/view.js";

/** @typedef {{ step: number, times: number[], label?: typeof formatDay }} Ticks */

const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 28].map((count) => count * DAY),
];

/**
 * The smallest of 1, 2, 5, 10, 20 and so on, or their fractions, that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
}

/**
 * The smallest round length of time that is at least `least`.
 * @param {number} least
 */
export function tickStep(least) {
  if (least < SECOND / 2) return Math.max(1, roundStep(least));
  return TIME_STEPS.find((each) => each >= least) ?? roundStep(least / DAY) * DAY;
}

/**
 * Round times on the reader's clock, far enough apart for their labels.
 * @param {number} width Of the time axis, in pixels.
 */
export function timeTicks(width) {
  // Every row asks for the same ones.
  const key = [width, view.from, view.to, view.clock, ...run.origin].join();
  if (last?.key !== key) last = { key, ticks: findTicks(width) };
  return last.ticks;
}

/** @type {{ key: string, ticks: Ticks } | undefined} */
let last;

/**
 * @param {number} width
 * @returns {Ticks}
 */
function findTicks(width) {
  const pixel = (view.to - view.from) / width;
  // A fraction of a second makes a longer label.
  const step = tickStep(pixel * (pixel * 120 < SECOND / 2 ? 120 : 76));
  if (view.clock === "mission") return missionTicks(step, width);
  if (step > DAY && view.clock !== "elapsed") return dateTicks((pixel * 76) / DAY);
  const offset = phase(view.clock);
  const first = Math.ceil((view.from + offset) / step);
  const count = Math.floor((view.to + offset) / step) - first + 1;
  return { step, times: Array.from({ length: count }, (_, index) => (first + index) * step - offset) };
}

/**
 * The days of a mission's clock may have any length, so they are counted.
 * @param {number} step The one that suits an ordinary clock.
 * @param {number} width
 */
function missionTicks(step, width) {
  const days = missionTime(view.to)[0] - missionTime(view.from)[0];
  const daysPerLabel = (days * 76) / width;
  if (daysPerLabel <= 0.5) return { step, times: roundMissionTimes(view.from, view.to, step) };
  const every = Math.max(1, roundStep(daysPerLabel));
  const midnights = roundMissionTimes(view.from, view.to, Number.MAX_SAFE_INTEGER);
  return { step: every * DAY, times: midnights.filter((time) => missionTime(time)[0] % every === 0) };
}

/**
 * Ticks that start afresh with each year or month.
 * @param {number} least The days that a label needs.
 * @returns {Ticks}
 */
function dateTicks(least) {
  const [first, final] = [view.from, view.to].map((time) =>
    new Date((run.origin[0] + (time + run.origin[1]) / DAY) * 864e5).getUTCFullYear(),
  );
  /** @type {(year: number, month: number, day: number) => number} */
  const at = (year, month, day) =>
    (new Date(0).setUTCFullYear(year, month, day) / 864e5 - run.origin[0]) * DAY - run.origin[1];
  /** @type {(from: number, below: number, step: number) => number[]} */
  const range = (from, below, step) =>
    Array.from({ length: Math.ceil((below - from) / step) }, (_, index) => from + index * step);
  /** @type {(inYear: (year: number) => number[], letters?: number) => Ticks} */
  const ticks = (inYear, letters) => ({
    step: least * DAY,
    times: range(first, final + 1, 1)
      .flatMap(inYear)
      .filter((time) => time >= view.from && time <= view.to),
    label: (time, clock) => formatDay(time, clock).slice(0, letters),
  });
  if (least > (view.clock === "ordinal" ? 100 : 181)) {
    const every = Math.max(1, roundStep(least / 365));
    return ticks((year) => (year % every === 0 ? [at(year, 0, 1)] : []), 4);
  }
  if (view.clock === "ordinal") {
    const every = roundStep(least);
    const days = [1, ...range(every, 367, every).filter((day) => day - 1 >= least * 0.8 && 366 - day >= least * 0.8)];
    return ticks((year) => days.map((day) => at(year, 0, day)));
  }
  if (least > 14) {
    const every = [1, 2, 3, 6].find((months) => months * 30 >= least) ?? 6;
    return ticks((year) => range(0, 12, every).map((month) => at(year, month, 1)), 7);
  }
  const every = [2, 4, 7].find((days) => days >= least) ?? 14;
  return ticks((year) =>
    range(0, 12, 1).flatMap((month) => range(1, 30 - every, every).map((day) => at(year, month, day))),
  );
}
