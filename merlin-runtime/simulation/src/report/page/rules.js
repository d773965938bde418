// The constraints: a list of all of them in the side panel, and a row for each that is broken.

import { run } from "report/data.js";
import { appendSome, definitions, element, note, part, refill } from "report/dom.js";
import { counted, formatLength, formatTime } from "report/format.js";
import { readMarks } from "report/overlay.js";
import { backdrop, group, rowFor } from "report/rows.js";
import { spanLinks } from "report/selection.js";
import { colors } from "report/theme.js";
import { listen, update, view } from "report/view.js";
import {
  briefly,
  isSelected,
  rules,
  selectViolation,
  stepThroughViolations,
  targetOf,
  violationOf,
  violationsAt,
} from "report/violations.js";

/** @import { Rule, Violation } from "report/violations.js" */

/** With more broken rules than this, their rows and lists start folded. */
const FEW_BROKEN = 8;

/** @type {Set<string>} A rule keeps its row once an edit has mended it, so that the others stay where they are. */
const everBroken = new Set();

const broken = () => rules.filter((rule) => rule.count > 0);

/** @param {Rule} rule */
const isWanted = (rule) => !view.found || view.found.rules.has(rule.name) || view.violation?.rule === rule.name;

/**
 * What is gained, lost and worse since the saved plan. A diff has rows of its own for that.
 * @param {Rule} rule
 */
const changesOf = (rule) =>
  run.overlay ? [] : run.marks.filter((marks) => marks.rule === rule.name).map((marks) => readMarks(marks));

/** @param {Violation} violation */
function exactTimes({ from, to, worstAt, isCut }) {
  /** @type {[string, string][]} */
  const fields = [
    ["Start", formatTime(from, view.clock)],
    ["End", isCut ? "not reached" : formatTime(to, view.clock)],
    ["Duration", (isCut ? "at least " : "") + formatLength(to - from)],
  ];
  if (worstAt !== null) fields.push(["Worst at", formatTime(worstAt, view.clock)]);
  return definitions(fields);
}

/**
 * @param {Rule} rule
 * @param {number} index
 */
function violationEntry(rule, index) {
  const violation = violationOf(rule, index);
  const [{ words, activities, running }, { when, length }] = [violation, briefly(violation)];
  const tag = index === rule.worst && rule.count > 1 ? element("span", { className: "tag" }, "worst") : "";
  const button = element(
    "button",
    { id: `violation-${rule.name}-${index}` },
    tag,
    element("b", {}, when),
    ` ${length}`,
    words ? note(words) : "",
  );
  button.onclick = () => selectViolation(violation);
  const links = spanLinks([...activities, ...running], view.printing ? Infinity : 4);
  if (running.length > 0) links.prepend(element("span", { className: "soft" }, "Running"));
  const selected = isSelected(rule, index);
  const entry = element(
    "div",
    { className: "violation" },
    button,
    selected || view.printing ? exactTimes(violation) : "",
    links,
  );
  entry.ariaCurrent = selected ? "true" : null;
  return entry;
}

/**
 * The worst comes first, and the rest in order of time. One that is selected is never behind "more".
 * @param {HTMLElement} entry
 * @param {Rule} rule
 */
function listViolations(entry, rule) {
  const worst = rule.worst ?? 0;
  const order = Array.from({ length: rule.count }, (_, place) =>
    place === 0 ? worst : place <= worst ? place - 1 : place,
  );
  let batch = view.printing ? Infinity : broken().length > 2 ? 2 : 5;
  const selected = order.findIndex((index) => isSelected(rule, index));
  if (selected >= batch && selected < 50) batch = selected + 1;
  else if (selected >= batch) order.splice(batch++, 0, ...order.splice(selected, 1));
  appendSome(entry, rule.count, batch, (place) => violationEntry(rule, order[place]));
}

