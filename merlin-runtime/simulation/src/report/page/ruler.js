// The time axis, and the strip above it that places the visible range in the whole plan.

import { element, part } from "report/dom.js";
import { formatDay, formatLength, formatTime, formatTimeOfDay, timeOfDay } from "report/format.js";
import { Row } from "report/rows.js";
import { allViolations } from "report/rules.js";
import { colors, font } from "report/theme.js";
import { timeTicks } from "report/ticks.js";
import { WHOLE, listen, view } from "report/view.js";

/** @import { Surface } from "report/surface.js" */

/** @param {Surface} surface */
function drawOverview(surface) {
  Object.assign(surface, { from: 0, to: WHOLE });
  surface.ink(colors.grid).fillRect(0, 8, surface.width, 8);
  if (view.to - view.from < WHOLE) {
    surface.ink(colors.accent, 0.4);
    surface.stretches([view.from], [view.to], 5, 14, 3);
  }
  surface.ink(colors.bad);
  surface.stretches(allViolations.starts, allViolations.ends, 8, 8, 2);
}

/** @param {Surface} surface */
function drawAxis(surface) {
  const { step, times } = timeTicks(surface.width);
  for (const time of times) {
    const x = Math.floor(surface.x(time));
    const midnight = timeOfDay(time, view.clock) === 0;
    surface.ink(midnight ? colors.soft : colors.line).fillRect(x, 6, 1, surface.height);
    const pen = surface.ink(midnight ? colors.ink : colors.soft);
    pen.font = font(midnight ? 600 : 400);
    const text = midnight ? formatDay(time, view.clock) : formatTimeOfDay(time, view.clock, step);
    if (x + pen.measureText(text).width < surface.width + 6) pen.fillText(text, x + 5, 14);
  }
}

const range = element("output", { id: "range" });
const showRange = () => (range.textContent = `${formatLength(view.to - view.from)} shown`);
const day = element("b");
const zone = () => (view.clock === "ordinal" || view.clock === "calendar" ? " UTC" : "");
const showDay = () => (day.textContent = formatDay(view.from, view.clock) + zone());

export const overview = new Row(range, "20px", { draw: drawOverview });
export const axis = new Row(day, "26px", { draw: drawAxis });

/** Moves the line across the rows, and its time on the axis, to the cursor. */
function showCursor() {
  const [line, chip] = [part("cursor"), part("cursor-time")];
  line.hidden = chip.hidden = view.cursor === null;
  part("chart").classList.toggle("pointing", view.cursor !== null);
  if (view.cursor === null) return;
  const { left, width } = axis.extent();
  const chart = part("chart").getBoundingClientRect();
  const x = left - chart.left + ((view.cursor - view.from) / (view.to - view.from)) * width;
  chip.textContent = formatTime(view.cursor, view.clock, (view.to - view.from) / width);
  line.style.translate = `${Math.floor(x)}px`;
  chip.style.translate = `min(${Math.floor(x)}px - 50%, ${chart.width - 4}px - 100%)`;
}

export function addRuler() {
  range.classList.add("soft");
  part("ruler").prepend(overview.node, axis.node);
  for (const refresh of [showRange, showDay, showCursor]) {
    listen(["range", "clock"], refresh);
    refresh();
  }
  listen(["cursor"], showCursor);
}
