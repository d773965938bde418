// The heading: what was simulated, and how it went.

import { run } from "report/data.js";
import { definitions, element, part } from "report/dom.js";
import { counted, formatLength, formatTime } from "report/format.js";
import { frame, listen, view } from "report/view.js";

/** The run's outcome in a few words, and its tone. */
function verdict() {
  if (run.overlay) return run.overlay.worse ? ["Worse", "bad"] : ["No worse", "good"];
  const binding = run.rules.filter((rule) => !rule.warning);
  const violations = binding.reduce((sum, rule) => sum + rule.count, 0);
  const unchecked = binding.filter((rule) => rule.error !== null).length;
  if (run.conflicts > 0) return [counted(run.conflicts, "write conflict"), "bad"];
  if (run.fault !== null) return ["Incomplete run", "bad"];
  if (violations > 0) return [counted(violations, "violation"), "bad"];
  if (unchecked > 0) return [`${counted(unchecked, "constraint")} not checked`, "bad"];
  if (run.failedValidations > 0) return [counted(run.failedValidations, "failed validation"), "bad"];
  const warnings = run.rules.reduce((sum, rule) => sum + rule.count + Number(rule.error !== null), 0);
  const waived = run.rules.reduce((sum, rule) => sum + rule.waived, 0);
  const reservations = [warnings > 0 ? counted(warnings, "warning") : [], waived > 0 ? `${waived} waived` : []].flat();
  if (reservations.length > 0) return [reservations.join(", "), "warn"];
  if (run.rules.length === 0) return ["", ""];
  return [run.rules.length === 1 ? "The constraint holds" : `All ${run.rules.length} constraints hold`, "good"];
}

function showTimes() {
  const clock = view.clock === "elapsed" ? "ordinal" : view.clock;
  const dates = `${formatTime(0, clock)} to ${formatTime(run.duration, clock)}${clock === "mission" ? "" : " UTC"}`;
  part("window").textContent = [run.model, dates, formatLength(run.duration)].join("  ·  ");
  if (run.fault === null) return;
  const outcome = run.conflicts > 0 && run.reached >= run.duration ? "kept going until" : "stopped at";
  const heading = element("button", {}, `The run ${outcome} ${formatTime(run.reached, view.clock)}`);
  heading.onclick = () => frame(run.reached, run.reached);
  part("fault").replaceChildren(heading, element("pre", {}, run.fault));
  part("fault").hidden = false;
}

export function addSummary() {
  document.title = part("title").textContent = part("title").title = run.title;
  for (const [label, value] of run.facts) {
    part("facts").append(element("div", {}, element("dt", {}, label), element("dd", {}, value)));
  }
  const [textContent, className] = verdict();
  Object.assign(part("status"), { textContent, className, hidden: !textContent, title: run.overlay?.summary ?? "" });
  part("configuration").append(element("h2", {}, "Configuration"), definitions(run.configuration));
  part("configuration").hidden = run.configuration.length === 0;
  for (const [heading, lines] of run.sections) {
    part(run.overlay ? "rules" : "configuration").before(
      element("section", {}, element("h2", {}, heading), definitions(lines)),
    );
  }
  showTimes();
  listen(["clock"], showTimes);
}
