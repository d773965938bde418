// Which directives are selected. The report's own selection is the last of them.

import { forgetRefusals } from "editor/fields.js";
import { isProposing } from "editor/pictures.js";
import { directives, startOf } from "editor/session.js";
import { directiveOf, spanOf } from "report/spans.js";
import { listen, update, view } from "report/view.js";

let isChoosing = false;

/** The selected directives that can be edited. */
export const chosen = () => (isProposing() ? [] : [...view.chosen].flatMap((id) => directives.get(id) ?? []));

/** @param {Iterable<string>} ids */
export function choose(ids) {
  const all = new Set(ids);
  isChoosing = true;
  forgetRefusals();
  update("selection", { chosen: all, span: all.size === 1 ? spanOf([...all][0]) : null });
  isChoosing = false;
}

/** @param {string} id */
export const toggle = (id) => choose(view.chosen.symmetricDifference(new Set([id])));

/** The first and the last of the starts of the selected directives. */
export function chosenStarts() {
  const starts = chosen()
    .flatMap(({ id }) => startOf(id) ?? [])
    .sort((a, b) => a - b);
  return [starts[0] ?? 0, starts.at(-1) ?? 0];
}

/** A click, a search or a link selects a span, and with it its directive. */
function followSpan() {
  if (isChoosing || (view.span === null && view.chosen.size > 1)) return;
  const id = view.span === null ? null : directiveOf(view.span);
  forgetRefusals();
  view.chosen = new Set(id === null ? [] : [id]);
}

export function addChoice() {
  followSpan();
  listen(["selection"], followSpan);
  listen(["violation"], () => view.chosen.clear());
  // A directive that has just been added gets its span only with the next run.
  listen(
    ["run"],
    () => view.span === null && view.chosen.size === 1 && spanOf([...view.chosen][0]) !== null && choose(view.chosen),
  );
}
