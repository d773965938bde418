// The resource rows, grouped by the first part of their names.

import { bands, line } from "report/curves.js";
import { lazy, run } from "report/data.js";
import { arrange, button } from "report/dom.js";
import { counted } from "report/format.js";
import { modes } from "report/modes.js";
import { backdrop, group, rowFor, unfold } from "report/rows.js";
import { colors, hueFor, hueVariable } from "report/theme.js";
import { update, view } from "report/view.js";
import { rules, targetOf, violationsAt } from "report/violations.js";

/** @import { Blocks, Plot } from "report/data.js" */

/**
 * A name's first part, if it has several, and the rest.
 * @param {string} name
 */
function split(name) {
  const [, prefix = "", rest = name] = /^\/?([^/.]+)[/.](.+)$/s.exec(name) ?? [];
  return { prefix, rest };
}

/** @param {Plot} plot */
const differs = (plot) => run.overlay !== null && run.earlier?.plot(plot.name) !== undefined;

/** @param {Plot} plot */
const isConstant = (plot) => plot.kind === "line" && plot.rates === null && plot.values[1] <= 8 && !differs(plot);

/** @param {Plot} plot */
const isViolated = (plot) => plot.violations.start[1] > 0;

/** @param {Plot} plot */
const hueOf = (plot) => hueFor(split(plot.name).prefix || "resources");

/** @type {Map<string, number>} */
const ranks = new Map();
/** @type {Set<string>} A plot that has needed its height keeps it in later runs. */
const tallOnes = new Set();

/**
 * What breaks a rule comes first, then what a diff changes, and what never changes last. The first
 * run decides, so that edits do not shuffle the rows.
 * @param {Plot} plot
 */
function rank(plot) {
  const own = ranks.get(plot.name) ?? (isViolated(plot) ? 0 : differs(plot) ? 1 : isConstant(plot) ? 3 : 2);
  ranks.set(plot.name, own);
  return own;
}

/**
 * @param {string} key
 * @param {Plot} plot
 * @param {string} name
 * @param {{ blocks: Blocks, reached: number }} source
 */
function plotRow(key, plot, name, source = run) {
  const hueIndex = hueOf(plot);
  const content =
    plot.kind === "modes"
      ? modes(plot, hueIndex, source)
      : plot.kind === "bands"
        ? bands(plot, hueIndex)
        : line(plot, hueIndex);
  const legend = "legend" in content ? /** @type {HTMLElement | null} */ (content.legend) : null;
  const violations = lazy(() => source.blocks.stretches(plot.violations));
  if (plot.kind !== "modes" && (!isConstant(plot) || isViolated(plot))) tallOnes.add(plot.name);
  const tall = tallOnes.has(plot.name);
  const plotHeight = rank(plot) === 0 && !isConstant(plot) ? "max(var(--plot), 88px)" : "var(--plot)";
  const row = rowFor(key, name, [plot.name, plot.description ?? []].flat().join("\n"));
  row.fill(tall ? plotHeight : legend ? "36px" : "25px", {
    ...content,
    resource: plot.name,
    draw(surface) {
      backdrop(surface);
      content.draw(surface);
      surface.ink(colors.bad, 0.16);
      surface.stretches(violations()[0], violations()[1]);
    },
    find(time, _, slack) {
      const own = isViolated(plot) && violationsAt(rules, time, slack).find((each) => each.quantity === plot.name);
      return own ? targetOf(own) : null;
    },
  });
  const pin =
    row.label.querySelector("button") ??
    button("", () => togglePin(plot.name), {
      className: "pin",
      tabIndex: -1,
      title: "Pin to the top, or unpin",
      ariaLabel: `Pin ${plot.name}`,
    });
  pin.ariaPressed = String(view.pins.has(plot.name));
  arrange(row.label, [row.name, row.value, ...(legend ? [legend] : []), pin]);
  row.label.classList.toggle("inline", !tall && !legend);
  row.node.classList.toggle("tall", tall);
  row.node.style.setProperty("--hue", hueVariable(hueIndex));
  return row;
}

/**
 * Bands of colour cannot lie over each other, so the first run of a diff gets a row above.
 * @param {Plot} plot
 */
function plotRows(plot) {
  const [earlier, { rest }] = [run.overlay && run.earlier?.plot(plot.name), split(plot.name)];
  const before =
    earlier?.plot.kind === "modes" && plotRow(`before/${plot.name}`, earlier.plot, `${rest}, before`, earlier);
  return [...(before ? [before] : []), plotRow(`plot/${plot.name}`, plot, rest)];
}

/** @param {string} name */
function togglePin(name) {
  if (!view.pins.delete(name)) view.pins.add(name);
  update("rows", { borrowed: null });
}

export function pinnedRows() {
  return [...new Set([...view.pins, view.borrowed])].flatMap((name) => {
    const plot = run.plots.find((each) => each.name === name);
    return plot ? [plotRow(`pinned/${name}`, plot, plot.name)] : [];
  });
}

export function plotGroups() {
  const isWanted = (/** @type {Plot} */ { name }) =>
    !view.found || view.found.plots.has(name) || view.violation?.quantity === name;
  const violated = (/** @type {Plot[]} */ plots) => plots.filter((plot) => rank(plot) === 0).length;
  const prefixes = Map.groupBy(run.plots, (plot) => split(plot.name).prefix);
  return [...prefixes]
    .sort((a, b) => violated(b[1]) - violated(a[1]))
    .flatMap(([prefix, plots]) => {
      const wanted = plots.filter(isWanted).sort((a, b) => rank(a) - rank(b));
      const heading = {
        key: `resources/${prefix}`,
        title: prefix || (prefixes.size > 1 ? "General" : "Resources"),
        remark: counted(plots.length, "resource"),
        color: hueVariable(hueOf(plots[0])),
      };
      return wanted.length > 0 ? [group(heading, () => wanted.flatMap(plotRows))] : [];
    });
}

/**
 * Unfolds the group of a resource, and gives the key of its row.
 * @param {string} name
 */
export function unfoldPlot(name) {
  unfold(`resources/${split(name).prefix}`);
  return `plot/${name}`;
}
