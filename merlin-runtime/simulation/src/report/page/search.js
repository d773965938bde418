// Narrows the page to the activities and resources that a text matches.

import { lazy, run } from "report/data.js";
import { part } from "report/dom.js";
import { counted } from "report/format.js";
import { filterPlots } from "report/plots.js";
import { goTo } from "report/selection.js";
import { spans } from "report/spans.js";
import { filterTimeline } from "report/timeline.js";
import { update, view } from "report/view.js";

export const searchBox = /** @type {HTMLInputElement} */ (part("search"));

const lowerDetails = lazy(() => spans.details().map((text) => text.toLowerCase()));
/** @type {number[]} In order of their starts. */
let found = [];

export function search() {
  const terms = searchBox.value
    .toLowerCase()
    .split(",")
    .map((term) => term.trim())
    .filter(Boolean);
  if (terms.length === 0) {
    found = [];
    filterTimeline(null);
    filterPlots(() => true);
    part("found").textContent = "";
    update("selection", { emphasis: null });
    return;
  }
  const matches = (/** @type {string | null} */ text) => terms.some((term) => text?.toLowerCase().includes(term));
  const types = run.types.map((type) => matches(type.name) || matches(type.subsystem));
  // Details are searched as the JSON they are stored in, so the terms are escaped alike.
  const escaped = terms.map((term) => JSON.stringify(term).slice(1, -1));
  const emphasis = new Uint8Array(spans.start.length);
  found = [];
  lowerDetails().forEach((details, span) => {
    if (!types[spans.type[span]] && !escaped.some((term) => details.includes(term))) return;
    emphasis[span] = 1;
    found.push(span);
  });
  found.sort((a, b) => spans.start[a] - spans.start[b]);
  filterTimeline(found);
  const resources = filterPlots(matches);
  part("found").textContent = `${counted(found.length, "activity", "activities")}, ${counted(resources, "resource")}`;
  update("selection", { emphasis });
}

export function addSearch() {
  searchBox.oninput = search;
  searchBox.onkeydown = (event) => {
    if (event.key !== "Enter" || found.length === 0) return;
    const place = view.span === null ? -1 : found.indexOf(view.span);
    goTo(found[event.shiftKey ? (place > 0 ? place : found.length) - 1 : (place + 1) % found.length]);
  };
}
