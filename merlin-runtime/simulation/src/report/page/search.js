// Narrows the page to the activities, resources and constraints that some words match.

import { remembered, run } from "report/data.js";
import { focus, part } from "report/dom.js";
import { counted } from "report/format.js";
import { goTo } from "report/navigation.js";
import { detailsOf, spans, trackOf } from "report/spans.js";
import { nextPlace } from "report/stepping.js";
import { lineage } from "report/timeline.js";
import { deselect, listen, update, view } from "report/view.js";
import { inOrder, isSelected, rules, selectViolation, violationOf } from "report/violations.js";

/** @import { Plot } from "report/data.js" */

/** The modes of a resource with more bytes of labels than this are not searched. */
const MOST_LABELS = 10_000;

export const searchBox = /** @type {HTMLInputElement} */ (part("search"));

/**
 * Drops case and accents, however they are encoded, and the commas of a name or a large number.
 * @param {string} text
 */
export function plain(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{M}|(?<=\d),(?=\d{3})/gu, "")
    .replace(/[,\s]+/g, " ")
    .toLowerCase();
}

/**
 * A test for some words in a row. A number matches only whole, so that 3 does not find 30.
 * @param {string} words
 */
function pattern(words) {
  const escaped = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`${/^\d/.test(words) ? "(?<![\\d.])" : ""}${escaped}${/\d$/.test(words) ? "(?!\\.?\\d)" : ""}`);
}

/**
 * Which of some plain texts a query matches. Each alternative must be there as it is written or, if
 * no text has it so, word by word.
 * @param {string} query
 * @param {string[]} texts
 */
export function matches(query, texts) {
  const matched = new Uint8Array(texts.length);
  for (const alternative of plain(query)
    .split("|")
    .map((each) => each.trim())
    .filter(Boolean)) {
    const phrase = pattern(alternative);
    const tests = texts.some((text) => phrase.test(text)) ? [phrase] : alternative.split(" ").map(pattern);
    texts.forEach((text, index) => (matched[index] ||= Number(tests.every((test) => test.test(text)))));
  }
  return matched;
}

/** What the panel shows of each span, in words. Most spans are like others, so each text is made once. */
const spanTexts = remembered((/** @type {typeof spans} */ columns) => {
  /** @type {Map<string, number>[]} */
  const known = run.types.map(() => new Map());
  /** @type {string[]} */
  const texts = [];
  const places = columns.details().map((details, span) => {
    const type = columns.type[span];
    if (!known[type].has(details)) {
      const { directive, name, given, computed } = detailsOf(span);
      const parts = [run.types[type].name, run.types[type].subsystem, name, directive && `directive ${directive}`];
      const fields = [...given, ...computed].map((field) => field.join(" "));
      known[type].set(details, texts.push(plain([...parts.filter(Boolean), ...fields].join(" · "))) - 1);
    }
    return known[type].get(details) ?? 0;
  });
  return { texts, places };
});

/** @param {Plot} plot */
function plotText(plot) {
  const labels = plot.kind === "modes" && plot.labels[1] <= MOST_LABELS ? run.blocks.lines(plot.labels) : [];
  return plain([plot.name, ...labels.map((label) => JSON.parse(label))].join(" · "));
}

/** @param {string} query */
function find(query) {
  const { texts, places } = spanTexts(spans);
  const matched = matches(query, [...texts, ...run.plots.map(plotText), ...rules.map((rule) => plain(rule.name))]);
  /** @type {(named: { name: string }[], first: number) => Set<string>} */
  const names = (named, first) => new Set(named.filter((_, index) => matched[first + index]).map(({ name }) => name));
  const hasSpan = Uint8Array.from(places, (place) => matched[place]);
  const found = [...hasSpan.keys()].filter((span) => hasSpan[span]).sort((a, b) => spans.start[a] - spans.start[b]);
  const tracks = new Set([...new Set(found.map((span) => trackOf[span]))].flatMap(lineage));
  return {
    spans: found,
    hasSpan,
    tracks,
    plots: names(run.plots, texts.length),
    rules: names(rules, texts.length + run.plots.length),
  };
}

function tally() {
  if (!view.found) return "";
  const { spans, plots, rules } = view.found;
  const counts = [
    spans.length > 0 && counted(spans.length, "activity", "activities"),
    plots.size > 0 && counted(plots.size, "resource"),
    rules.size > 0 && counted(rules.size, "constraint"),
  ];
  return counts.filter(Boolean).join(", ") || "Nothing found";
}

export function search() {
  view.found = /[^\s,|]/.test(searchBox.value) ? find(searchBox.value) : null;
  part("found").textContent = tally();
}

/**
 * Goes to the next activity that was found or, if there are none, the next violation.
 * @param {1 | -1} direction
 */
function step(direction) {
  const { found } = view;
  if (!found) return;
  const violations = inOrder(rules.filter((rule) => found.rules.has(rule.name)));
  const count = found.spans.length || violations.length;
  if (count === 0) return;
  let place;
  if (found.spans.length > 0) {
    place = nextPlace(
      found.spans,
      direction,
      (span) => [spans.start[span], spans.end[span]],
      (span) => span === view.span,
    );
    goTo(found.spans[place]);
  } else {
    place = nextPlace(
      violations,
      direction,
      ({ rule, index, from }) => [from, rule.ends[index]],
      ({ rule, index }) => isSelected(rule, index),
    );
    selectViolation(violationOf(violations[place].rule, violations[place].index));
  }
  part("found").textContent = `${(place + 1).toLocaleString("en")} of ${count.toLocaleString("en")}`;
}

export function addSearch() {
  listen(["run"], search);
  searchBox.oninput = () => {
    for (const key of view.folds.keys()) if (key.startsWith("found ")) view.folds.delete(key);
    search();
    update("rows");
  };
  searchBox.onkeydown = (event) => {
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // Each press takes back one thing: the selection, then the words, then the focus.
    event.preventDefault();
    if (view.span !== null || view.violation) return deselect();
    if (!searchBox.value) return focus(part("scroller"));
    searchBox.value = "";
    searchBox.dispatchEvent(new Event("input"));
  };
}
