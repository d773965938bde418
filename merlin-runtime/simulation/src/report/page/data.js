// A run's data: a small JSON manifest whose blocks point into one array of bytes. `report/blocks.rs`
// writes the blocks, and `report/manifest.rs` the rest. Times are microseconds from the start of the
// simulation.

/**
 * @typedef {[offset: number, length: number]} Block
 * @typedef {[name: string, value: string][]} Fields
 * @typedef {{ start: Block, end: Block }} Stretches
 * @typedef {{ name: string, unit: string | null, description: string | null, times: Block,
 *   violations: Stretches, limits: number[] }} PlotCommon
 * @typedef {PlotCommon & { kind: "line", values: Block, rates: Block | null }} LinePlot
 * @typedef {PlotCommon & { kind: "modes", values: Block, labels: Block }} ModePlot
 * @typedef {PlotCommon & { kind: "bands", percentiles: Block[] }} BandPlot
 * @typedef {LinePlot | ModePlot | BandPlot} Plot
 * @typedef {Stretches & { name: string, description: string | null, error: string | null,
 *   warning: boolean, waived: number, count: number, worst: number | null, notes: Block }} Rule
 * @typedef {Stretches & { name: string, rule: string | null, tone: "bad" | "warn" | "good" | "accent" | "soft",
 *   tips: Block }} Marks
 * @typedef {{ summary: string, worse: boolean, reached: number, plots: (LinePlot | ModePlot)[], spans: Stretches[] }}
 *   Overlay What the page of a diff adds to that of its second run.
 * @typedef {object} Manifest
 * @property {string} title
 * @property {string} model
 * @property {[days: number, micros: number]} origin The start, from 1970-01-01.
 * @property {{ label: string, pieces: [time: number, day: number, micros: number, rate: number][] } | null} clock
 * @property {number} duration
 * @property {number} reached Less than the duration if the run stopped early.
 * @property {string | null} fault
 * @property {number[]} culprits The spans in which the fault arose.
 * @property {number} conflicts
 * @property {number} failedValidations
 * @property {string[]} skipped The ids of the directives that did not run.
 * @property {number} leftOut
 * @property {Fields} facts
 * @property {Fields} configuration
 * @property {[heading: string, lines: Fields][]} sections
 * @property {{ name: string, subsystem: string | null, description: string | null }[]} types
 * @property {Stretches & { type: Block, parent: Block, unfinished: Block, violating: Block,
 *   details: Block }} spans
 * @property {Plot[]} plots
 * @property {Rule[]} rules
 * @property {Marks[]} marks
 * @property {Overlay | null} overlay
 * @property {import("report/goals.js").Account | null} goals
 * @property {number | null} edition Set if the page is to follow its file.
 * @property {number} size The length of all blocks together.
 *
 * @typedef {object} Earlier Another run, which is drawn behind.
 * @property {(name: string) => { plot: Plot, blocks: Blocks, reached: number } | undefined} plot
 * @property {(type: number) => ArrayLike<number>[]} spans The starts and the ends of top-level activities.
 *
 * @typedef {{ type: number, start: number, end: number, directive: string, name: string | null }} Idle
 *   A directive that has no activity in the run, and is drawn hollow.
 * @typedef {Manifest & { blocks: Blocks, earlier?: Earlier, idle?: Idle[], excerpt?: [from: number, to: number] }} Run
 *   One with an `excerpt` has been simulated and checked only between those times so far.
 */

/** @type {Run} The one that the page shows. */
export let run;

/** @param {Run} next */
export function adopt(next) {
  run = next;
}

export class Blocks {
  /**
   * @param {Uint8Array} bytes
   * @param {number} shift What to add to their times, to put them on the page's axis.
   */
  constructor(bytes, shift = 0) {
    this.bytes = bytes;
    this.shift = shift;
  }

  /**
   * Doubles, stored as every first byte, then every second byte, and so on.
   * @param {Block} block
   */
  numbers([offset, length]) {
    const [count, bytes] = [length / 8, this.bytes];
    const joined = new Uint8Array(length);
    for (let plane = 0; plane < 8; plane++) {
      const from = offset + plane * count;
      for (let index = 0; index < count; index++) joined[index * 8 + plane] = bytes[from + index];
    }
    return new Float64Array(joined.buffer);
  }

  /**
   * Whole numbers, stored as the differences between neighbours.
   * @param {Block} block
   */
  integers(block, sum = 0) {
    const values = this.numbers(block);
    for (let index = 0; index < values.length; index++) values[index] = sum += values[index];
    return values;
  }

  /** @param {Block} block */
  times(block) {
    return this.integers(block, this.shift);
  }

  /** @param {Stretches} stretches */
  stretches({ start, end }) {
    return [this.times(start), this.times(end)];
  }

  /**
   * One JSON text for each item, left unparsed until it is shown.
   * @param {Block} block
   */
  lines([offset, length]) {
    return new TextDecoder()
      .decode(this.bytes.subarray(offset, offset + length))
      .split("\n")
      .slice(0, -1);
  }
}

/**
 * Remembers a function's result for as long as its first argument lives.
 * @template {object} K
 * @template {unknown[]} A
 * @template T
 * @param {(key: K, ...rest: A) => T} make
 * @returns {(key: K, ...rest: A) => T}
 */
export function remembered(make) {
  const made = new WeakMap();
  return (key, ...rest) => {
    if (!made.has(key)) made.set(key, make(key, ...rest));
    return made.get(key);
  };
}

/**
 * Puts work off until its result is first wanted.
 * @template T
 * @param {() => T} make
 */
export function lazy(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}

/**
 * How many of some ascending numbers are `limit` or less.
 * @param {ArrayLike<number>} sorted
 * @param {number} limit
 */
export function countUpTo(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
