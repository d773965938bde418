// The panel that edits the selected directives.

import { chosenIds, copyChosen, removeChosen, switchChosen } from "editor/actions.js";
import { choose, chosen, chosenStarts } from "editor/choice.js";
import { choiceField, labelled, lengthFrom, lengthText, submit, textField, timeFrom } from "editor/fields.js";
import { asJson, form } from "editor/form.js";
import { morph } from "editor/morph.js";
import { exact, idOf } from "editor/server.js";
import { chainOf, directives, problems, startOf, typeNamed } from "editor/session.js";
import { button, element, note, part } from "report/dom.js";
import { counted, formatTime } from "report/format.js";
import { listen, view } from "report/view.js";

/** @import { Directive } from "editor/session.js" */

/** How many of the nearest directives are offered as anchors. A search reaches the rest. */
const MOST_ANCHORS = 60;

let anchorSearch = "";

const panel = element("section", { id: "inspector", className: "editing", hidden: true });

/** @param {Directive} directive */
export const titleOf = ({ id, name }) => `${name} (${id})`;

/**
 * The directives that these could hang on without making a cycle, in order of time.
 * @param {Directive[]} own
 */
function possibleAnchors(own) {
  const [time] = chosenStarts();
  const words = anchorSearch.toLowerCase().split(/\s+/);
  const isCurrent = (/** @type {Directive} */ { id }) => id === own[0].anchor.id;
  const matches = (/** @type {Directive} */ each) =>
    words.every((word) => `${each.type} ${titleOf(each)}`.toLowerCase().includes(word));
  const nearest = [...directives.values()]
    .filter((directive) => isCurrent(directive) || matches(directive))
    .map((directive) => ({ directive, start: startOf(directive.id) ?? Infinity }))
    .sort((a, b) => Math.abs(a.start - time) - Math.abs(b.start - time))
    .filter(
      ({ directive }, place) => place <= MOST_ANCHORS || isCurrent(directive) || directive.id === anchorSearch.trim(),
    );
  const free = nearest.filter(({ directive }) => !chainOf(directive.id).some((id) => view.chosen.has(id)));
  return free.sort((a, b) => a.start - b.start).map(({ directive }) => directive);
}

/** Narrows the list of anchors, in a plan that has too many to list. */
function anchorSearchField() {
  if (directives.size <= MOST_ANCHORS + 1 && !anchorSearch) return null;
  const field = element("input", {
    id: "anchor-search",
    type: "search",
    defaultValue: anchorSearch,
    placeholder: "name, type or id",
    autocomplete: "off",
  });
  field.oninput = () => {
    anchorSearch = field.value;
    showInspector();
  };
  return labelled("Find anchor", field, { hint: `The list has the ${MOST_ANCHORS} nearest that match.` });
}

/** @param {Directive[]} own */
function anchorField(own) {
  const { anchor } = own[0];
  const isShared = own.every((each) => each.anchor.id === anchor.id && each.anchor.edge === anchor.edge);
  /** @type {(field: string, id: string | null, edge: string) => void} */
  const set = (field, id, edge) =>
    submit(
      field,
      ...own.map((each) => ({ op: "set", id: exact(each.id), anchor: { id: id ? exact(id) : null, edge } })),
    );
  /** @type {[string, string][]} */
  const targets = [
    ["", "the plan"],
    ...possibleAnchors(own).map((each) => /** @type {[string, string]} */ ([each.id, titleOf(each)])),
  ];
  const target = choiceField("anchor", targets, isShared ? (anchor.id ?? "") : "various", (id) =>
    set("anchor", id, id ? anchor.edge : "start"),
  );
  const edge = choiceField(
    "edge",
    [
      ["start", "start of"],
      ["end", "end of"],
    ],
    isShared ? anchor.edge : "",
    (edge) => set("anchor", anchor.id, edge),
  );
  Object.assign(edge, { ariaLabel: "Edge of the anchor", disabled: !isShared });
  const field = labelled("Anchor", target);
  target.before(edge);
  return field;
}

