// The resource rows, grouped by the first part of their names.

import { bands, line } from "report/curves.js";
import { integers, lazy, run } from "report/data.js";
import { element, part } from "report/dom.js";
import { counted } from "report/format.js";
import { modes } from "report/modes.js";
import { earlierPlots } from "report/overlay.js";
import { Row, backdrop, group } from "report/rows.js";
import { colors, hueFor, hueVariable } from "report/theme.js";
import { update } from "report/view.js";

/** @typedef {(typeof run.plots)[number]} Plot */

const [SHORTEST, TALLEST] = [54, 280];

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

/** @param {Plot} plot */
const differs = (plot) => earlierPlots.has(plot.name);

/** @param {Plot} plot */
const isConstant = (plot) => plot.kind === "line" && plot.rates === null && plot.values[1] <= 8 && !differs(plot);

/** @param {Plot} plot */
const isViolated = (plot) => plot.violations.start[1] > 0;

/** @param {Plot} plot */
const hueOf = (plot) => hueFor(split(plot.name).prefix || "resources");

/**
 * @param {Plot} plot
 * @param {number} hueIndex
 */
function contentOf(plot, hueIndex) {
  if (plot.kind === "bands") return bands(plot, hueIndex);
  const earlier = earlierPlots.get(plot.name);
  if (plot.kind === "modes") return modes(plot, hueIndex, plot === earlier ? run.overlay?.reached : run.reached);
  return line(plot, hueIndex, earlier?.kind === "line" ? earlier : undefined);
}

/**
 * A plot's row. Bands of colour cannot lie over each other, so the first run of a diff gets a row above.
 * @param {Plot} plot
 * @param {string} name
 */
function plotRows(plot, name) {
  const earlier = earlierPlots.get(plot.name);
  return [...(earlier?.kind === "modes" ? [plotRow(earlier, `${name}, before`)] : []), plotRow(plot, name)];
}

/**
 * @param {Plot} plot
 * @param {string} name
 */
function plotRow(plot, name) {
  const hueIndex = hueOf(plot);
  const content = contentOf(plot, hueIndex);
  const legend = "legend" in content && /** @type {HTMLElement | null} */ (content.legend);
  const violations = lazy(() => [plot.violations.start, plot.violations.end].map(integers));
  const tall = plot.kind !== "modes" && (!isConstant(plot) || isViolated(plot));
  const title = [plot.name, plot.description ?? []].flat().join("\n");
  const plotHeight = isViolated(plot) && !isConstant(plot) ? "max(var(--plot), 88px)" : "var(--plot)";
  const row = new Row(element("span", { title }, name), tall ? plotHeight : legend ? "36px" : "25px", {
    value: content.value,
    draw(surface) {
      backdrop(surface);
      content.draw(surface);
      surface.ink(colors.bad, 0.16);
      surface.stretches(violations()[0], violations()[1]);
    },
  });
  const pin = element("button", { className: "pin", title: "Pin to the top, or unpin", ariaLabel: `Pin ${plot.name}` });
  pin.onclick = () => togglePin(plot.name);
  row.label.append(legend || "", pin);
  row.label.classList.toggle("inline", !tall && !legend);
  row.node.style.setProperty("--hue", hueVariable(hueIndex));
  return { name: plot.name, node: row.node, tall };
}

/** @type {Map<string, HTMLElement>} The rows that stay in sight while the rest scroll. */
export const pinned = new Map();

/** @param {string} name */
export function togglePin(name) {
  const plot = run.plots.find((each) => each.name === name);
  pinned.get(name)?.remove();
  if (plot && !pinned.delete(name)) pinned.set(name, part("pinned").appendChild(plotRow(plot, name).node));
  fitHeights();
  update("look");
}

/** Shares out spare height, so that a few plots fill the window. */
function fitHeights() {
  const shown = groups.flatMap(({ rows }) => rows).filter(({ node, tall }) => tall && node.offsetParent !== null);
  if (shown.length === 0) return;
  const spare = part("scroller").clientHeight - part("rows").offsetTop - part("rows").offsetHeight;
  const height = Math.floor(shown.reduce((sum, { node }) => sum + node.offsetHeight, spare) / shown.length);
  part("rows").style.setProperty("--plot", `${Math.min(Math.max(height, SHORTEST), TALLEST)}px`);
}

export function addPlots() {
  // What breaks a rule comes first, then what a diff changes, and what never changes last.
  const rank = (/** @type {Plot} */ plot) => (isViolated(plot) ? 0 : differs(plot) ? 1 : isConstant(plot) ? 3 : 2);
  const prefixes = Map.groupBy(run.plots, (plot) => split(plot.name).prefix);
  const ordered = [...prefixes].sort((a, b) => b[1].filter(isViolated).length - a[1].filter(isViolated).length);
  for (const [prefix, plots] of ordered) {
    const title = prefix || (prefixes.size > 1 ? "General" : "Resources");
    const { node, body } = group(title, counted(plots.length, "resource"), hueVariable(hueOf(plots[0])));
    const rows = plots.sort((a, b) => rank(a) - rank(b)).flatMap((plot) => plotRows(plot, split(plot.name).rest));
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
