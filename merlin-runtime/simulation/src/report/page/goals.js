// What each goal has placed and what it could not, with the times that were tried and what blocked each.

import { remembered, run } from "report/data.js";
import { appendSome, button, element, note, part, refill } from "report/dom.js";
import { between, counted, formatTime } from "report/format.js";
import { originOf, redated } from "report/parse.js";
import { backdrop, group, rowFor } from "report/rows.js";
import { spanLinks } from "report/selection.js";
import { spanOf, spans } from "report/spans.js";
import { nextPlace } from "report/stepping.js";
import { colors } from "report/theme.js";
import { bringIntoView, listen, update, view } from "report/view.js";

/**
 * @typedef {{ from: string, to: string, count: number, kind: string, name: string, message: string }} Attempt
 * @typedef {{ need: string, start: string, end: string, tried: Attempt[] }} Need
 * @typedef {{ name: string, description: string | null, satisfied: boolean, needs: number, met: number,
 *   placed: number[], unmet: Need[] }} Goal
 * @typedef {{ canceled: boolean, added: number[], removed: number[], notes: string[], goals: Goal[] }} Account
 */

/** @type {Need | null} */
let selected = null;

/** @param {string} date */
const timeOf = (date) => between(run.origin, originOf(date));

/** @type {(need: Need) => [number, number]} */
const extentOf = remembered((need) => [timeOf(need.start), timeOf(need.end)]);

const inOrder = remembered((/** @type {Goal} */ goal) =>
  goal.unmet.toSorted((a, b) => extentOf(a)[0] - extentOf(b)[0]),
);

/** @param {Goal} goal */
const placedBy = (goal) =>
  goal.placed.flatMap((id) => spanOf(JSON.stringify(id)) ?? []).sort((a, b) => spans.start[a] - spans.start[b]);

/**
 * @param {Goal} goal
 * @param {Need} need
 */
function select(goal, need) {
  selected = need;
  view.folds.set(`goal/${goal.name}`, true);
  bringIntoView(...extentOf(need));
  update("selection", { marked: extentOf(need), violation: null, span: null });
  showGoals();
  part("goals").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

/** @param {Attempt} attempt */
function attemptEntry({ from, to, count, kind, name, message }) {
  /** @type {[number, number]} */
  const marked = [timeOf(from), timeOf(to)];
  const when = [...new Set(marked.map((time) => formatTime(time, view.clock, 1e6)))].join(" to ");
  const entry = button("", () => update("selection", { marked }), { className: "attempt" });
  const effort = count > 0 ? `${counted(count, "start")} simulated` : "ruled out";
  entry.append(
    element("span", { className: "tag" }, name || kind),
    ` ${when}, ${effort}`,
    note(redated(message, view.clock)),
  );
  return entry;
}

/**
 * @param {Goal} goal
 * @param {Need} need
 */
function needEntry(goal, need) {
  const entry = element(
    "div",
    { className: "violation" },
    button(redated(need.need, view.clock), () => select(goal, need), { className: "need" }),
  );
  entry.ariaCurrent = need === selected ? "true" : null;
  const batch = view.printing ? Infinity : need === selected ? 20 : 2;
  appendSome(entry, need.tried.length, batch, (index) => attemptEntry(need.tried[index]));
  return entry;
}

/** @param {Goal} goal */
function goalEntry(goal) {
  const verdict =
    goal.needs > 0
      ? `${goal.met.toLocaleString("en")} of ${goal.needs.toLocaleString("en")} met`
      : goal.satisfied
        ? "satisfied"
        : "not satisfied";
  const summary = element(
    "summary",
    { id: `goal-${goal.name}` },
    element("span", {}, goal.name),
    element("span", { className: "verdict" }, verdict),
  );
  const key = `goal/${goal.name}`;
  const open = view.printing || (view.folds.get(key) ?? (!goal.satisfied || goal.placed.length > 0));
  const entry = element("details", { className: `rule ${goal.satisfied ? "good" : "bad"}`, open }, summary);
  summary.onclick = (event) => {
    event.preventDefault();
    view.folds.set(key, !open);
    showGoals();
  };
  if (!open) return entry;
  const links = spanLinks(placedBy(goal), view.printing ? Infinity : 2);
  if (goal.placed.length > 0)
    links.prepend(element("span", { className: "soft" }, `Placed ${goal.placed.length.toLocaleString("en")}`));
  entry.append(goal.description ? note(goal.description) : "", links);
  // The one that is selected comes first if it would lie behind "more".
  const [all, batch] = [inOrder(goal), view.printing ? Infinity : 3];
  const needs =
    selected && all.indexOf(selected) >= batch ? [selected, ...all.filter((need) => need !== selected)] : all;
  appendSome(entry, needs.length, batch, (index) => needEntry(goal, needs[index]));
  return entry;
}

/** @param {Goal} goal */
function goalRow(goal) {
  const [placed, needs] = [placedBy(goal), inOrder(goal)];
  return rowFor(`goal/${goal.name}`, goal.name, goal.description ?? goal.name).fill("19px", {
    draw(surface) {
      backdrop(surface);
      surface.gutterText(`${goal.met}/${goal.needs}`);
      surface.ink(colors.bad, 0.45);
      surface.stretches(
        needs.map((need) => extentOf(need)[0]),
        needs.map((need) => extentOf(need)[1]),
        4,
        10,
        3,
      );
      surface.ink(colors.good);
      surface.stretches(
        placed.map((span) => spans.start[span]),
        placed.map((span) => spans.end[span]),
        4,
        10,
        2,
      );
    },
    find(time, _, slack) {
      const need = needs.find((each) => extentOf(each)[0] <= time + slack && extentOf(each)[1] >= time - slack);
      if (!need) return null;
      const [from, to] = extentOf(need);
      return { tip: `Not met\n${redated(need.need, view.clock)}`, from, to, choose: () => select(goal, need) };
    },
    step(direction) {
      const need = needs[nextPlace(needs, direction, extentOf, (each) => each === selected)];
      if (need) select(goal, need);
    },
  });
}

export function goalGroups() {
  const goals = run.goals?.goals ?? [];
  const heading = {
    key: "goals",
    title: "Goals",
    remark: "what was placed is green, and what is unmet red",
    color: "var(--good)",
  };
  return goals.length > 0 ? [group(heading, () => goals.map(goalRow))] : [];
}

function showGoals() {
  part("goals").hidden = !run.goals;
  if (!run.goals) return;
  const { canceled, notes, goals } = run.goals;
  const remarks = [...(canceled ? ["The search was stopped early."] : []), ...notes].map(note);
  refill(part("goals"), [element("h2", {}, "Goals"), ...remarks, ...goals.map(goalEntry)]);
}

export function addGoals() {
  listen(["run", "clock", "look"], showGoals);
}
