// Buttons and keys, and the address, which keeps the view across a reload or in a link.

import { run } from "report/data.js";
import { element, part } from "report/dom.js";
import { pinned, togglePin } from "report/plots.js";
import { search, searchBox } from "report/search.js";
import { WHOLE, listen, pan, show, update, view, zoom } from "report/view.js";

/** @import { Clock } from "report/format.js" */

if (run.clock) part("clocks").prepend(element("button", { value: "mission", title: "Mission time" }, run.clock.label));
const clockButtons = [...part("clocks").querySelectorAll("button")];

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  0: () => show(0, WHOLE),
  ArrowLeft: () => pan(-0.15),
  ArrowRight: () => pan(0.15),
  "/": () => searchBox.select(),
  Escape: () => update("selection", { span: null, marked: null }),
};

/** @param {HTMLButtonElement} chosen */
function chooseClock(chosen) {
  for (const button of clockButtons) button.ariaPressed = String(button === chosen);
  update("clock", { clock: /** @type {Clock} */ (chosen.value) });
}

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const [from, to] = [saved.get("from"), saved.get("to")].map(Number);
  if (from < to && Number.isFinite(to - from)) show(from, to);
  chooseClock(clockButtons.find((button) => button.value === saved.get("clock")) ?? clockButtons[0]);
  new Set(saved.getAll("pin")).forEach(togglePin);
  searchBox.value = saved.get("search") ?? "";
  if (searchBox.value) search();
}

function writeAddress() {
  const saved = new URLSearchParams();
  if (view.to - view.from < WHOLE) {
    saved.set("from", view.from.toFixed(0));
    saved.set("to", view.to.toFixed(0));
  }
  if (view.clock !== clockButtons[0].value) saved.set("clock", view.clock);
  if (searchBox.value) saved.set("search", searchBox.value);
  for (const name of pinned.keys()) saved.append("pin", name);
  history.replaceState(null, "", `#${saved}`);
}

export function addControls() {
  for (const button of clockButtons) button.onclick = () => chooseClock(button);
  for (const [id, key] of [
    ["zoom-in", "+"],
    ["zoom-out", "-"],
    ["zoom-all", "0"],
  ]) {
    part(id).onclick = () => KEYS[key]?.();
  }
  addEventListener("keydown", (event) => {
    const action = KEYS[event.key];
    if (!action || event.target === searchBox || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  readAddress();
  // Browsers limit how often the address may change.
  let timer = 0;
  listen(["range", "clock", "selection", "look"], () => {
    clearTimeout(timer);
    timer = window.setTimeout(writeAddress, 250);
  });
}
