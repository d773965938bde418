// What a comparison adds: a row for each sort of change, and the first run behind the second.

import { lazy, remembered, run } from "report/data.js";
import { formatLength, formatTime } from "report/format.js";
import { backdrop, group, rowFor } from "report/rows.js";
import { colors } from "report/theme.js";
import { update, view } from "report/view.js";

/** @import { Blocks, Earlier, Marks, Overlay } from "report/data.js" */
/** @import { Target } from "report/rows.js" */
/** @import { Surface } from "report/surface.js" */

/**
 * The first run of a diff. It has plots only of the resources that differ.
 * @param {Overlay} overlay
 * @param {Blocks} blocks
 * @returns {Earlier}
 */
export function earlierOfDiff({ plots, spans, reached }, blocks) {
  const byName = new Map(plots.map((plot) => [plot.name, { plot, blocks, reached }]));
  const byType = spans.map((stretches) => lazy(() => blocks.stretches(stretches)));
  return { plot: (name) => byName.get(name), spans: (type) => byType[type]() };
}

/**
 * Underlines the times at which the earlier run had top-level activities of a type.
 * @param {Surface} surface
 * @param {number} type
 */
export function drawEarlierSpans(surface, type) {
  if (!run.earlier) return;
  const [starts, ends] = run.earlier.spans(type);
  surface.ink(colors.soft);
  surface.stretches(starts, ends, surface.height - 3, 2, 3);
}

export const readMarks = remembered((/** @type {Marks} */ marks) => {
  const { blocks } = run;
  const [[starts, ends], texts] = [blocks.stretches(marks), lazy(() => blocks.lines(marks.tips))];
  const title = marks.rule === null ? marks.name : `${marks.name}: ${marks.rule}`;
  /** @type {(time: number, slack: number) => Target | null} */
  const find = (time, slack) => {
    const index = starts.findIndex((from, at) => from <= time + slack && ends[at] >= time - slack);
    if (index < 0) return null;
    const [from, to, words] = [starts[index], ends[index], JSON.parse(texts()[index])];
    const tip = [title, words || [], `${formatTime(from, view.clock)} · ${formatLength(to - from)}`].flat().join("\n");
    return { tip, from, to, choose: () => update("selection", { marked: [from, to] }) };
  };
  return { ...marks, title, starts, ends, find };
});

/** @param {Marks} marks */
function marksRow(marks) {
  const { title, tone, starts, ends, find } = readMarks(marks);
  return rowFor(`marks/${title}`, title, title).fill("19px", {
    draw(surface) {
      backdrop(surface);
      surface.gutterText(starts.length.toLocaleString("en"));
      surface.ink(colors[tone]);
      surface.stretches(starts, ends, 4, 10, 3);
    },
    find: (time, _, slack) => find(time, slack),
  });
}

/** Outside a diff, a constraint's changes are drawn in its own row. */
export function changeGroups() {
  const marks = run.marks.filter(({ rule }) => run.overlay || rule === null);
  if (!run.overlay && marks.length === 0) return [];
  const remark = run.overlay ? "the first plan is grey, and the second in colour" : "";
  return [group({ key: "changes", title: "Changes", remark, color: "var(--accent)" }, () => marks.map(marksRow))];
}
