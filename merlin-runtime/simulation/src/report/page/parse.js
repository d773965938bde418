// Reads the times and lengths that a planner types. What cannot be read gives NaN.

import { timeOfMission } from "report/clock.js";
import { run } from "report/data.js";
import { DAY, HOUR, MINUTE, SECOND, between, formatTime } from "report/format.js";

/** @type {[RegExp, number][]} */
const UNITS = [
  [/^(us|µs|microseconds?)$/, 1],
  [/^(ms|milliseconds?)$/, 1000],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];

/** @param {string} text Such as `14:30` or `26:10:00.5`. */
function parseClock(text) {
  const [, hours, minutes, seconds = "0"] = /^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/.exec(text) ?? [];
  return Number(hours) * HOUR + Number(minutes) * MINUTE + Math.round(Number(seconds) * SECOND);
}

/**
 * A sign is that of the whole, as in the times that the page shows.
 * @param {string} text Such as `1h 30m`, `-01:00:00` or `+2d 06:00`.
 */
export function parseLength(text) {
  const [, sign, rest] = /^([+-]?)\s*(.*)$/s.exec(text.trim().toLowerCase()) ?? [];
  if (rest === "0") return 0;
  let sum = rest ? 0 : NaN;
  const unread = rest.replace(/(\d+:[\d:.]+)|(\d*\.?\d+)\s*([a-zµ]+)/g, (_, clock, count, unit) => {
    sum += clock ? parseClock(clock) : count * (UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN);
    return "";
  });
  return unread.trim() || !Number.isSafeInteger(Math.round(sum)) ? NaN : Math.round(sign === "-" ? -sum : sum);
}

/**
 * The days from 1970 to a date.
 * @param {string} text Such as `2031`, `2031-03`, `2031-03-04` or `2031-063`.
 */
function parseDay(text) {
  const [, year, ordinal, month = "1", day = "1"] = /^(\d{4})(?:-(\d{3})|-(\d\d)(?:-(\d\d))?)?$/.exec(text) ?? [];
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(ordinal ?? day));
  const exists = ordinal ? date.getUTCFullYear() === Number(year) : date.getUTCMonth() === Number(month) - 1;
  return exists ? date.getTime() / (DAY / 1000) : NaN;
}

/** @param {string} text A date in UTC, a mission time, or a length of time from the start. */
export function parseTime(text) {
  text = text.trim();
  const label = run.clock?.label.toLowerCase();
  if (label && text.toLowerCase().startsWith(label)) {
    const [, day, clock = "0:00"] = /^\s*(-?\d+)(?:[\s/]+(\S+))?$/.exec(text.slice(label.length)) ?? [];
    return timeOfMission(Number(day), parseClock(clock));
  }
  const date = /^(\d{4}(?:-[\d-]+)?)(?:[T\s]+([\d:.]+))?\s*(?:Z|UTC)?$/i.exec(text);
  if (!date) return parseLength(text);
  const micros = parseClock(date[2] ?? "0:00");
  return micros >= DAY ? NaN : (parseDay(date[1]) - run.origin[0]) * DAY + micros - run.origin[1];
}

/**
 * A date as the program writes it, in the form of an origin.
 * @param {string} date Such as `2031-03-04T05:06:07.5Z`.
 */
export function originOf(date) {
  const [day, clock] = date.slice(0, -1).split("T");
  return [parseDay(day), parseClock(clock)];
}

/**
 * The program's own words, with the dates in them on another clock.
 * @param {string} text
 * @param {import("report/format.js").Clock} clock
 */
export function redated(text, clock) {
  const dates = /(?<=\b(?:[Aa]t|from|to) )\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;
  return text.replace(dates, (date) => formatTime(between(run.origin, originOf(date)), clock));
}
