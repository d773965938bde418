// The keyboard, and the list of its keys.

import { button, definitions, element, focus, part } from "report/dom.js";
import { roundTime } from "report/format.js";
import { cancelGesture } from "report/pointer.js";
import { rowOf, scrollTo } from "report/rows.js";
import { searchBox } from "report/search.js";
import { tickStep } from "report/ticks.js";
import { deselect, pan, place, show, update, view, whole, zoom } from "report/view.js";
import { isSelected, rules, selectViolation, stepThroughViolations, violationOf } from "report/violations.js";

/** @type {Map<string, { action: () => void, worksIn: (field: HTMLInputElement) => boolean }>} */
const actions = new Map();
/** @type {[keys: string, description: string][]} */
const help = [];

/**
 * @param {string} description
 * @param {Record<string, () => void>} keys By names such as `v`, `V`, `Shift+ArrowLeft` and `Ctrl+z`.
 * @param {(field: HTMLInputElement) => boolean} worksIn Whether they work while a field has the focus.
 */
export function bind(description, keys, worksIn = () => false) {
  for (const [key, action] of Object.entries(keys)) actions.set(key, { action, worksIn });
  const arrows = /** @type {Record<string, string>} */ ({ Left: "←", Right: "→", Up: "↑", Down: "↓" });
  help.push([
    Object.keys(keys)
      .join("   ")
      .replace(/Arrow(\w+)/g, (_, way) => arrows[way]),
    description,
  ]);
}

/** @param {string} key */
export const press = (key) => actions.get(key)?.action();

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey, shiftKey } = event;
  const command = ctrlKey || metaKey;
  // Shift has already made a character into another, unless Ctrl is held too.
  const modifiers = [command && "Ctrl", altKey && "Alt", shiftKey && (command || key.length > 1) && "Shift"];
  const bound = actions.get(
    [...modifiers.filter(Boolean), command && key.length === 1 ? key.toLowerCase() : key].join("+"),
  );
  if (!bound || event.defaultPrevented || !(target instanceof Element) || target.closest("dialog")) return;
  if (
    target.matches("input:not([type=checkbox]), select, textarea") &&
    !bound.worksIn(/** @type {HTMLInputElement} */ (target))
  )
    return;
  // These keep their usual meaning outside the timeline.
  if (
    /^(Enter|Arrow(Up|Down))$/.test(key) &&
    !(target.matches("#scroller, .row") || (key !== "Enter" && target.closest("#scroller")))
  )
    return;
  event.preventDefault();
  bound.action();
}

const focusedRow = () => document.activeElement?.closest(".row, .heading");

/** The content of the row that has the focus. */
export const focusedContent = () => rowOf.get(focusedRow() ?? document)?.content;

/** @param {1 | -1} direction */
function moveFocus(direction) {
  const rows = [...document.querySelectorAll(":is(#pinned, #rows) :is(.row, .heading)")];
  const next = rows[rows.findIndex((row) => row === focusedRow()) + direction];
  focus(next);
  scrollTo(next);
}

/** @param {1 | -1} direction */
function moveCursor(direction) {
  const step = tickStep((view.to - view.from) / 150);
  const time = view.cursor === null ? (view.from + view.to) / 2 : view.cursor + direction * step;
  place(roundTime(time, view.clock, step));
}

function nextWorst() {
  const broken = rules.filter((rule) => rule.worst !== null);
  const rule = broken[(broken.findIndex((each) => isSelected(each, each.worst ?? 0)) + 1) % broken.length];
  if (rule) selectViolation(violationOf(rule, rule.worst ?? 0));
}

function escape() {
  if (cancelGesture()) return;
  deselect();
  update("cursor", { placed: null, cursor: null });
}

function showHelp() {
  const close = button("×", () => dialog.close(), { className: "close", ariaLabel: "Close" });
  const dialog = element(
    "dialog",
    { id: "keys", ariaLabel: "Keys" },
    element("h2", {}, "Keys", close),
    definitions(help),
  );
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
}

export function addKeys() {
  bind("Zoom in, out, or to the whole plan", { "+": () => zoom(2), "-": () => zoom(0.5), 0: () => show(0, whole()) });
  actions.set("=", { action: () => zoom(2), worksIn: () => false });
  bind("Pan", { ArrowLeft: () => pan(-0.15), ArrowRight: () => pan(0.15) });
  bind("Move the cursor", { "Shift+ArrowLeft": () => moveCursor(-1), "Shift+ArrowRight": () => moveCursor(1) });
  bind("Go from row to row", { ArrowUp: () => moveFocus(-1), ArrowDown: () => moveFocus(1) });
  bind("Go to the row's previous or next activity, violation or change", {
    ",": () => focusedContent()?.step?.(-1),
    ".": () => focusedContent()?.step?.(1),
  });
  bind("Fold or pin the row", { Enter: () => focusedRow()?.querySelector("button")?.click() });
  bind("Go to the next or previous violation", {
    v: () => stepThroughViolations(rules, 1),
    V: () => stepThroughViolations(rules, -1),
  });
  bind("Go to the worst violation of each constraint in turn", { w: nextWorst });
  bind("Search", { "/": () => searchBox.select() });
  bind("Go to a time", { g: () => /** @type {HTMLInputElement} */ (part("go")).select() });
  bind("Clear the selection and the cursor", { Escape: escape });
  bind("Show these keys", { "?": showHelp });
  addEventListener("keydown", onKey);
}
