// The constraints of the run, and their violations.

import { countUpTo, lazy, remembered, run } from "report/data.js";
import { SECOND, formatLength, formatTime } from "report/format.js";
import { nextPlace } from "report/stepping.js";
import { update, view } from "report/view.js";

/** @import { Run } from "report/data.js" */
/** @import { Target } from "report/rows.js" */
/** @typedef {ReturnType<typeof decoded>[number]} Rule */
/** @typedef {ReturnType<typeof violationOf>} Violation */

const decoded = remembered((/** @type {Run} */ { rules, blocks }) =>
  rules.map((rule) => {
    const [starts, ends] = blocks.stretches(rule);
    return { ...rule, starts, ends, notes: lazy(() => blocks.lines(rule.notes)) };
  }),
);

/** @type {Rule[]} */
export let rules;

export function readRules() {
  rules = decoded(run);
}

/** @param {Float64Array[]} lists */
function sortedTogether(lists) {
  const all = new Float64Array(lists.reduce((sum, list) => sum + list.length, 0));
  lists.reduce((offset, list) => (all.set(list, offset), offset + list.length), 0);
  return all.sort();
}

/** Starts and ends are sorted apart, which pairs them differently but covers the same time. */
export const allStretches = remembered((/** @type {Rule[]} */ rules) => ({
  starts: sortedTogether(rules.map((rule) => rule.starts)),
  ends: sortedTogether(rules.map((rule) => rule.ends)),
}));

/**
 * @param {Rule} rule
 * @param {number} index
 */
export function violationOf(rule, index) {
  /** @type {[string | null, [quantity: string, time: number] | null, number[], number[]]} */
  const [words, reading, activities, running] = JSON.parse(rule.notes()[index]);
  const [from, to] = [rule.starts[index], rule.ends[index]];
  const [quantity, worstAt] = reading ? [reading[0], reading[1] + run.blocks.shift] : [null, null];
  // It would have gone on, for all that the run can tell.
  const isCut = to >= run.reached && (to > from || run.fault !== null);
  return { rule: rule.name, index, words, quantity, worstAt, activities, running, from, to, isCut };
}

/**
 * When it starts and how long it lasts, to the second unless it is shorter.
 * @param {Violation} violation
 */
export function briefly({ from, to, isCut }) {
  const length = to - from < SECOND ? to - from : Math.floor((to - from) / SECOND) * SECOND;
  const when = formatTime(from, view.clock, length >= SECOND ? SECOND : undefined);
  return { when, length: `for ${isCut ? "at least " : ""}${formatLength(length)}` };
}

/** @param {Violation} violation */
export function selectViolation(violation) {
  update("violation", { violation, marked: [violation.from, violation.to], span: null });
}

/**
 * @param {Violation} violation
 * @returns {Target}
 */
export function targetOf(violation) {
  const [{ rule, words, from, to }, { when, length }] = [violation, briefly(violation)];
  const tip = [rule, `${when} ${length}`, words ?? []].flat().join("\n");
  return { tip, from, to, choose: () => selectViolation(violation) };
}

/**
 * The violations at a time, give or take some slack.
 * @param {Rule[]} among
 * @param {number} time
 * @param {number} slack
 */
export function violationsAt(among, time, slack) {
  return among.flatMap((rule) => {
    const begun = rule.ends.subarray(0, countUpTo(rule.starts, time + slack));
    const index = begun.findLastIndex((end) => end >= time - slack);
    return index < 0 ? [] : [violationOf(rule, index)];
  });
}

/**
 * The violations of some rules, in order of time.
 * @param {Rule[]} among
 */
export function inOrder(among) {
  const all = among.flatMap((rule) => Array.from(rule.starts, (from, index) => ({ rule, index, from })));
  return all.sort((a, b) => a.from - b.from);
}

/**
 * @param {Rule} rule
 * @param {number} index
 */
export const isSelected = (rule, index) => view.violation?.rule === rule.name && view.violation.index === index;

/**
 * Selects the next or the previous violation of some rules.
 * @param {Rule[]} among
 * @param {1 | -1} direction
 */
export function stepThroughViolations(among, direction) {
  const all = inOrder(among);
  const next =
    all[
      nextPlace(
        all,
        direction,
        ({ rule, index, from }) => [from, rule.ends[index]],
        ({ rule, index }) => isSelected(rule, index),
      )
    ];
  if (next) selectViolation(violationOf(next.rule, next.index));
}
