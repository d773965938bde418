// The dialog that adds a directive: a list of types to search, and a form for the one that is picked.

import { choose } from "editor/choice.js";
import { complaints, forgetRefusals, labelled, submit, textField, timeFrom } from "editor/fields.js";
import { form, replaced } from "editor/form.js";
import { morph } from "editor/morph.js";
import { pictured } from "editor/pictures.js";
import { idOf } from "editor/server.js";
import { model, startOf } from "editor/session.js";
import { button, element, focus, note, part } from "report/dom.js";
import { formatTime, roundTime } from "report/format.js";
import { revealSpan } from "report/navigation.js";
import { matches, plain } from "report/search.js";
import { tickStep } from "report/ticks.js";
import { listen, place, view } from "report/view.js";

/** @import { ActivityType } from "editor/session.js" */

const searchBox = element("input", {
  id: "type-search",
  type: "search",
  placeholder: "Search the types",
  ariaLabel: "Search the types",
  autocomplete: "off",
});
const list = element("div", { id: "types", role: "listbox", ariaLabel: "Activity types" });
const pane = element("div", { id: "new", className: "editing" });
const dialog = element(
  "dialog",
  { id: "adding", ariaLabel: "Add a directive" },
  element("div", {}, searchBox, list),
  pane,
);

/** @type {{ type: ActivityType | undefined, start: string, given: Record<string, unknown> }} */
const draft = { type: undefined, start: "", given: {} };

/** Types are found by their names and subsystems, or failing that by their descriptions. */
function foundTypes() {
  const types = model.activity_types;
  if (!searchBox.value.trim()) return types;
  const among = (/** @type {(type: ActivityType) => string} */ textOf) => {
    const matched = matches(
      searchBox.value,
      types.map((type) => plain(textOf(type))),
    );
    return types.filter((_, index) => matched[index]);
  };
  const named = among(({ name, subsystem }) => `${name} ${subsystem ?? ""}`);
  return [...new Set([...named, ...among(({ description }) => description ?? "")])];
}

/** @param {ActivityType | undefined} type */
function pick(type) {
  if (type !== draft.type) Object.assign(draft, { type, given: {} });
  forgetRefusals();
  showDialog();
  list.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
}

async function add() {
  const { type, start, given } = draft;
  const result =
    type && (await submit("add", { op: "add", type: type.name, start: timeFrom(start), arguments: given }));
  if (!result?.added) {
    // Typing goes on in the first field that must still be filled in.
    const lacking = pane.querySelector('input[placeholder="required"]:placeholder-shown');
    if (lacking instanceof HTMLElement) lacking.focus();
    return;
  }
  dialog.close();
  const id = idOf(result.added[0]);
  choose([id]);
  const time = startOf(id) ?? view.from;
  if (time < view.from || time > view.to) place(time);
  focus(part("scroller"));
  await pictured();
  if (view.span !== null) revealSpan(view.span);
}

/** @param {ActivityType} type */
function paneOf({ name, description, parameters }) {
  const usual = Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter.default]));
  const fields = form(`arguments-${name}`, parameters, draft.given, [], (path, value) => {
    draft.given = replaced(
      draft.given,
      path,
      value === undefined && path.length > 1
        ? path.reduce((/** @type {any} */ inner, name) => inner?.[name], usual)
        : value,
      usual,
    );
    showDialog();
  });
  return [
    element("h2", {}, name),
    note(description ?? ""),
    labelled(
      "Start",
      textField("new-start", draft.start, (text) => (draft.start = text)),
    ),
    fields,
    ...complaints("add"),
  ];
}

function showDialog() {
  if (!dialog.open) return;
  const options = foundTypes().map((type) => {
    const properties = {
      id: `type-${type.name}`,
      role: "option",
      ariaSelected: String(type === draft.type),
      onclick: () => pick(type),
      ondblclick: add,
    };
    return element("div", properties, type.name, element("span", { className: "soft" }, type.subsystem ?? ""));
  });
  morph(list, options);
  searchBox.setAttribute("aria-activedescendant", draft.type ? `type-${draft.type.name}` : "");
  const buttons = [
    button("Cancel", () => dialog.close()),
    button("Add", add, { id: "add", className: "primary", disabled: !draft.type }),
  ];
  morph(pane, [
    ...(draft.type ? paneOf(draft.type) : [note("No type matches.")]),
    element("div", { className: "actions", id: "new-actions" }, ...buttons),
  ]);
}

/** The new directive starts at the cursor, or else in the middle of the view. */
export function openAdding() {
  const middle = roundTime((view.from + view.to) / 2, view.clock, tickStep((view.to - view.from) / 100));
  Object.assign(draft, { type: undefined, start: formatTime(view.cursor ?? middle, view.clock) });
  searchBox.value = "";
  dialog.showModal();
  pick(model.activity_types[0]);
}

export function addAdding() {
  document.body.append(dialog);
  Object.assign(searchBox, { role: "combobox", ariaExpanded: "true" }).setAttribute("aria-controls", list.id);
  list.tabIndex = 0;
  searchBox.oninput = () => pick(foundTypes()[0]);
  dialog.onkeydown = (event) => {
    const { key, target } = event;
    const [types, step] = [foundTypes(), { ArrowDown: 1, ArrowUp: -1 }[key]];
    if (step && (target === searchBox || target === list))
      pick(types.at((types.findIndex((type) => type === draft.type) + step) % types.length));
    else if (key === "Enter" && (target instanceof HTMLInputElement || target === list)) {
      // Leaving the field commits it.
      part("add").focus();
      add();
    } else return;
    event.preventDefault();
  };
  listen(["plan"], showDialog);
}
