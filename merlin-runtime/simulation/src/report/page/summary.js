// The heading: what was simulated, and how it went.

import { run } from "report/data.js";
import { appendSome, button, definitions, element, notice, part, refill, setText } from "report/dom.js";
import { counted, formatLength, formatTime } from "report/format.js";
import { spanLinks } from "report/selection.js";
import { frame, listen, view } from "report/view.js";

/** @import { Fields } from "report/data.js" */

/** How many lines of a section show at first. */
const FIRST_LINES = 30;

/** The run's outcome in a few words, and its tone. */
function verdict() {
  if (run.overlay) return run.overlay.worse ? ["Worse", "bad"] : ["No worse", "good"];
  const binding = run.rules.filter((rule) => !rule.warning);
  const violations = binding.reduce((sum, rule) => sum + rule.count, 0);
  const unchecked = binding.filter((rule) => rule.error !== null).length;
  if (run.conflicts > 0) return [counted(run.conflicts, "write conflict"), "bad"];
  if (run.fault !== null) return ["Incomplete run", "bad"];
  if (run.excerpt)
    return [`${counted(violations, "violation")} in view; the rest follows`, violations > 0 ? "bad" : "info"];
  if (violations > 0) return [counted(violations, "violation"), "bad"];
  if (unchecked > 0) return [`${counted(unchecked, "constraint")} not checked`, "bad"];
  const unmet = run.goals?.goals.filter((goal) => !goal.satisfied).length ?? 0;
  if (unmet > 0) return [`${counted(unmet, "goal")} not satisfied`, "bad"];
  if (run.failedValidations > 0) return [counted(run.failedValidations, "failed validation"), "bad"];
  const warnings = run.rules.reduce((sum, rule) => sum + rule.count + Number(rule.error !== null), 0);
  const waived = run.rules.reduce((sum, rule) => sum + rule.waived, 0);
  const reservations = [warnings > 0 ? counted(warnings, "warning") : [], waived > 0 ? `${waived} waived` : []].flat();
  const count = run.rules.length;
  if (reservations.length === 0 && count > 0) {
    const holds = count === 1 ? "The constraint holds" : `All ${count} constraints hold`;
    if (run.skipped.length === 0 && run.leftOut === 0) return [holds, "good"];
    reservations.push(count === 1 ? "1 constraint holds" : `${count} constraints hold`);
  }
  if (run.leftOut > 0) reservations.push(`${run.leftOut} left out`);
  if (run.skipped.length > 0) reservations.push(`${counted(run.skipped.length, "directive")} did not run`);
  return [reservations.join(", "), "warn"];
}

function showTimes() {
  const clock = view.clock === "elapsed" ? "ordinal" : view.clock;
  const dates = `${formatTime(0, clock)} to ${formatTime(run.duration, clock)}${clock === "mission" ? "" : " UTC"}`;
  setText(part("window"), [run.model, dates, formatLength(run.duration)].join("  ·  "));
  if (run.fault === null) return notice("fault", "bad");
  const outcome = run.conflicts > 0 && run.reached >= run.duration ? "kept going until" : "stopped at";
  const heading = button(
    `The run ${outcome} ${formatTime(run.reached, view.clock)}`,
    () => frame(run.reached, run.reached),
    { className: "lead" },
  );
  notice("fault", "bad", heading, spanLinks(run.culprits), element("pre", {}, run.fault));
}

/** @param {[heading: string, lines: Fields]} section */
function sectionOf([heading, lines]) {
  const list = element("div", { className: "lines" });
  appendSome(list, lines.length, view.printing ? Infinity : FIRST_LINES, (index) => definitions([lines[index]]));
  return element("section", {}, element("h2", {}, heading), list);
}

/** What the sections last showed, since most edits change none of it. */
let shown = "";

function showSections() {
  if (shown === (shown = JSON.stringify([run.sections, run.configuration, view.printing]))) return;
  part(run.overlay ? "rules" : "configuration").before(part("notes"));
  refill(part("notes"), run.sections.map(sectionOf));
  refill(part("configuration"), [element("h2", {}, "Configuration"), definitions(run.configuration)]);
  part("configuration").hidden = run.configuration.length === 0;
}

function showHeading() {
  setText(part("title"), run.title);
  part("title").title = run.title;
  const facts = run.facts.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value)),
  );
  part("facts").replaceChildren(...facts);
  const [words, className] = verdict();
  const textContent = view.isProposal && words ? `If accepted: ${words}` : words;
  Object.assign(part("status"), { textContent, className, hidden: !textContent, title: run.overlay?.summary ?? "" });
}

export function addSummary() {
  listen(["run"], showHeading);
  listen(["run", "look"], showSections);
  listen(["run", "clock"], showTimes);
}
