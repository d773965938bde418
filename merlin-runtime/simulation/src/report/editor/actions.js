// What can be done to the selected directives, by button or by key.

import { choose, chosen, chosenStarts } from "editor/choice.js";
import { exact, idOf } from "editor/server.js";
import { change, directives, lengthOf, planStart, startOf } from "editor/session.js";
import { bind } from "report/keys.js";
import { directiveOf } from "report/spans.js";
import { tickStep } from "report/ticks.js";
import { view, whole } from "report/view.js";

export const chosenIds = () => chosen().map(({ id }) => exact(id));

/** @param {object[]} edits */
const edit = (edits) => (chosen().length > 0 ? change("edit", { edits }) : null);

/** The step by which a key moves a directive, which suits the zoom. */
const nudge = () => tickStep((view.to - view.from) / 400);

/** Copies go to the cursor if one has been placed, and otherwise right after their originals, or before if there is no room. */
export async function copyChosen() {
  const [first, last] = chosenStarts();
  const end = chosen().reduce((end, { id }) => Math.max(end, (startOf(id) ?? first) + (lengthOf(id) ?? 0)), last);
  const length = Math.max(end - first, nudge());
  const beside = last + length < whole() ? length : -Math.min(length, first - planStart());
  const result = await edit([
    { op: "copy", ids: chosenIds(), by: view.placed === null ? beside : view.placed - first },
  ]);
  if (result?.added) choose(result.added.map(idOf));
}

export function switchChosen() {
  const enabled = chosen().every((directive) => !directive.enabled);
  edit(chosenIds().map((id) => ({ op: "set", id, enabled })));
}

export async function removeChosen() {
  if (await edit([{ op: "remove", ids: chosenIds() }])) choose([]);
}

/** Those that a search has found, or else all. */
export function chooseAll() {
  choose(view.found ? view.found.spans.flatMap((span) => directiveOf(span) ?? []) : directives.keys());
}

export function addActions() {
  const shift = (/** @type {number} */ by) => edit([{ op: "shift", ids: chosenIds(), by }]);
  bind("Move the selected directives earlier or later", { "[": () => shift(-nudge()), "]": () => shift(nudge()) });
  bind("Copy them, to the cursor if it has been placed", { c: copyChosen });
  bind("Switch them off or on", { x: switchChosen });
  bind("Delete them", { Delete: removeChosen, Backspace: removeChosen });
  bind("Select all directives, or all that a search has found", { "Ctrl+a": chooseAll });
}
