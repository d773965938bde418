// Forms for arguments and for the configuration, made from their schemas.

import {
  checkField,
  choiceField,
  complaints,
  labelled,
  lengthFrom,
  lengthText,
  refuse,
  textField,
} from "editor/fields.js";
import { exact, isExact, parseJson } from "editor/server.js";
import { button, element } from "report/dom.js";

/** @import { Problem } from "editor/server.js" */

/**
 * @typedef {{ metadata?: { unit?: { value: string }, description?: { value: string } } } & (
 *   { type: "real" | "int" | "boolean" | "string" | "path" | "duration" } |
 *   { type: "variant", variants: { key: string, label: string }[] } |
 *   { type: "series", items: Schema } | { type: "struct", items: Record<string, Schema> })} Schema
 * @typedef {{ name: string, schema: Schema, required: boolean, default?: unknown, range: string | null,
 *   varies?: boolean }} Parameter It varies if the directives that share the form do not agree on it.
 *
 * @typedef {object} Slot A place for a value.
 * @property {string} id
 * @property {string} label
 * @property {Schema} schema
 * @property {string[]} path
 * @property {any} given Undefined if it is left at its default.
 * @property {any} usual Its default, if it has one.
 * @property {Problem[]} problems Those of the whole form.
 * @property {Setter} set
 * @property {string | null} [range]
 * @property {boolean} [varies]
 * @property {Node} [extra]
 *
 * @typedef {(path: string[], value: unknown, field: string) => void} Setter No value means the default.
 */

/** @param {unknown} value */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !isExact(value);

/**
 * The variants, if this is the struct that stands for an enum with data.
 * @param {Schema} schema
 */
function unionOf(schema) {
  if (schema.type !== "struct") return null;
  const { kind, ...rest } = schema.items;
  const names = Object.keys(rest);
  return kind?.type === "variant" &&
    names.length > 0 &&
    names.every((name) => kind.variants.some(({ key }) => key === name))
    ? kind
    : null;
}

/**
 * A value to begin from.
 * @param {Schema} schema
 * @returns {unknown}
 */
export function blank(schema) {
  if (schema.type === "variant") return schema.variants[0]?.key;
  if (schema.type !== "struct")
    return { real: 0, int: 0, duration: 0, boolean: false, string: "", path: "", series: [] }[schema.type];
  const union = unionOf(schema);
  if (union) return variantOf(schema, union.variants[0].key);
  return Object.fromEntries(Object.entries(schema.items).map(([name, item]) => [name, blank(item)]));
}

/**
 * @param {Schema & { type: "struct" }} schema
 * @param {string} kind
 */
const variantOf = ({ items }, kind) => ({ kind, ...(Object.hasOwn(items, kind) && { [kind]: blank(items[kind]) }) });

/**
 * A copy of a value with one part replaced, or removed.
 * @param {any} whole
 * @param {string[]} path
 * @param {unknown} part
 * @param {any} usual What a struct that is not there starts from.
 * @returns {any}
 */
