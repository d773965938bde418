// The resource rows, grouped by the first part of their names.

import { bands, line } from "report/curves.js";
import { integers, lazy, run } from "report/data.js";
import { element, part } from "report/dom.js";
import { counted } from "report/format.js";
import { modes } from "report/modes.js";
import { Row, backdrop, group } from "report/rows.js";
import { colors, hueFor, hueVariable } from "report/theme.js";

/** @typedef {(typeof run.plots)[number]} Plot */

const [SHORTEST, TALLEST] = [54, 190];

/** @type {{ node: HTMLElement, rows: { name: string, node: HTMLElement, tall: boolean }[] }[]} */
const groups = [];

/**
 * A name's first part, if it has several, and the rest.
 * @param {string} name
 */
function split(name) {
  const [, prefix = "", rest = name] = /^\/?([^/.]+)[/.](.+)$/s.exec(name) ?? [];
  return { prefix, rest };
}

/**
 * @param {Plot} plot
 * @param {number} hueIndex
 */
function plotRow(plot, hueIndex) {
  const { draw, value } =
    plot.kind === "line" ? line(plot, hueIndex) : plot.kind === "modes" ? modes(plot, hueIndex) : bands(plot, hueIndex);
  const violations = lazy(() => [plot.violations.start, plot.violations.end].map(integers));
  const constant = plot.kind === "line" && plot.rates === null && plot.values[1] <= 8;
  const tall = plot.kind !== "modes" && !constant;
  const title = [plot.name, plot.description ?? []].flat().join("\n");
  const row = new Row(element("span", { title }, split(plot.name).rest), tall ? "var(--plot)" : "25px", {
    value,
    draw(surface) {
      backdrop(surface);
      draw(surface);
      surface.ink(colors.bad, 0.16);
      surface.stretches(violations()[0], violations()[1]);
    },
  });
  row.label.classList.toggle("inline", !tall);
  return { name: plot.name, node: row.node, tall };
}

/** Shares out spare height, so that a few plots fill the window. */
function fitHeights() {
  const shown = groups.flatMap(({ rows }) => rows).filter(({ node, tall }) => tall && node.offsetParent !== null);
  if (shown.length === 0) return;
  const spare = part("scroller").clientHeight - part("ruler").offsetHeight - part("rows").offsetHeight;
  const height = Math.floor(shown[0].node.offsetHeight + spare / shown.length);
  part("rows").style.setProperty("--plot", `${Math.min(Math.max(height, SHORTEST), TALLEST)}px`);
}

export function addPlots() {
  for (const [prefix, plots] of Map.groupBy(run.plots, (plot) => split(plot.name).prefix)) {
    const hueIndex = hueFor(prefix || "resources");
    const { node, body } = group(prefix || "Resources", counted(plots.length, "resource"), hueVariable(hueIndex));
    const rows = plots.map((plot) => plotRow(plot, hueIndex));
    for (const row of rows) body.append(row.node);
    groups.push({ node, rows });
  }
  fitHeights();
  addEventListener("resize", fitHeights);
}

/**
 * Leaves only the resources whose names pass a test. Returns how many do.
 * @param {(name: string) => boolean} test
 */
export function filterPlots(test) {
  let count = 0;
  for (const { node, rows } of groups) {
    for (const row of rows) row.node.hidden = !test(row.name);
    const shown = rows.filter((row) => !row.node.hidden).length;
    node.hidden = shown === 0;
    count += shown;
  }
  fitHeights();
  return count;
}
