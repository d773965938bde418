// The activities that ran, arranged as a tree of tracks: a track for each type, and under it a
// track for each type that those start.

import { countUpTo, lazy, remembered, run } from "report/data.js";

/** @import { Fields, Run } from "report/data.js" */

/** More overlapping spans than this share lanes. */
const MOST_LANES = 6;

/** @type {ReturnType<typeof columns>} A span's parent comes before it. One with no parent has -1. */
export let spans;
/** @type {Track} */
export let root;
/** @type {Track[]} */
export let trackOf;

/** @param {Run} run */
function columns({ blocks, spans, culprits, idle = [] }) {
  /** @type {(own: Float64Array, more: (directive: (typeof idle)[number]) => number) => Float64Array} */
  const withIdle = (own, more) => {
    if (idle.length === 0) return own;
    const all = new Float64Array(own.length + idle.length);
    all.set(own);
    all.set(idle.map(more), own.length);
    return all;
  };
  const idleDetails = idle.map(({ directive, name }) => JSON.stringify([directive, name, [], []]));
  const violating = withIdle(blocks.numbers(spans.violating), () => 0);
  for (const span of culprits) violating[span] = 1;
  return {
    start: withIdle(blocks.times(spans.start), ({ start }) => start),
    end: withIdle(blocks.times(spans.end), ({ end }) => end),
    parent: withIdle(blocks.integers(spans.parent), () => -1),
    type: withIdle(blocks.numbers(spans.type), ({ type }) => type),
    unfinished: withIdle(blocks.numbers(spans.unfinished), () => 0),
    violating,
    details: lazy(() => blocks.lines(spans.details).concat(idleDetails)),
    /** Those from this one on stand for directives that did not run. */
    firstIdle: violating.length - idle.length,
  };
}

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

/** @param {number} span */
export const nameOf = (span) => detailsOf(span).name ?? typeOf(span).name;

/**
 * The id of the directive whose own span this is, if any.
 * @param {number} span
 */
export function directiveOf(span) {
  return spans.parent[span] < 0 ? (/^\["(-?\d+)"/.exec(spans.details()[span])?.[1] ?? null) : null;
}

const byDirective = remembered((/** @type {Track} */ root) => {
  const tops = [...root.children.values()].flatMap((track) => track.spans);
  return new Map(tops.map((span) => [directiveOf(span), span]));
});

/** @param {string} id */
export const spanOf = (id) => byDirective(root).get(id) ?? null;

/**
 * What became of a span, if it did not simply end.
 * @param {number} span
 */
export function fateOf(span) {
  if (span >= spans.firstIdle) return "does not run";
  if (run.culprits.includes(span)) return "failed";
  return spans.unfinished[span] ? "unfinished" : null;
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
  /** It is the same in any run. */
  key = "";
  lanes = lazy(() => pack(this.spans));

  /**
   * @param {number} type
   * @param {Track | null} parent
   */
  constructor(type, parent) {
    this.type = type;
    this.parent = parent;
    this.key = parent ? `${parent.key}/${run.types[type].name}` : "track";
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

const arranged = remembered((/** @type {Run} */ run) => {
  const [spans, root] = [columns(run), new Track(-1, null)];
  /** @type {Track[]} */
  const trackOf = [];
  for (let span = 0; span < spans.start.length; span++) {
    const parent = spans.parent[span];
    trackOf.push((parent < 0 ? root : trackOf[parent]).child(spans.type[span]));
    trackOf[span].spans.push(span);
  }
  return { spans, root, trackOf };
});

export function readSpans() {
  ({ spans, root, trackOf } = arranged(run));
}