export function replaced(whole, [name, ...rest], part, usual = undefined) {
  if (name === undefined) return part;
  whole ??= usual ?? {};
  const inner = replaced(whole[name], rest, part, usual?.[name]);
  if (Array.isArray(whole)) return whole.with(Number(name), inner);
  const entries = Object.entries({ ...whole, [name]: inner });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * @param {unknown} value
 * @param {Schema} schema
 */
export function textOf(value, schema) {
  if (value === undefined) return "";
  if (value === null) return "none";
  if (schema.type === "duration" && typeof value === "number") return lengthText(value);
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * What does not fit the schema goes as text, for the model to refuse in its own words.
 * @param {string} text
 * @param {Slot} slot
 */
function valueOf(text, { schema, usual }) {
  const isText = schema.type === "string" || schema.type === "path";
  if (text === "" && (usual !== undefined || !isText)) return undefined;
  if (text === "none" && (!isText || usual === null)) return null;
  if (isText) return text;
  if (schema.type === "duration") return lengthFrom(text);
  const unit = schema.metadata?.unit?.value;
  const number = unit && text.endsWith(unit) ? text.slice(0, -unit.length).trim() : text;
  if (/^-?\d+$/.test(number)) return exact(number);
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(number) && Number.isFinite(Number(number))
    ? Number(number)
    : text;
}

/**
 * The validations that name this place or, if it has no controls within, a part of it.
 * @param {Slot} slot
 */
function warningsOf({ problems, path }, withParts = false) {
  const isHere = (/** @type {string[]} */ field) =>
    path.every((name, at) => String(field[at + 1]) === name) && (withParts || field.length === path.length + 1);
  return problems.filter(({ fields }) => fields.some(isHere)).map(({ message }) => message);
}

/**
 * A part of a struct has a default of its own. One of a list or a variant changes the whole.
 * @param {Slot} slot
 * @param {string} name
 * @param {Schema} schema
 * @param {any} [whole] The list or the variant.
 * @returns {Slot}
 */
function partOf(slot, name, schema, whole) {
  const { id, path, problems } = slot;
  const common = { id: `${id}.${name}`, label: name, schema, path: [...path, name], problems };
  if (whole === undefined) return { ...common, given: slot.given?.[name], usual: slot.usual?.[name], set: slot.set };
  /** @type {Setter} */
  const set = (own, value, field) => slot.set(path, replaced(whole, own.slice(path.length), value ?? null), field);
  return { ...common, given: whole[name], usual: undefined, set };
}

/**
 * @param {Slot} slot
 * @param {Node[]} body
 */
function nested(slot, ...body) {
  const hint = slot.schema.metadata?.description?.value;
  const summary = element(
    "summary",
    {},
    element("b", {}, slot.label),
    element("span", { className: "soft" }, hint ?? ""),
  );
  const open = slot.given !== undefined || slot.id.startsWith("arguments") || slot.path.length > 1;
  const details = element("details", { open }, summary, ...complaints(slot.id, warningsOf(slot)), ...body);
  return element("div", { className: "nested", id: slot.id }, details, slot.extra ?? resetButton(slot) ?? "");
}

/** @param {Slot} slot */
function resetButton({ id, label, schema, given, usual, path, set }) {
  if (given === undefined || usual === undefined || JSON.stringify(given) === JSON.stringify(usual)) return null;
  const title = `Back to the default${isRecord(usual) ? "" : `, ${textOf(usual, schema)}`}`;
  return button("↺", () => set(path, undefined, id), { className: "small", title, ariaLabel: `Reset ${label}` });
}

/**
 * @param {Slot} slot
 * @param {Schema} item
 * @param {unknown[]} list
 */
function listForm(slot, item, list) {
  const setList = (/** @type {unknown[]} */ next) => slot.set(slot.path, next, slot.id);
  const entries = list.map((_, index) => {
    const extra = button("×", () => setList(list.toSpliced(index, 1)), {
      className: "small",
      ariaLabel: `Remove item ${index + 1}`,
    });
    return formOf({ ...partOf(slot, String(index), item, list), label: String(index + 1), extra });
  });
  // The last item is known to be acceptable, where a blank one might not be.
  return nested(
    slot,
    ...entries,
    button("Add an item", () => setList([...list, list.at(-1) ?? blank(item)]), { className: "link" }),
  );
}

/**
 * @param {Slot} slot
 * @param {Schema & { type: "struct" }} schema
 * @param {any} value
 */
function structForm(slot, schema, value) {
  const union = unionOf(schema);
  if (!union) {
    const whole = isRecord(slot.usual) ? undefined : value;
    return nested(slot, ...Object.entries(schema.items).map(([name, item]) => formOf(partOf(slot, name, item, whole))));
  }
  const [kind, id] = [typeof value === "string" ? value : value.kind, `${slot.id}.kind`];
  const choice = choiceField(
    id,
    union.variants.map(({ key, label }) => [key, label]),
    kind,
    (next) => slot.set(slot.path, variantOf(schema, next), id),
  );
  const data = Object.hasOwn(schema.items, kind) ? [formOf(partOf(slot, kind, schema.items[kind], value))] : [];
  return nested(slot, labelled("kind", choice), ...data);
}

/**
 * A field for any JSON.
 * @param {string} id
 * @param {unknown} value
 * @param {(value: any) => unknown} commit
 * @param {number} [lines]
 */
export function jsonField(id, value, commit, lines) {
  const read = (/** @type {string} */ text) => {
    try {
      commit(text ? parseJson(text) : undefined);
    } catch (error) {
      refuse(id, String(error));
    }
  };
  return textField(id, JSON.stringify(value, null, lines && 2) ?? "", read, { lines });
}

/** @param {Slot} slot */
function controlOf(slot) {
  const { id, schema, given, usual, path } = slot;
  const [value, set] = [given === undefined ? usual : given, (/** @type {unknown} */ next) => slot.set(path, next, id)];
  if (schema.type === "boolean" && typeof value === "boolean" && usual !== null) return checkField(id, value, set);
  if (schema.type === "boolean" || schema.type === "variant") {
    const known = schema.type === "variant" ? schema.variants.map(({ key }) => key) : [true, false];
    const options = [...new Set([...known, value ?? null, ...(usual === null ? [null] : [])])];
    return choiceField(
      id,
      options.map((each) => [JSON.stringify(each), each === null && slot.varies ? "various" : textOf(each, schema)]),
      JSON.stringify(value ?? null),
      (next) => set(JSON.parse(next)),
    );
  }
  if (schema.type !== "series" && schema.type !== "struct") {
    const placeholder = slot.varies ? "various" : usual === undefined ? "required" : textOf(usual, schema);
    return textField(id, textOf(given, schema), (text) => set(valueOf(text, slot)), { placeholder });
  }
  if (value === undefined || value === null)
    return button("Give a value", () => set(blank(schema)), { id, className: "link" });
  return jsonField(id, value, set);
}

/**
 * @param {Slot} slot
 * @returns {HTMLElement}
 */
function formOf(slot) {
  const { schema, range } = slot;
  const value = slot.given === undefined ? slot.usual : slot.given;
  if (schema.type === "series" && Array.isArray(value)) return listForm(slot, schema.items, value);
  if (
    schema.type === "struct" &&
    Object.keys(schema.items).length > 0 &&
    (isRecord(value) || (unionOf(schema) && typeof value === "string"))
  ) {
    return structForm(slot, schema, value);
  }
  const hint = [schema.metadata?.description?.value, range && `Must be ${range}.`].filter(Boolean).join(" ");
  const extra = slot.extra ?? resetButton(slot) ?? false;
  return labelled(slot.label, controlOf(slot), {
    unit: schema.metadata?.unit?.value,
    hint,
    warnings: warningsOf(slot, true),
    extra,
  });
}

/**
 * @param {string} id
 * @param {Parameter[]} parameters
 * @param {Record<string, unknown>} given
 * @param {Problem[]} problems
 * @param {Setter} set
 */
export function form(id, parameters, given, problems, set) {
  const fields = parameters.map(({ name, schema, default: usual, range, varies }) =>
    formOf({
      id: `${id}.${name}`,
      label: name,
      schema,
      path: [name],
      given: given[name],
      usual: varies ? undefined : usual,
      range,
      varies,
      problems,
      set,
    }),
  );
  const general = problems
    .filter(({ fields }) => !fields.some((field) => field.length > 1))
    .map(({ message }) => message);
  return element("div", { className: "form", id }, ...complaints(id, general), ...fields);
}

/**
 * The same values as text, for what a form cannot say.
 * @param {string} id
 * @param {Record<string, unknown>} given
 * @param {(given: unknown) => unknown} commit
 */
export function asJson(id, given, commit) {
  const field = jsonField(id, given, (value) => commit(value ?? {}), 6);
  field.ariaLabel = "JSON";
  return element(
    "details",
    { className: "json" },
    element("summary", { className: "soft" }, "As JSON"),
    field,
    ...complaints(id),
  );
}
