// The buttons above the timeline, and the field that goes to a time.

import { run } from "report/data.js";
import { element, focus, part } from "report/dom.js";
import { formatTime } from "report/format.js";
import { press } from "report/keys.js";
import { parseTime } from "report/parse.js";
import { listen, place, update, view } from "report/view.js";

/** @import { Clock } from "report/format.js" */

const clockButtons = () => [...part("clocks").querySelectorAll("button")];

/** The clocks that the page offers. The first is the usual one. */
export const clocks = () => clockButtons().map((button) => /** @type {Clock} */ (button.value));

function addGoTo() {
  const field = /** @type {HTMLInputElement} */ (part("go"));
  field.oninput = () => field.setCustomValidity("");
  field.onkeydown = (event) => {
    if (event.key === "Escape") focus(part("scroller"));
    if (event.key !== "Enter") return;
    const time = parseTime(field.value);
    const [first, last] = [0, run.duration].map((end) => formatTime(end, view.clock));
    if (time >= 0 && time <= run.duration) place(time);
    else field.setCustomValidity(`Give a time from ${first} to ${last}.`);
    field.reportValidity();
  };
}

export function addControls() {
  if (run.clock)
    part("clocks").prepend(element("button", { value: "mission", title: "Mission time" }, run.clock.label));
  for (const button of clockButtons()) {
    button.onclick = () => update("clock", { clock: /** @type {Clock} */ (button.value) });
  }
  listen(["clock"], () =>
    clockButtons().forEach((button) => (button.ariaPressed = String(button.value === view.clock))),
  );
  const keys = { "zoom-in": "+", "zoom-out": "-", "zoom-all": "0", help: "?", status: "w" };
  for (const [id, key] of Object.entries(keys)) part(id).onclick = () => press(key);
  addGoTo();
}
