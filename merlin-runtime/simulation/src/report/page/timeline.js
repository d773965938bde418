// The activity rows: a group for each subsystem, whose tracks unfold into what they start.

import { bars, trackHeight } from "report/bars.js";
import { run } from "report/data.js";
import { element } from "report/dom.js";
import { counted } from "report/format.js";
import { Row, folding, group } from "report/rows.js";
import { root, trackOf } from "report/spans.js";
import { hueFor, hueVariable } from "report/theme.js";

/** @import { Track } from "report/spans.js" */

/** A timeline with no more tracks than this starts unfolded. */
const FEW_TRACKS = 10;

/** @type {Map<Track, { node: HTMLElement, row: Row, unfold: () => void }>} Made when first unfolded to. */
const views = new Map();
/** @type {{ node: HTMLElement, unfold: () => void, tracks: Track[] }[]} */
const groups = [];
/** @type {Set<Track> | null} The tracks that a search leaves. */
let wanted = null;

/**
 * @param {Track} track
 * @returns {number}
 */
const descendants = (track) => [...track.children.values()].reduce((sum, child) => sum + 1 + descendants(child), 0);

/**
 * @param {Track} track
 * @param {number} hueIndex
 * @param {number} depth
 * @param {boolean} open
 * @returns {HTMLElement}
 */
function addTrack(track, hueIndex, depth, open) {
  const { name, description } = run.types[track.type];
  const title = element(track.children.size ? "button" : "span", { title: description ?? name }, name);
  const row = new Row(title, `${trackHeight(track) + 1}px`, bars(track, hueIndex));
  row.label.style.setProperty("--depth", String(Math.min(depth, 6)));
  const body = element("div");
  const node = element("div", { hidden: wanted?.has(track) === false }, row.node, body);
  const fill = () => {
    if (body.hasChildNodes()) return;
    for (const child of track.children.values()) body.append(addTrack(child, hueIndex, depth + 1, open));
  };
  views.set(track, { node, row, unfold: track.children.size ? folding(title, body, open, fill) : () => {} });
  return node;
}

export function addTimeline() {
  const open = descendants(root) <= FEW_TRACKS;
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const subsystemOf = (/** @type {Track} */ track) => run.types[track.type].subsystem ?? "";
  const tops = [...root.children.values()].sort(
    (a, b) => byName(subsystemOf(a), subsystemOf(b)) || byName(run.types[a.type].name, run.types[b.type].name),
  );
  const subsystems = Map.groupBy(tops, subsystemOf);
  for (const [subsystem, tracks] of subsystems) {
    const hueIndex = hueFor(subsystem);
    const count = tracks.reduce((sum, track) => sum + track.spans.length, 0);
    const title = subsystem || (subsystems.size > 1 ? "Other activities" : "Activities");
    const { node, body, unfold } = group(title, counted(count, "activity", "activities"), hueVariable(hueIndex));
    for (const track of tracks) body.append(addTrack(track, hueIndex, 0, open));
    groups.push({ node, unfold, tracks });
  }
}

/**
 * Unfolds whatever hides a track.
 * @param {Track} track
 */
function unfoldTo(track) {
  if (track.parent && track.parent !== root) {
    unfoldTo(track.parent);
    views.get(track.parent)?.unfold();
  } else {
    groups.find(({ tracks }) => tracks.includes(track))?.unfold();
  }
}

/**
 * Brings a span's row into sight.
 * @param {number} span
 */
export function reveal(span) {
  unfoldTo(trackOf[span]);
  views.get(trackOf[span])?.row.node.scrollIntoView({ block: "nearest" });
}

/**
 * Leaves only the tracks of these spans and those above them, or all for null.
 * @param {number[] | null} found
 */
export function filterTimeline(found) {
  const holding = new Set(found?.map((span) => trackOf[span]));
  wanted = found && new Set(holding);
  // A set's loop visits what is added during it, which takes this one up to the root.
  for (const track of wanted ?? []) if (track.parent) wanted?.add(track.parent);
  holding.forEach(unfoldTo);
  for (const [track, { node }] of views) node.hidden = wanted?.has(track) === false;
  for (const { node, tracks } of groups) node.hidden = tracks.every((track) => wanted?.has(track) === false);
}
