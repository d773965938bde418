// The panel that describes the selected activity.

import { appendSome, definitions, element, note, part } from "report/dom.js";
import { formatLength, formatTime } from "report/format.js";
import { detailsOf, spans, typeOf } from "report/spans.js";
import { reveal } from "report/timeline.js";
import { frame, listen, update, view } from "report/view.js";

/**
 * Selects a span and brings it into sight.
 * @param {number} span
 */
export function goTo(span) {
  const [start, end] = [spans.start[span], spans.end[span]];
  if (end < view.from || start > view.to) frame(start, end);
  update("selection", { span });
  reveal(span);
}

/**
 * @param {number[]} list
 * @param {number} batch How many to show at first.
 */
export function spanLinks(list, batch = 12) {
  const links = element("div", { className: "links" });
  appendSome(links, list.length, batch, (index) =>
    element("button", { className: "link", onclick: () => goTo(list[index]) }, typeOf(list[index]).name),
  );
  return links;
}

/** @param {number} span */
function describe(span) {
  const { name, subsystem, description } = typeOf(span);
  const details = detailsOf(span);
  const [start, end, parent] = [spans.start[span], spans.end[span], spans.parent[span]];
  /** @type {[string, string | null][]} */
  const facts = [
    ["Name", details.name],
    ["Directive", details.directive],
    ["Subsystem", subsystem],
    ["Start", formatTime(start, view.clock)],
    ["End", spans.unfinished[span] ? "unfinished" : formatTime(end, view.clock)],
    ["Duration", (spans.unfinished[span] ? "at least " : "") + formatLength(end - start)],
  ];
  const children = [];
  for (let other = span + 1; other < spans.parent.length; other++) {
    if (spans.parent[other] === span) children.push(other);
  }
  const close = element("button", { ariaLabel: "Close", onclick: () => update("selection", { span: null }) }, "×");
  /** @type {(title: string, present: unknown, body: Node) => Node[]} */
  const section = (title, present, body) => (present ? [element("h3", {}, title), body] : []);
  return [
    element("h2", {}, name, close),
    ...(description ? [note(description)] : []),
    definitions(facts.flatMap(([label, value]) => (value === null ? [] : [[label, value]]))),
    ...section("Arguments", details.given.length, definitions(details.given)),
    ...section("Computed attributes", details.computed.length, definitions(details.computed)),
    ...section("Parent", parent >= 0, spanLinks(parent >= 0 ? [parent] : [])),
    ...section("Children", children.length, spanLinks(children)),
  ];
}

export function addSelection() {
  const panel = part("selection");
  /** @type {number | null} */
  let shown = null;
  listen(["selection", "clock"], () => {
    panel.hidden = view.span === null;
    if (view.span !== null) panel.replaceChildren(...describe(view.span));
    if (view.span !== shown) panel.parentElement?.scrollTo(0, 0);
    shown = view.span;
  });
}
