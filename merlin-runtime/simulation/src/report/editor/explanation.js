// Why a resource has its value at the time that was clicked.

import { choose } from "editor/choice.js";
import { titleOf } from "editor/inspector.js";
import { isProposing } from "editor/pictures.js";
import { call, failureOf, newId } from "editor/server.js";
import { directives, model, planStart, status } from "editor/session.js";
import { run } from "report/data.js";
import { button, element, note, part, refill } from "report/dom.js";
import { bind, focusedContent } from "report/keys.js";
import { goTo } from "report/navigation.js";
import { redated } from "report/parse.js";
import { claims, cursorAt } from "report/pointer.js";
import { spanOf } from "report/spans.js";
import { listen, place, view } from "report/view.js";

/** In milliseconds, how long edits must pause before the question is asked again. */
const PAUSE = 300;

const panel = element("section", { id: "explanation", hidden: true, ariaLive: "polite" });

/** @type {{ resource: string, time: number, id: string, revision: number } | null} Its time counts from the plan's start. */
let question = null;

function close() {
  question = null;
  panel.hidden = true;
}

/** @param {string} piece Such as "directive 15". */
function linked(piece) {
  const directive = directives.get(/^directive (-?\d+)$/.exec(piece)?.[1] ?? "");
  if (!directive) return piece;
  const show = () => {
    const span = spanOf(directive.id);
    return span === null ? choose([directive.id]) : goTo(span);
  };
  return button(titleOf(directive), show, { className: "link" });
}

/**
 * A line of the program's answer, with its times on the reader's clock and its directives as links.
 * @param {string} text
 */
function lineOf(text) {
  const [, indent, bullet, words, source = ""] = /^( *)(\* )?(.*?)(?:, at (\S+:\d+:\d+))?:?$/s.exec(text) ?? [];
  const dated = redated(words, view.clock);
  const className = bullet ? "effect soft" : words.includes(" = ") ? "factor" : "soft";
  const line = element("p", { className, title: source }, ...dated.split(/(directive -?\d+):?/).map(linked));
  line.style.marginLeft = `${Math.min(indent.length, 16) * 5}px`;
  return line;
}

/**
 * @param {string} resource
 * @param {number} time
 */
async function ask(resource, time) {
  const earlier = question;
  const own = (question = { resource, time, id: newId(), revision: status.revision });
  const show = (/** @type {Node[]} */ body) =>
    refill(panel, [
      element("h2", {}, "Why this value", button("×", close, { className: "close", ariaLabel: "Close" })),
      ...body,
    ]);
  if (earlier?.resource !== resource || earlier.time !== time) show([note("Tracing the value…")]);
  panel.hidden = false;
  try {
    if (earlier) await call("cancel", { id: earlier.id });
    const { text } = await call("explain", { resource, time }, { id: own.id });
    if (question === own)
      show(
        text
          .split("\n")
          .filter((/** @type {string} */ line) => line.trim())
          .map(lineOf),
      );
  } catch (error) {
    if (question === own) show([element("p", { className: "complaint bad" }, failureOf(error).message)]);
  }
}

/**
 * @param {string} plot The name of a resource, or of one of its fields.
 * @param {number} time
 */
function explain(plot, time) {
  const resource = model.resources.findLast(({ name }) => plot.startsWith(`${name}.`));
  place(time);
  ask(model.resources.some(({ name }) => name === plot) ? plot : (resource?.name ?? plot), time - planStart());
  panel.scrollIntoView({ block: "nearest" });
}

export function addExplanation() {
  part("side").prepend(panel);
  claims.push((press, { content: { resource } }, _, usual) =>
    resource && !isProposing() ? { ...usual, click: () => explain(resource, cursorAt(press)) } : null,
  );
  bind("Explain the row's value at the cursor", {
    e() {
      const resource = focusedContent()?.resource;
      if (resource && !isProposing()) explain(resource, view.cursor ?? Math.round((view.from + view.to) / 2));
    },
  });
  let timer = 0;
  listen(["run"], () => {
    clearTimeout(timer);
    if (isProposing()) close();
    panel.ariaBusy = String(question !== null && question.revision !== status.revision);
    if (run.excerpt || panel.ariaBusy === "false") return;
    timer = window.setTimeout(
      () => question && ask(question.resource, question.time).then(() => (panel.ariaBusy = "false")),
      PAUSE,
    );
  });
  listen(["cursor"], () => view.placed === null && close());
}
