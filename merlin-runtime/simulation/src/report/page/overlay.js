// What the page of a diff adds: a row for each sort of change, and the first run behind the second.

import { integers, lazy, lines, run } from "report/data.js";
import { element } from "report/dom.js";
import { formatLength, formatTime } from "report/format.js";
import { Row, backdrop, group } from "report/rows.js";
import { colors } from "report/theme.js";
import { update, view } from "report/view.js";

/** @import { Marks } from "report/data.js" */
/** @import { Surface } from "report/surface.js" */

/** The first run's plots by name. It has only those of the resources that differ. */
export const earlierPlots = new Map(run.overlay?.plots.map((plot) => [plot.name, plot]));

const earlierSpans = run.overlay?.spans.map(({ start, end }) => lazy(() => [start, end].map(integers)));

/**
 * Underlines the times at which the first run had top-level activities of a type.
 * @param {Surface} surface
 * @param {number} type
 */
export function drawEarlierSpans(surface, type) {
  if (!earlierSpans) return;
  const [starts, ends] = earlierSpans[type]();
  surface.ink(colors.soft);
  surface.stretches(starts, ends, surface.height - 3, 2, 3);
}

/** @param {Marks} marks */
function marksRow({ name, tone, start, end, tips }) {
  const [starts, ends, texts] = [integers(start), integers(end), lazy(() => lines(tips))];
  const row = new Row(element("span", { title: name }, name), "19px", {
    draw(surface) {
      backdrop(surface);
      surface.gutterText(starts.length.toLocaleString("en"));
      surface.ink(colors[tone]);
      surface.stretches(starts, ends, 4, 10, 3);
    },
    find(time, _, slack) {
      const index = starts.findIndex((from, at) => from <= time + slack && ends[at] >= time - slack);
      if (index < 0) return null;
      const [from, to] = [starts[index], ends[index]];
      const tip = `${JSON.parse(texts()[index]) || name}\n${formatTime(from, view.clock)} · ${formatLength(to - from)}`;
      return { tip, from, to, choose: () => update("selection", { marked: [from, to] }) };
    },
  });
  return row.node;
}

export function addOverlay() {
  if (!run.overlay) return;
  const { body } = group("Changes", "the first plan is grey, and the second in colour", "var(--accent)");
  body.append(...run.marks.map(marksRow));
}
