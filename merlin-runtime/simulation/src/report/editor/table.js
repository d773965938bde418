// The table of directives. Only its rows in sight exist, so that thousands cost nothing.

import { choose, toggle } from "editor/choice.js";
import { checkField, lengthText } from "editor/fields.js";
import { textOf } from "editor/form.js";
import { titleOf } from "editor/inspector.js";
import { morph } from "editor/morph.js";
import { idOf } from "editor/server.js";
import { directives, lengthOf, problems, startOf, typeNamed } from "editor/session.js";
import { run } from "report/data.js";
import { button, element, part } from "report/dom.js";
import { formatRoughly, formatTime } from "report/format.js";
import { goTo } from "report/navigation.js";
import { detailsOf, fateOf, spanOf, spans } from "report/spans.js";
import { listen, place, update, view } from "report/view.js";

/** @import { Directive } from "editor/session.js" */
/** @typedef {{ title: string, text: (directive: Directive) => string, key?: (directive: Directive) => number | null }} Column */

/** As in the style sheet. */
const ROW_HEIGHT = 26;

const table = element("table", { ariaLabel: "Directives" });
const panel = element("div", { id: "table", hidden: true }, table);
const byText = new Intl.Collator("en", { numeric: true }).compare;

/** @type {(number: number | null, write: (number: number) => string) => string} */
const ifKnown = (number, write) => (number === null ? "" : write(number));

/** @param {Directive} directive */
function anchorText({ anchor, offset }) {
  const other = directives.get(anchor.id ?? "");
  if (!other && anchor.edge === "start") return "";
  return `${anchor.edge} of ${other ? titleOf(other) : "the plan"} ${offset < 0 ? "" : "+"}${lengthText(offset)}`;
}

/**
 * An argument as its form shows it, for a directive that the run says nothing about.
 * @param {string} type
 * @param {string} name
 * @param {unknown} value
 */
function givenText(type, name, value) {
  const schema = typeNamed(type)?.parameters.find((parameter) => parameter.name === name)?.schema;
  if (!schema) return JSON.stringify(value);
  return `${textOf(value, schema)} ${schema.metadata?.unit?.value ?? ""}`.trim();
}

/** @param {Directive} directive */
function argumentsText({ id, type, arguments: given }) {
  const span = spanOf(id);
  const ran = span !== null && span < spans.firstIdle;
  const fields = ran
    ? detailsOf(span).given
    : Object.entries(given).map(([name, value]) => [name, givenText(type, name, value)]);
  return fields
    .filter(([, value]) => value)
    .map(([name, value]) => `${name.trim()} ${value}`)
    .join(", ");
}

/** @param {Directive} directive */
function stateText({ id, enabled }) {
  const span = spanOf(id);
  if (!enabled) return "off";
  if (problems.some(({ directive }) => idOf(directive) === id)) return "invalid";
  if (span === null) return run.skipped.includes(id) ? "does not run" : "";
  return fateOf(span) ?? (spans.violating[span] ? "violates" : "");
}

/** @type {Column[]} */
const COLUMNS = [
  { title: "Id", text: ({ id }) => id },
  { title: "Name", text: ({ name }) => name },
  { title: "Type", text: ({ type }) => type },
  {
    title: "Start",
    text: ({ id }) => ifKnown(startOf(id), (time) => formatTime(time, view.clock)),
    key: ({ id }) => startOf(id),
  },
  {
    title: "Duration",
    text: ({ id, enabled }) => (enabled ? ifKnown(lengthOf(id), formatRoughly) : ""),
    key: ({ id }) => lengthOf(id),
  },
  { title: "Anchor", text: anchorText },
  { title: "Arguments", text: argumentsText },
  { title: "State", text: stateText },
];

const order = { column: COLUMNS[3], direction: 1 };
/** @type {Directive[]} */
let sorted = [];
/** @type {string | undefined} Where a range that is selected with Shift begins. */
let pivot;

