// The activity rows: a group for each subsystem, whose tracks unfold into what they start.

import { bars, trackHeight } from "report/bars.js";
import { run } from "report/data.js";
import { element } from "report/dom.js";
import { counted } from "report/format.js";
import { folding, group, rowFor, unfold } from "report/rows.js";
import { root, trackOf } from "report/spans.js";
import { hueFor, hueVariable } from "report/theme.js";
import { view } from "report/view.js";

/** @import { Row } from "report/rows.js" */
/** @import { Track } from "report/spans.js" */

/** A timeline with no more tracks than this starts unfolded. */
const FEW_TRACKS = 10;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @type {boolean | undefined} The first run decides. */
let startsOpen;
/** @type {Set<number>} A type keeps its row in later runs, so that the others stay where they are. */
const seen = new Set();

/**
 * @param {Track} track
 * @returns {number}
 */
const descendants = (track) => [...track.children.values()].reduce((sum, child) => sum + 1 + descendants(child), 0);

/** @param {Track} track */
const subsystemOf = (track) => run.types[track.type].subsystem ?? "";

/**
 * A track and those above it.
 * @param {Track} track
 * @returns {Track[]}
 */
export const lineage = (track) => (track.parent ? [track, ...lineage(track.parent)] : []);

/**
 * A search does not hide what is selected.
 * @param {Track} track
 */
function isWanted(track) {
  if (!view.found || view.found.tracks.has(track)) return true;
  const { activities = [], running = [] } = view.violation ?? {};
  return [view.span ?? [], activities, running].flat().some((span) => lineage(trackOf[span]).includes(track));
}

/**
 * @param {Track} track
 * @param {number} hueIndex
 * @param {number} depth
 * @returns {Row[]}
 */
function trackRows(track, hueIndex, depth) {
  const { name, description } = run.types[track.type];
  const row = rowFor(track.key, name, description ?? name).fill(`${trackHeight(track) + 1}px`, bars(track, hueIndex));
  row.label.style.setProperty("--depth", String(Math.min(depth, 6)));
  const children = [...track.children.values()].filter(isWanted);
  if (children.length === 0) {
    row.label.querySelector("button")?.remove();
    return [row];
  }
  const fold =
    row.label.querySelector("button") ??
    row.label.appendChild(element("button", { className: "fold", tabIndex: -1, ariaLabel: `What ${name} starts` }));
  const open = folding(fold, track.key, startsOpen ?? true);
  return [row, ...(open ? children.flatMap((child) => trackRows(child, hueIndex, depth + 1)) : [])];
}

export function timelineGroups() {
  startsOpen ??= descendants(root) <= FEW_TRACKS;
  for (const type of root.children.keys()) seen.add(type);
  const tops = Array.from(seen, (type) => root.child(type)).sort(
    (a, b) => byName(subsystemOf(a), subsystemOf(b)) || byName(run.types[a.type].name, run.types[b.type].name),
  );
  const subsystems = Map.groupBy(tops, subsystemOf);
  return [...subsystems].flatMap(([subsystem, tracks]) => {
    const [hueIndex, wanted] = [hueFor(subsystem), tracks.filter(isWanted)];
    if (wanted.length === 0) return [];
    const count = tracks.reduce((sum, track) => sum + track.spans.length, 0);
    const heading = {
      key: `activities/${subsystem}`,
      title: subsystem || (subsystems.size > 1 ? "Other activities" : "Activities"),
      remark: counted(count, "activity", "activities"),
      color: hueVariable(hueIndex),
    };
    return [group(heading, () => wanted.flatMap((track) => trackRows(track, hueIndex, 0)))];
  });
}

/**
 * Unfolds whatever hides a span, and gives the key of its row.
 * @param {number} span
 */
export function unfoldSpan(span) {
  const tracks = lineage(trackOf[span]);
  for (const above of tracks.slice(1)) unfold(above.key);
  unfold(`activities/${subsystemOf(tracks[tracks.length - 1])}`);
  return tracks[0].key;
}
