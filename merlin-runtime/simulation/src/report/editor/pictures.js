// Keeps what is drawn in step with the plan. A long plan gets the range in view first, and the rest later.

import { earlierThan } from "editor/baseline.js";
import { Failure, failureOf, request } from "editor/server.js";
import { complain, directives, lengthOf, plan, planStart, preparations, startOf, status } from "editor/session.js";
import { Blocks, run } from "report/data.js";
import { part } from "report/dom.js";
import { between } from "report/format.js";
import { openPage, present } from "report/page.js";
import { listen, view, whole } from "report/view.js";

/** @import { Idle, Manifest, Run } from "report/data.js" */

/** A whole run whose data has fewer bytes than this, and took fewer milliseconds, is drawn again for each edit. */
const [SMALL, QUICK] = [4e6, 400];
/** How many milliseconds to wait for another edit before the whole of a long plan is run. */
const PAUSE = 250;
/** How many milliseconds a picture may be out of date before it fades, so that a quick answer does not flicker. */
const GRACE = 300;
/** How many milliseconds an edit waits for its picture, so that both are painted in one frame. */
const FRAME = 60;

/** @type {{ picture: Run, revision: number, frame: string, isQuick: boolean }} The last of the whole plan. */
let last;
/** @type {{ picture: Run, revision: number } | null} */
let saved = null;
/** @type {Run | null} What has been put in the plan's place. */
let proposal = null;
let [askedFor, aborter, firstPicture] = [0, new AbortController(), Promise.resolve()];
/** @type {{ revision: number, picture: ReturnType<typeof fetchPicture> } | null} One that was asked for early. */
let early = null;
let isHeld = false;
let fading = 0;

const pause = () => new Promise((done) => setTimeout(done, PAUSE));

/** Resolves once something of the present revision has been drawn, or has been given up. */
export const pictured = () => firstPicture;

/** An excerpt can lie on the last whole run's axis only while this stays the same. It includes the mission's clock. */
const frameOfPlan = () => JSON.stringify([plan.start, plan.duration, plan.configuration]);

/**
 * @param {object} params
 * @param {AbortSignal} [signal]
 * @returns {Promise<Run & { revision: number }>}
 */
export async function fetchPicture(params, signal) {
  const { result, attachments } = await request("picture", params, { signal });
  const [bytes] = attachments;
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  /** @type {Manifest} */
  const manifest = JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)));
  return { ...manifest, revision: result.revision, blocks: new Blocks(bytes.subarray(end)) };
}

/** @param {number} revision */
async function askEarly(revision) {
  if (!last.isQuick) return;
  early = { revision, picture: fetchPicture({}) };
  await Promise.race([early.picture.catch(() => {}), new Promise((done) => setTimeout(done, FRAME))]);
}

/** @param {AbortSignal} [signal] */
async function fetchWhole(signal) {
  const [began, { revision, saved_revision, unsaved }, frame] = [performance.now(), status, frameOfPlan()];
  const asked = early?.revision === revision ? early.picture : fetchPicture({}, signal);
  early = null;
  const picture = await asked;
  if (signal?.aborted) throw new Failure({ kind: "canceled", message: "There is a later edit." });
  last = {
    picture,
    revision,
    frame,
    isQuick: picture.blocks.bytes.length < SMALL && performance.now() - began < QUICK,
  };
  // Another tab may have edited meanwhile.
  if (!unsaved && picture.revision === revision) saved = { picture, revision: saved_revision };
  return picture;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Run>}
 */
async function fetchExcerpt(signal) {
  /** @type {[number, number]} */
  const excerpt = [Math.floor(view.from), Math.ceil(view.to)];
  const own = await fetchPicture({ window: excerpt.map((time) => time - planStart()) }, signal);
  const { origin, duration, clock, facts, sections } = last.picture;
  const shift = between(origin, own.origin);
  const skipped = [...directives.values()].filter(({ enabled }) => !enabled).map(({ id }) => id);
  const blocks = new Blocks(own.blocks.bytes, shift);
  return { ...own, origin, duration, clock, facts, sections, skipped, blocks, excerpt, reached: own.reached + shift };
}

