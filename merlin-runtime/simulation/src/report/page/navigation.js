// Brings what the reader has chosen into sight, and names it so that another run or a link can find it again.

import { run } from "report/data.js";
import { unfoldPlot } from "report/plots.js";
import { distanceTo, rowsByKey, scrollTo } from "report/rows.js";
import { directiveOf, spanOf, spans, typeOf } from "report/spans.js";
import { unfoldSpan } from "report/timeline.js";
import { bringIntoView, listen, place, update, view } from "report/view.js";
import { rules, violationOf } from "report/violations.js";

/** @typedef {{ directive?: string, activity?: string, violation?: string }} Names */

/** @param {number} span */
export function revealSpan(span) {
  const key = unfoldSpan(span);
  update("rows");
  scrollTo(rowsByKey.get(key)?.node);
}

/**
 * Selects a span and brings it into sight.
 * @param {number} span
 */
export function goTo(span) {
  // A violation that is selected has chosen the range already.
  const isInView = spans.end[span] >= view.from && spans.start[span] <= view.to;
  if (!view.violation || !isInView) bringIntoView(spans.start[span], spans.end[span]);
  update("selection", { span });
  revealSpan(span);
}

/** Shows the selected violation's plot and activities. If they lie too far apart, the plot is pinned meanwhile. */
export function revealViolation() {
  if (!view.violation) return;
  const { quantity, activities, running } = view.violation;
  const plot = run.plots.find((each) => each.name === quantity);
  const [plotKey, spanKeys] = [plot && unfoldPlot(plot.name), [...activities, ...running].map(unfoldSpan)];
  update("rows", { borrowed: null });
  const plotRow = plot && !view.pins.has(plot.name) ? rowsByKey.get(plotKey ?? "")?.node : undefined;
  const showActivities = () => spanKeys.toReversed().forEach((key) => scrollTo(rowsByKey.get(key)?.node));
  scrollTo(plotRow);
  showActivities();
  if (!plotRow || distanceTo(plotRow) === 0) return;
  update("rows", { borrowed: quantity });
  showActivities();
}

/**
 * The spans of a type that start at one time.
 * @param {string} type
 * @param {number} start
 */
function alike(type, start) {
  const found = [];
  for (let span = spans.start.indexOf(start); span >= 0; span = spans.start.indexOf(start, span + 1)) {
    if (typeOf(span).name === type) found.push(span);
  }
  return found;
}

/** @returns {Names} */
export function nameSelection() {
  const { span, violation } = view;
  /** @type {Names} */
  const names = {};
  if (violation) names.violation = `${violation.rule}@${violation.from}~${violation.index}`;
  if (span === null) return names;
  const [directive, type, start] = [directiveOf(span), typeOf(span).name, spans.start[span]];
  if (directive !== null) return { ...names, directive };
  return { ...names, activity: `${type}@${start}~${alike(type, start).indexOf(span)}` };
}

/** @param {string | undefined} text */
function splitName(text = "") {
  const [, name, time, place] = /^(.*)@(-?\d+)~(\d+)$/s.exec(text) ?? [];
  return { name, time: Number(time), place: Number(place) };
}

/**
 * The fields of the view that select what these names mean in the present run.
 * @param {Names} names
 * @returns {Partial<typeof view>}
 */
export function findSelection(names) {
  const activity = splitName(names.activity);
  const span = names.directive
    ? spanOf(names.directive)
    : (alike(activity.name, activity.time)[activity.place] ?? null);
  const { name, time, place } = splitName(names.violation);
  const rule = rules.find((each) => each.name === name);
  const index =
    rule?.starts[place] === time
      ? place
      : (rule?.starts.findIndex((from, at) => from <= time && time <= rule.ends[at]) ?? -1);
  const violation = rule && index >= 0 ? violationOf(rule, index) : null;
  return { span, violation, marked: violation && [violation.from, violation.to] };
}

export function addNavigation() {
  listen(["violation"], () => {
    if (!view.violation) return;
    const { from, to, worstAt } = view.violation;
    bringIntoView(from, to);
    place(worstAt ?? from);
    revealViolation();
  });
  listen(["selection"], () => {
    if (view.borrowed !== null && !view.violation) update("rows", { borrowed: null });
  });
}
