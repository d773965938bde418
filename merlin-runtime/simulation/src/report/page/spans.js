// The activities that ran, arranged as a tree of tracks: a track for each type, and under it a
// track for each type that those start.

import { countUpTo, integers, lazy, lines, numbers, run } from "report/data.js";

/** @import { Fields } from "report/data.js" */

/** More overlapping spans than this share lanes. */
const MOST_LANES = 6;

/** A span's parent comes before it. One with no parent has -1. */
export const spans = {
  start: integers(run.spans.start),
  end: integers(run.spans.end),
  parent: integers(run.spans.parent),
  type: numbers(run.spans.type),
  unfinished: numbers(run.spans.unfinished),
  violating: numbers(run.spans.violating),
  details: lazy(() => lines(run.spans.details)),
};

/** @param {number} span */
export const typeOf = (span) => run.types[spans.type[span]];

/**
 * @param {number} span
 * @returns {{ directive: string | null, name: string | null, given: Fields, computed: Fields }}
 */
export function detailsOf(span) {
  const [directive, name, given, computed] = JSON.parse(spans.details()[span]);
  return { directive, name, given, computed };
}

/** Spans in order of their starts. */
export class Lane {
  /** @type {number[]} */
  spans = [];
  /** @type {number[]} For each, the latest end so far. */
  reach = [];

  /**
   * The first place in the lane at which a span may last until `time`.
   * @param {number} time
   */
  seek(time) {
    return countUpTo(this.reach, Math.ceil(time) - 1);
  }
}

export class Track {
  /** @type {number[]} */
  spans = [];
  /** @type {Map<number, Track>} By type. */
  children = new Map();
  lanes = lazy(() => pack(this.spans));

  /**
   * @param {number} type
   * @param {Track | null} parent
   */
  constructor(type, parent) {
    this.type = type;
    this.parent = parent;
  }

  /**
   * The track for an activity started from this one. Recursion returns to the track it began in,
   * so that a long chain of activities does not make a deep tree.
   * @param {number} type
   * @returns {Track}
   */
  child(type) {
    for (let track = /** @type {Track | null} */ (this); track; track = track.parent) {
      if (track.type === type) return track;
    }
    const child = this.children.get(type) ?? new Track(type, this);
    this.children.set(type, child);
    return child;
  }
}

/** @param {number[]} members */
function pack(members) {
  /** @type {Lane[]} */
  const lanes = [];
  for (const span of members.sort((a, b) => spans.start[a] - spans.start[b])) {
    const start = spans.start[span];
    // An instant keeps its lane for a microsecond, so that simultaneous ones can be told apart.
    const end = Math.max(spans.end[span], start + 1);
    let lane = lanes.find((each) => each.reach[each.reach.length - 1] <= start);
    if (!lane && lanes.length < MOST_LANES) lanes.push((lane = new Lane()));
    lane ??= lanes[span % MOST_LANES];
    lane.spans.push(span);
    lane.reach.push(Math.max(lane.reach.at(-1) ?? 0, end));
  }
  return lanes;
}

export const root = new Track(-1, null);
/** @type {Track[]} */
export const trackOf = [];
for (let span = 0; span < spans.start.length; span++) {
  const parent = spans.parent[span];
  trackOf.push((parent < 0 ? root : trackOf[parent]).child(spans.type[span]));
  trackOf[span].spans.push(span);
}
