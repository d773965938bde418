// Times and numbers as planners write them.

import { missionTime, timeOfMission } from "report/clock.js";
import { run } from "report/data.js";

/** @typedef {"mission" | "ordinal" | "calendar" | "elapsed"} Clock */

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/**
 * @param {number} value
 * @param {number} digits
 */
const pad = (value, digits) => String(Math.floor(value)).padStart(digits, "0");

/**
 * How long after midnight the simulation starts on this clock.
 * @param {Clock} clock
 */
export const phase = (clock) => (clock === "elapsed" ? 0 : run.origin[1]);

/**
 * The microseconds since midnight.
 * @param {number} time
 * @param {Clock} clock
 * @param {number} [resolution]
 */
export function timeOfDay(time, clock, resolution = 1) {
  // An activity that a resumed run inherits starts at a negative time.
  if (clock !== "mission") return (((time + phase(clock)) % DAY) + DAY) % DAY;
  // The table of the mission's clock is a little off, which must not turn 14:30 into 14:29:59.999.
  const unit = resolution >= 1000 ? 1000 : 1;
  return Math.round(missionTime(time)[1] / unit) * unit;
}

/**
 * @param {number} time
 * @param {Clock} clock
 */
export function formatDay(time, clock) {
  if (clock === "mission") return `${run.clock?.label} ${missionTime(time)[0]}`;
  const days = Math.floor((time + phase(clock)) / DAY);
  if (clock === "elapsed") return `+${days}d`;
  const date = new Date((run.origin[0] + days) * (DAY / 1000));
  const year = pad(date.getUTCFullYear(), 4);
  if (clock === "calendar") return `${year}-${pad(date.getUTCMonth() + 1, 2)}-${pad(date.getUTCDate(), 2)}`;
  const newYear = new Date(date).setUTCMonth(0, 1);
  return `${year}-${pad((date.getTime() - newYear) / (DAY / 1000) + 1, 3)}`;
}

/**
 * The time of day, with just the digits needed to tell apart times that differ by `resolution`.
 * @param {number} time
 * @param {Clock} clock
 * @param {number} resolution
 */
export function formatTimeOfDay(time, clock, resolution) {
  const micros = timeOfDay(time, clock, resolution);
  const text = `${pad(micros / HOUR, 2)}:${pad((micros / MINUTE) % 60, 2)}`;
  if (resolution >= MINUTE) return text;
  const seconds = `${text}:${pad((micros / SECOND) % 60, 2)}`;
  if (resolution >= SECOND) return seconds;
  return `${seconds}.${pad(micros % SECOND, 6).slice(0, resolution >= 1000 ? 3 : 6)}`;
}

/**
 * A date and time. It is exact unless a resolution is given.
 * @param {number} time
 * @param {Clock} clock
 * @param {number} [resolution]
 * @returns {string}
 */
export function formatTime(time, clock, resolution) {
  // An activity that a resumed run inherits starts before zero.
  if (clock === "elapsed" && time < 0) return `-${formatTime(-time, clock, resolution).replace(/^\+(0d )?/, "")}`;
  resolution ??= [SECOND, 1000].find((unit) => timeOfDay(time, clock, unit) % unit === 0) ?? 1;
  return `${formatDay(time, clock)}${clock === "ordinal" ? "T" : " "}${formatTimeOfDay(time, clock, resolution)}`;
}

/**
 * The nearest time at which the clock shows a multiple of `step`.
 * @param {number} time
 * @param {Clock} clock
 * @param {number} step
 */
export function roundTime(time, clock, step) {
  const micros = timeOfDay(time, clock);
  const rounded = Math.round(micros / step) * step;
  if (clock !== "mission") return Math.round(time - micros + rounded);
  const exact = timeOfMission(missionTime(time)[0], rounded);
  return Number.isNaN(exact) ? Math.round(time) : exact;
}

/** @type {[number, string][]} */
const UNITS = [
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "min"],
];

/**
 * A length of time, exactly.
 * @param {number} micros
 */
export function formatLength(micros) {
  if (micros === 0) return "an instant";
  if (micros < 1000) return `${micros} µs`;
  if (micros < SECOND) return `${micros / 1000} ms`;
  const parts = [];
  for (const [size, name] of UNITS) {
    if (micros >= size) parts.push(`${Math.floor(micros / size)} ${name}`);
    micros %= size;
  }
  return [...parts, ...(micros > 0 ? [`${micros / SECOND} s`] : [])].join(" ");
}

/**
 * A length of time, rounded to its two largest units or to three digits.
 * @param {number} micros
 */
export function formatRoughly(micros) {
  const unit = UNITS.findIndex(([size]) => size <= micros);
  if (unit < 0) return formatLength(Math.round(Number(micros.toPrecision(3))));
  const step = UNITS[unit + 1]?.[0] ?? SECOND;
  return formatLength(Math.round(micros / step) * step);
}

/**
 * @param {number} value
 * @param {number} digits How many are significant, though a whole part is never rounded.
 */
export function formatNumber(value, digits = 6) {
  if (Number.isNaN(value)) return "none";
  const size = Math.abs(value);
  if (size !== 0 && (size >= 1e15 || size < 1e-4)) {
    return Number(value.toPrecision(digits)).toExponential().replace("e+", "e");
  }
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return String(rounded).replace(/(?<![.\d])\d{5,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/**
 * A number short enough for an axis, such as 1.25M.
 * @param {number} value
 */
export function formatShort(value) {
  const power = Math.floor(Math.log10(Math.abs(value)) / 3);
  if (Math.abs(value) < 1e4 || power > 4) return formatNumber(value, 5);
  return formatNumber(value / 1000 ** power, 5) + " kMGT"[power];
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * How long after one origin another is. Each is days since 1970, and microseconds into the day.
 * @param {number[]} from
 * @param {number[]} to
 */
export const between = (from, to) => (to[0] - from[0]) * DAY + to[1] - from[1];
