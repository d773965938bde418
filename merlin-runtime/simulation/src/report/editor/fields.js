// A labelled control that makes an edit, and shows beneath itself why that was refused.

import { idOf } from "editor/server.js";
import { change, complain, directives, planStart } from "editor/session.js";
import { element } from "report/dom.js";
import { formatLength } from "report/format.js";
import { parseLength } from "report/parse.js";
import { update, view } from "report/view.js";

/** @import { Problem } from "editor/server.js" */
/** @typedef {{ unit?: string, hint?: string, warnings?: string[], extra?: Node | false }} Trimmings */

/** @type {Map<string, { text: string | null, message: string }>} What was typed and why it was refused, by field. */
const refusals = new Map();

export const forgetRefusals = () => refusals.clear();

/** Whether a field holds an edit that has not been committed yet. */
export function isTyping() {
  const field = /** @type {HTMLInputElement | null} */ (
    document.querySelector("#side :is([type=text], textarea):focus")
  );
  return field !== null && field.value !== field.defaultValue;
}

/**
 * @param {string} id
 * @param {string} message
 */
export function refuse(id, message) {
  const field = document.getElementById(id);
  const isTyped = (field instanceof HTMLInputElement && field.type === "text") || field instanceof HTMLTextAreaElement;
  refusals.set(id, { text: isTyped ? field.value : null, message });
  update("plan");
}

/**
 * Names the argument or the directive at fault, unless the field makes that plain.
 * @param {string} id
 * @param {Problem} problem
 */
function wordsFor(id, { directive, path, message }) {
  const [, argument] = /arguments\.(.+)/.exec(path) ?? [];
  const isAnother =
    directive !== null &&
    directives.has(idOf(directive)) &&
    !(view.chosen.size === 1 && view.chosen.has(idOf(directive)));
  return [isAnother && `directive ${idOf(directive)}`, argument && !id.endsWith(argument) && argument, message]
    .filter(Boolean)
    .join(": ");
}

/**
 * Makes edits on behalf of a field.
 * @param {string} id
 * @param {object[]} edits
 */
export async function submit(id, ...edits) {
  const result = await change("edit", { edits }, (failure) => {
    if (failure.kind === "offline" || !document.getElementById(id)) complain("Nothing was changed.", failure);
    refuse(id, failure.problems.map((problem) => wordsFor(id, problem)).join("\n") || failure.message);
  });
  if (result) refusals.clear();
  update("plan");
  return result;
}

/**
 * A field that is committed by Enter or by leaving it. Escape takes back what was typed.
 * @param {string} id
 * @param {string} value
 * @param {(text: string) => unknown} commit
 * @param {{ placeholder?: string, lines?: number }} options
 */
export function textField(id, value, commit, { placeholder = "", lines } = {}) {
  const common = { id, defaultValue: refusals.get(id)?.text ?? value, placeholder, spellcheck: false };
  const field = lines
    ? element("textarea", { ...common, rows: lines })
    : element("input", { ...common, type: "text", autocomplete: "off" });
  field.onchange = ({ currentTarget }) => {
    const own = /** @type {HTMLInputElement} */ (currentTarget);
    if (own.value === own.defaultValue) return;
    own.defaultValue = own.value;
    commit(own.value.trim());
  };
  field.onkeydown = (event) => {
    const own = /** @type {HTMLInputElement} */ (event.currentTarget);
    if (event.key !== "Escape") return;
    if (own.value === value) return own.closest("dialog") ? undefined : own.blur();
    event.preventDefault();
    own.value = own.defaultValue = value;
    refusals.delete(id);
    update("plan");
  };
  return field;
}

/**
 * @param {string} id
 * @param {[value: string, label: string][]} options
 * @param {string} value
 * @param {(value: string) => unknown} commit
 */
export function choiceField(id, options, value, commit) {
  const field = element("select", { id }, ...options.map(([value, label]) => element("option", { value }, label)));
  field.value = value;
  field.onchange = ({ currentTarget }) => commit(/** @type {HTMLSelectElement} */ (currentTarget).value);
  return field;
}

/**
 * @param {string} id
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} commit
 */
export function checkField(id, checked, commit) {
  const onchange = (/** @type {Event} */ { currentTarget }) =>
    commit(/** @type {HTMLInputElement} */ (currentTarget).checked);
  return element("input", { id, type: "checkbox", checked, onchange });
}

/**
 * Why a control's edit was refused, and the validations that its value fails.
 * @param {string} id
 * @param {string[]} warnings
 */
export function complaints(id, warnings = []) {
  const refusal = refusals.get(id)?.message;
  const lines = [...(refusal ? [["bad", refusal]] : []), ...warnings.map((text) => ["warn", text])];
  return lines.map(([tone, text]) => element("p", { className: `complaint ${tone}`, role: "alert" }, text));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Trimmings} trimmings
 */
export function labelled(label, control, { unit, hint, warnings, extra } = {}) {
  const { id } = control;
  const remarks = [...complaints(id, warnings), ...(hint ? [element("p", { className: "soft hint" }, hint)] : [])];
  control.ariaInvalid = refusals.has(id) || warnings?.length ? "true" : null;
  control.setAttribute("aria-describedby", `${id}-remarks`);
  return element(
    "div",
    { className: "field", id: `${id}-field` },
    element("label", { htmlFor: id }, label),
    element(
      "div",
      { className: control.matches("[type=text], [type=search]") ? "control boxed" : "control" },
      control,
      unit ? element("span", { className: "unit" }, unit) : "",
    ),
    extra || "",
    element("div", { className: "remarks", id: `${id}-remarks` }, ...remarks),
  );
}

/**
 * A length that may be zero or negative, as it can be typed again.
 * @param {number} micros
 */
export const lengthText = (micros) => (micros === 0 ? "0 s" : (micros < 0 ? "-" : "") + formatLength(Math.abs(micros)));

/**
 * Text that the page cannot read goes to the program, which knows more spellings and words the refusal.
 * @param {string} text
 */
export const lengthFrom = (text) => (Number.isNaN(parseLength(text)) ? text : parseLength(text));

/**
 * The same for a time. A length counts from the start of the axis, as the elapsed clock does.
 * @param {string} text
 */
export const timeFrom = (text) => (Number.isNaN(parseLength(text)) ? text : parseLength(text) - planStart());