function sort() {
  const { column, direction } = order;
  const found = [...directives.values()].filter(({ id }) => !view.found || view.found.hasSpan[spanOf(id) ?? -1]);
  const keyed = found.map((directive) => ({
    directive,
    key: column.key ? (column.key(directive) ?? Number.MAX_VALUE) : column.text(directive),
  }));
  keyed.sort((a, b) => direction * (typeof a.key === "number" ? a.key - Number(b.key) : byText(a.key, String(b.key))));
  sorted = keyed.map(({ directive }) => directive);
}

/**
 * @param {string} id
 * @param {MouseEvent} event
 */
function onRowClick(id, event) {
  if (event.target instanceof HTMLInputElement) return;
  if (event.shiftKey) {
    const [from, to] = [pivot ?? id, id]
      .map((end) => sorted.findIndex((each) => each.id === end))
      .sort((a, b) => a - b);
    return choose(sorted.slice(Math.max(from, 0), to + 1).map((each) => each.id));
  }
  pivot = id;
  if (event.ctrlKey || event.metaKey) return toggle(id);
  const span = spanOf(id);
  if (span !== null) return goTo(span);
  place(startOf(id) ?? view.from);
  choose([id]);
}

/** @param {Directive} directive */
function rowOf(directive) {
  const { id } = directive;
  const box = Object.assign(
    checkField(`choose-${id}`, view.chosen.has(id), () => toggle(id)),
    { ariaLabel: `Select ${titleOf(directive)}` },
  );
  const cells = COLUMNS.map(({ text }) => text(directive)).map((text) => element("td", { title: text }, text));
  const className = [view.chosen.has(id) && "chosen", !directive.enabled && "soft"].filter(Boolean).join(" ");
  return element(
    "tr",
    { id: `row-${id}`, className, onclick: (event) => onRowClick(id, event) },
    element("td", {}, box),
    ...cells,
  );
}

/** @param {Column} column */
function headOf(column) {
  const sortBy = () => {
    Object.assign(order, { column, direction: column === order.column ? -order.direction : 1 });
    refreshTable();
  };
  const ariaSort = column !== order.column ? null : order.direction > 0 ? "ascending" : "descending";
  return element("th", { ariaSort }, button(column.title, sortBy));
}

function showRows() {
  if (panel.hidden) return;
  const first = view.printing ? 0 : Math.max(0, Math.min(Math.floor(panel.scrollTop / ROW_HEIGHT), sorted.length) - 4);
  const shown = sorted.slice(first, view.printing ? Infinity : first + Math.ceil(panel.clientHeight / ROW_HEIGHT) + 8);
  table.style.margin = `${first * ROW_HEIGHT}px 0 ${(sorted.length - first - shown.length) * ROW_HEIGHT}px`;
  const isAll = sorted.length > 0 && sorted.every(({ id }) => view.chosen.has(id));
  const all = Object.assign(
    checkField("choose-all", isAll, (on) => choose(on ? sorted.map(({ id }) => id) : [])),
    { ariaLabel: "Select all" },
  );
  const head = element("thead", {}, element("tr", {}, element("th", {}, all), ...COLUMNS.map(headOf)));
  morph(table, [head, element("tbody", {}, ...shown.map(rowOf))]);
}

function refreshTable() {
  if (panel.hidden) return;
  sort();
  showRows();
}

export const isTableOpen = () => !panel.hidden;

export function toggleTable() {
  panel.hidden = !panel.hidden;
  update("plan");
  followChoice();
}

/** Scrolls to a directive that has been selected on the timeline. */
function followChoice() {
  const top = sorted.findIndex(({ id }) => view.chosen.has(id)) * ROW_HEIGHT;
  const isHidden = top < panel.scrollTop || top > panel.scrollTop + panel.clientHeight - 2 * ROW_HEIGHT;
  if (view.chosen.size === 1 && top >= 0 && isHidden) panel.scrollTop = top - ROW_HEIGHT;
  showRows();
}

export function addTable() {
  part("scroller").after(panel);
  panel.onscroll = showRows;
  listen(["plan", "run", "rows", "clock", "look"], refreshTable);
  listen(["selection", "violation"], followChoice);
}
