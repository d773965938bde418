// The panel that edits the plan as a whole: its name, its bounds and the model's configuration.

import { labelled, submit, textField, timeFrom } from "editor/fields.js";
import { asJson, form } from "editor/form.js";
import { morph } from "editor/morph.js";
import { model, plan, planStart, problems } from "editor/session.js";
import { button, element, focus, part } from "report/dom.js";
import { formatTime } from "report/format.js";
import { listen, update, view } from "report/view.js";

const panel = element("section", { id: "settings", className: "editing", hidden: true });

export const areSettingsOpen = () => !panel.hidden;

export function toggleSettings() {
  panel.hidden = !panel.hidden;
  update("plan");
  part("side").scrollTo(0, 0);
  focus(panel.hidden ? part("scroller") : panel.firstElementChild);
}

/**
 * @param {string} label
 * @param {"start" | "end"} bound
 * @param {number} time
 * @param {string} [hint]
 */
function boundField(label, bound, time, hint) {
  const id = `plan-${bound}`;
  const text = formatTime(time, view.clock === "elapsed" ? "ordinal" : view.clock);
  return labelled(
    label,
    textField(id, text, (text) => submit(id, { op: "plan", [bound]: timeFrom(text) })),
    { hint },
  );
}

function showSettings() {
  if (panel.hidden) return;
  const failed = problems.filter(({ directive }) => directive === null);
  const configuration = form(
    "settings-configuration",
    model.configuration,
    plan.configuration,
    failed,
    (path, value, field) => submit(field, { op: "argument", path: path.join("."), value }),
  );
  const isConfigurable = model.configuration.length > 0;
  morph(panel, [
    element("h2", { tabIndex: -1 }, "Plan", button("×", toggleSettings, { className: "close", ariaLabel: "Close" })),
    labelled(
      "Name",
      textField("plan-name", plan.name, (name) => submit("plan-name", { op: "plan", name })),
    ),
    boundField("Start", "start", planStart()),
    boundField("End", "end", planStart() + plan.duration, "Directives keep their dates."),
    isConfigurable && element("h3", {}, "Configuration"),
    configuration,
    isConfigurable &&
      asJson("plan-json", plan.configuration, (all) => submit("plan-json", { op: "plan", configuration: all })),
  ]);
}

export function addSettings() {
  part("side").prepend(panel);
  listen(["plan", "run", "clock"], showSettings);
  listen(["selection"], () => {
    if (panel.hidden || view.chosen.size === 0) return;
    panel.hidden = true;
    update("plan");
  });
}
