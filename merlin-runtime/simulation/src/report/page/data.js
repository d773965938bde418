// The run's data: a small JSON manifest whose blocks point into one compressed array of bytes.
// `report/blocks.rs` writes the blocks, and `report/manifest.rs` the rest. Times are microseconds
// from the start of the simulation.

import { part } from "report/dom.js";

/**
 * @typedef {[offset: number, length: number]} Block
 * @typedef {[name: string, value: string][]} Fields
 * @typedef {{ start: Block, end: Block }} Stretches
 * @typedef {{ name: string, unit: string | null, description: string | null, times: Block,
 *   violations: Stretches, limits: number[] }} PlotCommon
 * @typedef {PlotCommon & { kind: "line", values: Block, rates: Block | null }} LinePlot
 * @typedef {PlotCommon & { kind: "modes", values: Block, labels: Block }} ModePlot
 * @typedef {PlotCommon & { kind: "bands", percentiles: Block[] }} BandPlot
 * @typedef {Stretches & { name: string, description: string | null, error: string | null,
 *   warning: boolean, waived: number, count: number, notes: Block }} Rule
 * @typedef {Stretches & { name: string, tone: "bad" | "warn" | "good" | "accent" | "soft", tips: Block }} Marks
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
 * @property {number} conflicts
 * @property {number} failedValidations
 * @property {Fields} facts
 * @property {Fields} configuration
 * @property {[heading: string, lines: Fields][]} sections
 * @property {{ name: string, subsystem: string | null, description: string | null }[]} types
 * @property {Stretches & { type: Block, parent: Block, unfinished: Block, violating: Block,
 *   details: Block }} spans
 * @property {(LinePlot | ModePlot | BandPlot)[]} plots
 * @property {Rule[]} rules
 * @property {Marks[]} marks
 * @property {Overlay | null} overlay
 * @property {number} size The length of all blocks together.
 */

/** @type {Manifest} */
export const run = JSON.parse(part("manifest").textContent);

const bytes = await inflate(part("blocks").textContent, run.size);
part("blocks").remove();

/**
 * @param {string} base64
 * @param {number} size
 */
async function inflate(base64, size) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  writer.write(Uint8Array.fromBase64(base64));
  writer.close();
  // Going through a Blob or a Response would take twice as long.
  const whole = new Uint8Array(size);
  for (let filled = 0; ;) {
    const { value } = await reader.read();
    if (!value) return whole;
    whole.set(value, filled);
    filled += value.length;
  }
}

/**
 * Doubles, stored as every first byte, then every second byte, and so on.
 * @param {Block} block
 */
export function numbers([offset, length]) {
  const count = length / 8;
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
export function integers(block) {
  const values = numbers(block);
  for (let index = 1; index < values.length; index++) values[index] += values[index - 1];
  return values;
}

/**
 * One JSON text for each item, left unparsed until it is shown.
 * @param {Block} block
 */
export function lines([offset, length]) {
  return new TextDecoder()
    .decode(bytes.subarray(offset, offset + length))
    .split("\n")
    .slice(0, -1);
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
