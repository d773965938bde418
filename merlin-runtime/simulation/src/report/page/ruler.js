// The time axis, and the strip above it that places the visible range in the whole plan.

import { run } from "report/data.js";
import { element, part } from "report/dom.js";
import { MINUTE, SECOND, formatDay, formatRoughly, formatTime, formatTimeOfDay, timeOfDay } from "report/format.js";
import { Row } from "report/rows.js";
import { GUTTER } from "report/surface.js";
import { colors, font } from "report/theme.js";
import { timeTicks } from "report/ticks.js";
import { listen, view, whole } from "report/view.js";
import { allStretches, rules, targetOf, violationsAt } from "report/violations.js";

/** @import { Surface } from "report/surface.js" */

/** @param {Surface} surface */
function drawOverview(surface) {
  Object.assign(surface, { from: 0, to: whole() });
  surface.ink(colors.grid).fillRect(0, 8, surface.width, 8);
  if (view.to - view.from < whole()) {
    surface.ink(colors.accent, 0.4);
    surface.stretches([view.from], [view.to], 5, 14, 3);
  }
  surface.ink(colors.bad);
  const { starts, ends } = allStretches(rules);
  surface.stretches(starts, ends, 8, 8, 2);
  if (!run.excerpt) return;
  // The rest is not known yet.
  const pen = surface.ink(colors.faint);
  const [left, right] = run.excerpt.map((time) => surface.x(time));
  for (let x = 0; x < surface.width; x += 6) if (x + 3 < left || x > right) pen.fillRect(x, 8, 3, 8);
}

/** The labels on paper, since Chromium repeats text on each sheet but not a canvas. */
const printed = element("div", { id: "printed-ticks" });

/** @param {Surface} surface */
function drawAxis(surface) {
  printed.replaceChildren();
  const { step, times, label } = timeTicks(surface.width);
  for (const time of times) {
    const x = Math.floor(surface.x(time));
    const midnight = timeOfDay(time, view.clock) === 0;
    surface.ink(midnight ? colors.soft : colors.line).fillRect(x, 6, 1, surface.height);
    const pen = surface.ink(midnight ? colors.ink : colors.soft);
    pen.font = font(midnight ? 600 : 400);
    const text = midnight ? (label ?? formatDay)(time, view.clock) : formatTimeOfDay(time, view.clock, step);
    if (x + pen.measureText(text).width >= surface.width + 6) continue;
    if (!view.printing) pen.fillText(text, x + 5, 14);
    else printed.appendChild(element("span", {}, text)).style.left = `${GUTTER + x}px`;
  }
}

const range = element("span", { id: "range" });
const showRange = () => (range.textContent = `${formatRoughly(view.to - view.from)} shown`);
const day = element("b");
const zone = () => (view.clock === "ordinal" || view.clock === "calendar" ? " UTC" : "");
const showDay = () => (day.textContent = formatDay(view.from, view.clock) + zone());

export const overview = new Row(range).fill("20px", {
  draw: drawOverview,
  find(time, _, slack) {
    // The strip spans the whole plan, and the pointer's time is that of the axis below it.
    const scale = whole() / (view.to - view.from);
    const [violation] = violationsAt(rules, (time - view.from) * scale, slack * scale);
    return violation ? targetOf(violation) : null;
  },
});
export const axis = new Row(day).fill("26px", { draw: drawAxis });

/** The unit to which the cursor is rounded, so that the time that it shows is the time of its values. */
export function cursorStep() {
  const pixel = (view.to - view.from) / axis.extent().width;
  return [MINUTE, SECOND, 1000].find((unit) => unit <= pixel) ?? 1;
}

/** Moves the line across the rows, and its time on the axis, to the cursor. */
function showCursor() {
  const [line, chip] = [part("cursor"), part("cursor-time")];
  line.hidden = chip.hidden = view.cursor === null;
  part("chart").classList.toggle("pointing", view.cursor !== null);
  if (view.cursor === null) return;
  const { left, width } = axis.extent();
  const chart = part("chart").getBoundingClientRect();
  const x = left - chart.left + ((view.cursor - view.from) / (view.to - view.from)) * width;
  const isRound = cursorStep() === MINUTE && timeOfDay(view.cursor, view.clock, MINUTE) % MINUTE === 0;
  chip.textContent = formatTime(view.cursor, view.clock, isRound ? MINUTE : undefined);
  line.style.translate = `${Math.floor(x)}px`;
  chip.style.translate = `min(${Math.floor(x)}px - 50%, ${chart.width - 4}px - 100%)`;
}

export function addRuler() {
  axis.node.append(printed);
  range.classList.add("soft");
  part("ruler").prepend(overview.node, axis.node);
  for (const refresh of [showRange, showDay, showCursor]) listen(["run", "range", "clock"], refresh);
  listen(["cursor"], showCursor);
}
