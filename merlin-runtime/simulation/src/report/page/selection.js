// The panel that describes the selected activity.

import { appendSome, button, definitions, element, focus, note, part, refill } from "report/dom.js";
import { formatLength, formatTime } from "report/format.js";
import { goTo } from "report/navigation.js";
import { detailsOf, fateOf, nameOf, spans, typeOf } from "report/spans.js";
import { listen, update, view } from "report/view.js";

/**
 * @param {number[]} list
 * @param {number} batch How many to show at first.
 */
export function spanLinks(list, batch = 12) {
  const links = element("div", { className: "links" });
  appendSome(links, list.length, batch, (index) => {
    const span = list[index];
    const title = `${typeOf(span).name} at ${formatTime(spans.start[span], view.clock)}`;
    return button(nameOf(span), () => goTo(span), { className: "link", title });
  });
  return links;
}

/** @param {number} span */
function describe(span) {
  const { name, subsystem, description } = typeOf(span);
  const details = detailsOf(span);
  const [start, end, parent] = [spans.start[span], spans.end[span], spans.parent[span]];
  /** @type {(facts: [string, string | null][]) => HTMLElement} */
  const known = (facts) => definitions(facts.flatMap(([label, value]) => (value === null ? [] : [[label, value]])));
  // The editor has a form for these parts.
  const planned = (/** @type {(Node | string)[]} */ ...parts) => element("div", { className: "planned" }, ...parts);
  const children = [];
  for (let other = span + 1; other < spans.parent.length; other++) {
    if (spans.parent[other] === span) children.push(other);
  }
  const close = button("×", () => update("selection", { span: null }), { ariaLabel: "Close", className: "close" });
  /** @type {(title: string, present: unknown, body: Node) => Node[]} */
  const section = (title, present, body) => (present ? [element("h3", {}, title), body] : []);
  return [
    planned(
      element("h2", {}, name, close),
      description ? note(description) : "",
      known([
        ["Name", details.name],
        ["Directive", details.directive],
        ["Subsystem", subsystem],
      ]),
      ...section("Arguments", details.given.length, definitions(details.given)),
    ),
    element("h3", {}, "In the run"),
    known([
      ["Start", formatTime(start, view.clock)],
      ["End", fateOf(span) ?? formatTime(end, view.clock)],
      [
        "Duration",
        span >= spans.firstIdle ? null : (spans.unfinished[span] ? "at least " : "") + formatLength(end - start),
      ],
    ]),
    ...section("Computed attributes", details.computed.length, definitions(details.computed)),
    ...section("Parent", parent >= 0, spanLinks(parent >= 0 ? [parent] : [])),
    ...section("Children", children.length, spanLinks(children)),
  ];
}

export function addSelection() {
  const panel = part("selection");
  const show = () => {
    if (view.span === null && panel.contains(document.activeElement)) focus(part("scroller"));
    panel.hidden = view.span === null;
    if (view.span !== null) refill(panel, describe(view.span));
  };
  listen(["run", "clock", "violation"], show);
  listen(["selection"], () => {
    show();
    if (view.span !== null) panel.parentElement?.scrollTo(0, 0);
  });
}