/**
 * Those of several directives of one type are shown where they agree, and set for all.
 * @param {Directive[]} own
 */
function argumentsForm(own) {
  const [first] = own;
  const parameters = typeNamed(first.type)?.parameters ?? [];
  if (own.some(({ type }) => type !== first.type)) return [];
  const isShared = (/** @type {string} */ name) =>
    own.every((each) => JSON.stringify(each.arguments[name]) === JSON.stringify(first.arguments[name]));
  const shown = parameters.map((parameter) => (isShared(parameter.name) ? parameter : { ...parameter, varies: true }));
  const given = Object.fromEntries(Object.entries(first.arguments).filter(([name]) => isShared(name)));
  const failed = own.length > 1 ? [] : problems.filter(({ directive }) => idOf(directive) === first.id);
  const fields = form("arguments", shown, given, failed, (path, value, field) =>
    submit(field, ...chosenIds().map((id) => ({ op: "argument", id, path: path.join("."), value }))),
  );
  if (parameters.length === 0) return [fields];
  const json =
    own.length === 1 &&
    asJson("json", first.arguments, (all) => submit("json", { op: "set", id: exact(first.id), arguments: all }));
  return [element("h3", {}, "Arguments"), fields, json];
}

/** @param {Directive} directive */
function ownFields(directive) {
  const { id, name, type, offset, anchor } = directive;
  /** @type {(field: string, fields: object) => void} */
  const set = (field, fields) => submit(field, { op: "set", id: exact(id), ...fields });
  const start = startOf(id);
  const startText = start === null ? "" : formatTime(start, view.clock);
  const isAnchored = anchor.id !== null || anchor.edge === "end";
  return [
    labelled(
      "Name",
      textField("name", name === type ? "" : name, (name) => set("name", { name }), { placeholder: type }),
    ),
    labelled(
      "Start",
      textField("start", startText, (text) => set("start", { start: timeFrom(text) }), { placeholder: "not known" }),
    ),
    anchorField([directive]),
    anchorSearchField(),
    isAnchored &&
      labelled(
        "Offset",
        textField("offset", lengthText(offset), (text) => set("offset", { offset: lengthFrom(text) })),
      ),
  ];
}

/** @param {Directive[]} own */
function sharedFields(own) {
  const shift = (/** @type {string} */ text) =>
    text && submit("shift", { op: "shift", ids: chosenIds(), by: lengthFrom(text) });
  return [
    labelled("Shift by", textField("shift", "", shift, { placeholder: "such as 1h 30m or -90m" })),
    anchorField(own),
    anchorSearchField(),
  ];
}

function showInspector() {
  const own = chosen();
  panel.hidden = own.length === 0;
  if (own.length === 0) return panel.replaceChildren();
  const [first] = own;
  const isOne = own.length === 1;
  const title = element(
    "span",
    {},
    isOne ? first.type : counted(own.length, "directive"),
    element("span", { className: "soft" }, isOne ? ` directive ${first.id}` : ""),
  );
  const description = isOne && typeNamed(first.type)?.description;
  const buttons = element(
    "div",
    { className: "actions" },
    button("Copy", copyChosen, { title: "To the cursor if it has been placed (c)" }),
    button(own.every(({ enabled }) => !enabled) ? "Switch on" : "Switch off", switchChosen, { title: "(x)" }),
    button("Delete", removeChosen, { className: "bad", title: "What is anchored to it stays where it is (Delete)" }),
  );
  // What is being typed for one directive must not be left standing in the form of the next.
  const body = element("div", { id: `directive-${first.id}-of-${own.length}` });
  if (!document.getElementById(body.id)) anchorSearch = "";
  morph(body, [...(isOne ? ownFields(first) : sharedFields(own)), ...argumentsForm(own), buttons]);
  const close = button("×", () => choose([]), { className: "close", ariaLabel: "Close" });
  morph(panel, [element("h2", {}, title, close), description ? note(description) : null, body]);
}

export function addInspector() {
  part("side").prepend(panel);
  listen(["plan", "run", "selection", "violation", "clock"], showInspector);
  showInspector();
}