/**
 * A directive that does not run keeps the length that it was last seen with.
 * @param {Run} picture
 * @returns {Idle[]}
 */
function idleIn(picture) {
  const shift = between(picture.origin, run.origin);
  return picture.skipped.flatMap((id) => {
    const [directive, time] = [directives.get(id), startOf(id)];
    if (!directive || time === null) return [];
    const [type, start] = [picture.types.findIndex(({ name }) => name === directive.type), time + shift];
    return type < 0 ? [] : [{ type, start, end: start + (lengthOf(id) ?? 0), directive: id, name: directive.name }];
  });
}

/** @param {boolean} stale */
function markStale(stale) {
  if (part("chart").ariaBusy === String(stale)) return;
  part("chart").ariaBusy = String(stale);
  clearTimeout(fading);
  if (stale) fading = window.setTimeout(() => document.body.classList.add("stale"), GRACE);
  else document.body.classList.remove("stale");
}

/** Beyond an excerpt there is only the last whole run to show. */
function keepToExcerpt() {
  if (!run.excerpt || (view.from >= run.excerpt[0] && view.to <= run.excerpt[1])) return;
  markStale(true);
  draw(last.picture);
}

/**
 * @param {Run} picture
 * @param {Run | null | undefined} before
 */
function draw(picture, before = status.unsaved ? saved?.picture : null) {
  picture.idle ??= idleIn(picture);
  picture.earlier = before ? earlierThan(before, picture) : undefined;
  view.isProposal = picture === proposal;
  present(picture);
}

/** @param {AbortSignal} signal */
async function drawFirst(signal) {
  const isNarrow = view.to - view.from < whole() / 2;
  if (last.isQuick || !isNarrow || last.frame !== frameOfPlan()) return draw(await fetchWhole(signal));
  try {
    draw(await fetchExcerpt(signal));
  } catch (error) {
    // A fault before the range leaves nothing to show of it, and the whole run tells where that lies.
    if (failureOf(error).kind !== "fault") throw error;
    draw(await fetchWhole(signal));
  }
}

/** @param {AbortSignal} signal */
async function drawRest(signal) {
  if (last.revision !== askedFor) {
    do await pause();
    while (isHeld && !signal.aborted);
    await fetchWhole(signal);
    if (!proposal) draw(last.picture);
    markStale(false);
  }
  const { unsaved, saved_revision } = status;
  if (!unsaved || saved?.revision === saved_revision) return;
  saved = { picture: await fetchPicture({ of: "saved" }, signal), revision: saved_revision };
  if (!proposal) draw(last.picture);
}

/** @param {(signal: AbortSignal) => Promise<void>} first */
function refresh(first) {
  aborter.abort();
  const { signal } = (aborter = new AbortController());
  [askedFor, proposal] = [status.revision, null];
  markStale(true);
  const drawn = first(signal).then(() => {
    markStale(false);
    keepToExcerpt();
  });
  firstPicture = drawn.catch(() => {});
  drawn
    .then(() => drawRest(signal))
    .catch(async (error) => {
      if (failureOf(error).kind !== "canceled") return complain("The plan could not be simulated.", error);
      // An edit that cancels a picture asks for its own, unless it has been refused.
      await pause();
      if (!signal.aborted) refresh(drawFirst);
    });
}

/**
 * Puts off the whole of a long plan, which would hold up a drag.
 * @param {boolean} held
 */
export function holdRest(held) {
  isHeld = held;
}

export const isProposing = () => proposal !== null;

/**
 * Shows a proposal over the plan until the next edit, or the plan again for null.
 * @param {Run | null} picture
 */
export function showProposal(picture) {
  proposal = picture;
  if (picture) draw(picture, last.picture);
  else draw(last.picture);
}

export async function openPictures() {
  const picture = await fetchWhole();
  // Directives that do not run can be placed only once the page has an axis.
  openPage(picture);
  if (picture.skipped.length > 0) last.picture = { ...picture };
  refresh(async () => draw(last.picture));
  listen(["plan"], () => status.revision !== askedFor && refresh(drawFirst));
  listen(["range"], keepToExcerpt);
  preparations.push(askEarly);
}
