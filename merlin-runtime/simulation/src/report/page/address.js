// Keeps the view. What a link should carry is in the address, and the rest in the tab's history.

import { clocks } from "report/controls.js";
import { part } from "report/dom.js";
import { findSelection, nameSelection, revealSpan, revealViolation } from "report/navigation.js";
import { revealEntry } from "report/rules.js";
import { search, searchBox } from "report/search.js";
import { chooseTheme, chosenTheme } from "report/theme.js";
import { listen, show, update, view, whole } from "report/view.js";

const scrollers = () => [part("scroller"), part("side")];

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const [from, to, at] = ["from", "to", "at"].map((name) => Number(saved.get(name) ?? NaN));
  view.placed = at >= 0 && at <= whole() ? at : null;
  if (from < to && Number.isFinite(to - from)) show(from, to);
  else show(0, whole());
  update("clock", { clock: clocks().find((clock) => clock === saved.get("clock")) ?? clocks()[0] });
  searchBox.value = saved.get("search") ?? "";
  search();
  update("selection", findSelection(Object.fromEntries(saved)));
  update("rows", { pins: new Set(saved.getAll("pin")) });
  update("look");
}

function revealSelection() {
  revealViolation();
  if (view.span === null) revealEntry();
  else revealSpan(view.span);
}

export function writeAddress() {
  // A page in a notebook's frame has no address to change.
  if (location.protocol === "about:") return;
  const saved = new URLSearchParams();
  if (view.to - view.from < whole()) {
    saved.set("from", view.from.toFixed(0));
    saved.set("to", view.to.toFixed(0));
  }
  if (view.clock !== clocks()[0]) saved.set("clock", view.clock);
  if (searchBox.value) saved.set("search", searchBox.value);
  for (const name of view.pins) saved.append("pin", name);
  if (view.placed !== null) saved.set("at", String(view.placed));
  for (const [kind, name] of Object.entries(nameSelection())) saved.set(kind, name);
  const scrolls = scrollers().map((node) => node.scrollTop);
  const own = { folds: view.folds, borrowed: view.borrowed, theme: chosenTheme(), scrolls };
  history.replaceState({ ...history.state, own }, "", `#${saved}`);
}

export function addAddress() {
  const own = history.state?.own;
  if (own) {
    Object.assign(view, { folds: own.folds, borrowed: own.borrowed });
    chooseTheme(own.theme);
  }
  readAddress();
  if (own) scrollers().forEach((node, index) => (node.scrollTop = own.scrolls[index]));
  else revealSelection();

  // Browsers limit how often the address may change.
  let timer = 0;
  const writeSoon = () => {
    clearTimeout(timer);
    timer = window.setTimeout(writeAddress, 250);
  };
  listen(["run", "rows", "range", "clock", "selection", "violation", "look"], writeSoon);
  listen(["cursor"], () => view.cursor === view.placed && writeSoon());
  for (const node of scrollers()) node.addEventListener("scroll", writeSoon);
  addEventListener("hashchange", () => {
    readAddress();
    revealSelection();
  });
}
