// The page's copy of the plan. The program holds the real one, so every change goes there and comes back.

import { call, failureOf, idOf } from "editor/server.js";
import { run } from "report/data.js";
import { button, element, notice } from "report/dom.js";
import { between } from "report/format.js";
import { originOf } from "report/parse.js";
import { spanOf, spans } from "report/spans.js";
import { update } from "report/view.js";

/** @import { Parameter } from "editor/form.js" */
/** @import { Failure, Problem } from "editor/server.js" */

/**
 * @typedef {object} Directive
 * @property {string} id
 * @property {string} type
 * @property {string} name
 * @property {number} offset
 * @property {{ id: string | null, edge: "start" | "end" }} anchor
 * @property {boolean} enabled
 * @property {Record<string, unknown>} arguments
 *
 * @typedef {{ name: string, description: string | null, subsystem: string | null, parameters: Parameter[] }} ActivityType
 * @typedef {{ revision: number, saved_revision: number, file: string, unsaved: boolean, undo: string | null,
 *   redo: string | null, conflicts: string[], unreadable: string | null, notice: string | null }} Status
 */

/** In milliseconds, how often to try again when the program does not answer. */
const RETRY = 1500;

/** @type {{ configuration: Parameter[], activity_types: ActivityType[], resources: { name: string }[], goals?: unknown }} */
export let model;
/** @type {Status} */
export let status;
/** @type {{ name: string, start: string, duration: number, configuration: Record<string, unknown> }} */
export let plan;
/** @type {Problem[]} The validations that the plan fails. */
export let problems = [];
export let isOffline = false;

/** @type {Map<string, Directive>} */
export const directives = new Map();
/** @type {Map<string, number | null>} From the plan's start. Null is a start that only a run can tell. */
const starts = new Map();

/** @type {number[]} */
let origin;

/** Where the plan starts on the page's axis, which is that of the run. */
export const planStart = () => between(run.origin, origin);

/** @param {string} name */
export const typeNamed = (name) => model.activity_types.find((type) => type.name === name);

/**
 * When a directive starts on the page's axis, if that is known.
 * @param {string} id
 */
export function startOf(id) {
  const start = starts.get(id);
  if (typeof start === "number") return start + planStart();
  const span = spanOf(id);
  return span === null || span >= spans.firstIdle ? null : spans.start[span];
}

/**
 * How long it lasts in the run that is shown, if that is known.
 * @param {string} id
 */
export function lengthOf(id) {
  const span = spanOf(id);
  return span === null ? null : spans.end[span] - spans.start[span];
}

/**
 * A directive's id, and those of the directives that it hangs on in turn.
 * @param {string} id
 */
export function chainOf(id) {
  const chain = [];
  for (let link = directives.get(id); link; link = directives.get(link.anchor.id ?? "")) chain.push(link.id);
  return chain;
}

/** @param {any} answer That of the method `plan`. */
function takePlan({ plan: next, partial, removed, starts: times, problems: failed, ...rest }) {
  if (!partial) directives.clear();
  for (const id of removed) directives.delete(idOf(id));
  for (const { id, anchor, ...fields } of next.directives) {
    directives.set(idOf(id), {
      ...fields,
      id: idOf(id),
      anchor: { ...anchor, id: anchor.id === null ? null : idOf(anchor.id) },
    });
  }
  for (const [id, time] of times) starts.set(idOf(id), time);
  [status, plan, problems, origin] = [rest, next, failed, originOf(next.start)];
}

export async function openSession() {
  model = await call("describe");
  takePlan(await call("plan"));
}

/** @param {boolean} offline */
function noteContact(offline) {
  if (isOffline === offline) return;
  isOffline = offline;
  update("plan");
}

let queue = Promise.resolve();

/**
 * Changes reach the program in the order in which they were made.
 * @template T
 * @param {() => Promise<T>} work
 */
function inTurn(work) {
  const done = queue.then(work);
  queue = done.then(
    () => {},
    () => {},
  );
  return done;
}

/** @type {((revision: number) => Promise<unknown>)[]} Each is told of a revision early, and is shown along with it. */
export const preparations = [];

/** @param {number} revision */
async function catchUp(revision) {
  if (revision <= status.revision) return;
  const [answer] = await Promise.all([
    call("plan", { since: status.revision }),
    ...preparations.map((prepare) => prepare(revision)),
  ]);
  takePlan(answer);
  update("plan");
}

/**
 * Says why something was not done, unless it is for want of the program, which is said anyway.
 * @param {string} lead
 * @param {Failure} failure
 */
export function complain(lead, { kind, message }) {
  if (kind === "offline") return noteContact(true);
  const close = button("×", () => notice("refusal", "bad"), { className: "close", ariaLabel: "Close" });
  notice("refusal", "bad", element("b", {}, lead), element("span", { className: "cause" }, message), close);
}

/**
 * Calls a method that changes the plan or its status. Gives its result, or null if it is refused.
 * @param {string} method
 * @param {object} params
 * @param {(failure: Failure) => void} onRefusal
 * @returns {Promise<(Status & { added?: unknown[] }) | null>}
 */
export function change(method, params = {}, onRefusal = (failure) => complain("Nothing was changed.", failure)) {
  return inTurn(async () => {
    try {
      const result = await call(method, params);
      notice("refusal", "bad");
      await catchUp(result.revision);
      return result;
    } catch (error) {
      onRefusal(failureOf(error));
      return null;
    }
  });
}

/** Keeps up with other tabs and with the file. A hidden tab lets go, since a browser has few connections. */
export async function followPlan() {
  for (;;) {
    if (document.hidden)
      await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    try {
      const { revision } = await call("wait", { revision: isOffline ? status.revision + 1 : status.revision });
      await inTurn(() => catchUp(revision));
      noteContact(false);
    } catch (error) {
      noteContact(failureOf(error).kind === "offline");
      await new Promise((done) => setTimeout(done, RETRY));
    }
  }
}