/** @param {Rule} rule */
function ruleEntry(rule) {
  let [tone, verdict] = run.fault === null ? ["good", "holds"] : ["unknown", "undecided"];
  if (run.excerpt) [tone, verdict] = ["unknown", "holds in view"];
  if (rule.waived > 0) [tone, verdict] = ["warn", `${rule.waived} waived`];
  const [trouble, noun] = rule.warning ? ["warn", "warning"] : ["bad", "violation"];
  if (rule.count > 0) [tone, verdict] = [trouble, counted(rule.count, noun)];
  if (rule.error !== null) [tone, verdict] = [trouble, "not checked"];
  const changes = changesOf(rule).map(({ name, tone, starts }) =>
    element("span", { className: `tag ${tone}` }, `${starts.length} ${name}`),
  );
  const summary = element(
    "summary",
    { id: `rule-${rule.name}` },
    element("span", {}, rule.name),
    ...changes,
    element("span", { className: "verdict" }, verdict),
  );
  const key = `rule/${rule.name}`;
  const open = view.printing
    ? tone !== "good"
    : (view.folds.get(key) ?? (tone === "bad" && broken().length <= FEW_BROKEN));
  const entry = element("details", { className: `rule ${tone}`, open }, summary);
  summary.onclick = (event) => {
    event.preventDefault();
    view.folds.set(key, !open);
    update("look");
  };
  if (!open) return entry;
  entry.append(...[rule.description, rule.error].flatMap((text) => (text ? [note(text)] : [])));
  listViolations(entry, rule);
  return entry;
}

/** @param {Rule} rule */
function ruleRow(rule) {
  const changes = changesOf(rule);
  return rowFor(`rule/${rule.name}`, rule.name, rule.description ?? rule.name).fill("19px", {
    draw(surface) {
      backdrop(surface);
      surface.gutterText(rule.count.toLocaleString("en"));
      for (const { name, starts, ends } of changes) {
        // What is lost lies where nothing else does, and what is new stands taller than the rest.
        surface.ink(name === "lost" ? colors.good : colors.bad, name === "lost" ? 0.6 : 1);
        if (name === "lost") surface.stretches(starts, ends, 7, 4, 3);
        else surface.stretches(starts, ends, 1, 16, 3);
      }
      surface.ink(rule.warning ? colors.warn : colors.bad);
      surface.stretches(rule.starts, rule.ends, 4, 10, 3);
    },
    find(time, _, slack) {
      const [violation] = violationsAt([rule], time, slack);
      return violation ? targetOf(violation) : (changes.map((marks) => marks.find(time, slack)).find(Boolean) ?? null);
    },
    step: (direction) => stepThroughViolations([rule], direction),
  });
}

export function ruleGroups() {
  for (const rule of rules) if (rule.count > 0 || changesOf(rule).length > 0) everBroken.add(rule.name);
  const shown = rules.filter((rule) => everBroken.has(rule.name) && isWanted(rule));
  if (shown.length === 0) return [];
  const legend = shown.some((rule) => changesOf(rule).length > 0)
    ? " · tall marks are gained, and green ones lost"
    : "";
  const [remark, open] = [counted(broken().length, "constraint") + legend, everBroken.size <= FEW_BROKEN];
  return [
    group({ key: "violations", title: "Violations", remark, color: "var(--bad)", open }, () => shown.map(ruleRow)),
  ];
}

function showRules() {
  const worstFirst = Map.groupBy(rules, (rule) => rule.count > 0 || rule.error !== null || changesOf(rule).length > 0);
  const entries = [true, false].flatMap((bad) => worstFirst.get(bad) ?? []).map(ruleEntry);
  refill(part("rules"), [element("h2", {}, "Constraints"), ...entries]);
  part("rules").hidden = rules.length === 0;
}

/** Opens the list at the selected violation. */
export function revealEntry() {
  if (!view.violation) return;
  view.folds.set(`rule/${view.violation.rule}`, true);
  showRules();
  part("rules").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

export function addRules() {
  listen(["run", "clock", "look"], showRules);
  listen(["violation"], revealEntry);
  listen(["selection"], () => {
    if (!view.violation && part("rules").querySelector("[aria-current]")) showRules();
  });
}
