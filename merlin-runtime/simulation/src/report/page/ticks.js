// Round numbers for the axes.

import { missionTime, roundMissionTimes } from "report/clock.js";
import { DAY, HOUR, MINUTE, SECOND, phase } from "report/format.js";
import { view } from "report/view.js";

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
 * Round times on the reader's clock, far enough apart for their labels.
 * @param {number} width Of the time axis, in pixels.
 */
export function timeTicks(width) {
  const pixel = (view.to - view.from) / width;
  const step =
    pixel * 120 < SECOND / 2
      ? Math.max(1, roundStep(pixel * 120))
      : (TIME_STEPS.find((each) => each >= pixel * 76) ?? roundStep((pixel * 76) / DAY) * DAY);
  if (view.clock === "mission") return missionTicks(step, width);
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
