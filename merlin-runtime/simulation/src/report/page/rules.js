// The constraints: a list of all of them in the side panel, and a row for each that is broken.

import { integers, lazy, lines, run } from "report/data.js";
import { appendSome, element, note, part } from "report/dom.js";
import { counted, formatLength, formatTime } from "report/format.js";
import { Row, backdrop, group } from "report/rows.js";
import { spanLinks } from "report/selection.js";
import { colors } from "report/theme.js";
import { frame, listen, update, view } from "report/view.js";

/** With more broken rules than this, their rows and lists start folded. */
const FEW_BROKEN = 8;

const rules = run.rules.map((rule) => ({
  ...rule,
  starts: integers(rule.start),
  ends: integers(rule.end),
  notes: lazy(() => lines(rule.notes)),
}));

/** @typedef {(typeof rules)[number]} Rule */

const broken = rules.filter((rule) => rule.count > 0);

/** @param {Float64Array[]} lists */
function sortedTogether(lists) {
  const all = new Float64Array(lists.reduce((sum, list) => sum + list.length, 0));
  lists.reduce((offset, list) => (all.set(list, offset), offset + list.length), 0);
  return all.sort();
}

/** Starts and ends are sorted apart, which pairs them differently but covers the same time. */
export const allViolations = {
  starts: sortedTogether(broken.map((rule) => rule.starts)),
  ends: sortedTogether(broken.map((rule) => rule.ends)),
};

/**
 * @param {Rule} rule
 * @param {number} index
 */
function violationOf(rule, index) {
  /** @type {[worst: string | null, activities: number[], running: number[]]} */
  const [worst, activities, running] = JSON.parse(rule.notes()[index]);
  const [from, to] = [rule.starts[index], rule.ends[index]];
  const when = formatTime(from, view.clock, to - from >= 1e6 ? 1e6 : undefined);
  return { worst, activities, running, from, to, when, length: `for ${formatLength(to - from)}` };
}

/**
 * @param {Rule} rule
 * @param {number} index
 */
function violationEntry(rule, index) {
  const { worst, activities, running, from, to, when, length } = violationOf(rule, index);
  const button = element("button", {}, element("b", {}, when), ` ${length}`, ...(worst ? [note(worst)] : []));
  button.onclick = () => {
    update("selection", { marked: [from, to] });
    frame(from, to);
  };
  const links = spanLinks([...activities, ...running], 4);
  if (running.length > 0) links.prepend(element("span", { className: "soft" }, "Running"));
  return element("div", { className: "violation" }, button, links);
}

/** @param {Rule} rule */
function ruleEntry(rule) {
  let [tone, verdict] = run.fault === null ? ["good", "holds"] : ["unknown", "undecided"];
  if (rule.waived > 0) [tone, verdict] = ["warn", `${rule.waived} waived`];
  const [trouble, noun] = rule.warning ? ["warn", "warning"] : ["bad", "violation"];
  if (rule.count > 0) [tone, verdict] = [trouble, counted(rule.count, noun)];
  if (rule.error !== null) [tone, verdict] = [trouble, "not checked"];
  const summary = element("summary", {}, element("span", {}, rule.name), element("span", {}, verdict));
  const entry = element("details", { className: `rule ${tone}` }, summary);
  const fill = () => {
    entry.replaceChildren(summary, ...[rule.description, rule.error].flatMap((text) => (text ? [note(text)] : [])));
    if (entry.open) appendSome(entry, rule.count, broken.length > 2 ? 2 : 5, (index) => violationEntry(rule, index));
  };
  entry.open = tone === "bad" && broken.length <= FEW_BROKEN;
  entry.ontoggle = fill;
  listen(["clock"], fill);
  return entry;
}

/** @param {Rule} rule */
function ruleRow(rule) {
  const row = new Row(element("span", { title: rule.description ?? rule.name }, rule.name), "19px", {
    draw(surface) {
      backdrop(surface);
      surface.gutterText(rule.count.toLocaleString("en"));
      surface.ink(colors.bad);
      surface.stretches(rule.starts, rule.ends, 4, 10, 3);
    },
    find(time, _, slack) {
      const index = rule.starts.findIndex((start, at) => start <= time + slack && rule.ends[at] >= time - slack);
      if (index < 0) return null;
      const { worst, from, to, when, length } = violationOf(rule, index);
      const tip = [rule.name, `${when} ${length}`, worst ?? []].flat().join("\n");
      return { tip, from, to, choose: () => update("selection", { marked: [from, to] }) };
    },
  });
  return row.node;
}

export function addRules() {
  if (rules.length === 0) return;
  const worstFirst = Map.groupBy(rules, (rule) => rule.count > 0 || rule.error !== null);
  const entries = [true, false].flatMap((bad) => worstFirst.get(bad) ?? []).map(ruleEntry);
  part("rules").append(element("h2", {}, "Constraints"), ...entries);
  part("rules").hidden = false;
  if (broken.length === 0) return;
  const { body, unfold } = group("Violations", counted(broken.length, "constraint"), "var(--bad)");
  body.append(...broken.map(ruleRow));
  unfold(broken.length <= FEW_BROKEN);
}
