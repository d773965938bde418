// Draws a resource that is not a number as labelled bands of colour.

import { stepThroughTimes } from "report/curves.js";
import { countUpTo, remembered, run } from "report/data.js";
import { element } from "report/dom.js";
import { colors, font, hue, hueVariable } from "report/theme.js";

/** @import { Blocks, ModePlot } from "report/data.js" */
/** @import { Content } from "report/rows.js" */
/** @import { Surface } from "report/surface.js" */

const INSET = 4;
/** The labels of a legend take no more bytes than this. */
const LONGEST_LEGEND = 80;

/**
 * @param {ModePlot} plot
 * @param {Blocks} blocks
 * @param {number} reached
 */
function read(plot, blocks, reached) {
  const [times, values, labels] = [blocks.times(plot.times), blocks.numbers(plot.values), blocks.lines(plot.labels)];
  const held = new Float64Array(labels.length);
  values.forEach((mode, index) => (held[mode] += (times[index + 1] ?? reached) - times[index]));
  // False, or else the usual mode, is grey, so that colour means that something is going on.
  const isFlag = labels.every((label) => label === '"true"' || label === '"false"');
  const quiet = isFlag ? labels.indexOf('"false"') : held.indexOf(held.reduce((a, b) => Math.max(a, b), 0));
  /** @type {string[]} */
  const parsed = [];
  /** @type {(mode: number) => string} */
  const label = (mode) => (parsed[mode] ??= JSON.parse(labels[mode]));
  let next = 0;
  const ranks = held.map((time, mode) => (mode === quiet || (time === 0 && mode !== values.at(-1)) ? -1 : next++));
  /** @param {number} time */
  const labelAt = (time) => {
    const segment = countUpTo(times, time) - 1;
    return segment < 0 || time > reached ? "" : label(values[segment]);
  };
  return { times, values, held, quiet, label, labelAt, isFlag, ranks };
}

export const decodeModes = remembered(read);

/**
 * Underlines the pixels at which an earlier run was in another mode.
 * @param {Surface} surface
 * @param {ReturnType<typeof read>} now
 * @param {ReturnType<typeof read>} before
 */
function drawDifference(surface, now, before) {
  const pen = surface.ink(colors.soft);
  for (let x = 0; x < surface.width; x++) {
    const time = surface.from + ((x + 0.5) / surface.width) * (surface.to - surface.from);
    const [one, other] = [now.labelAt(time), before.labelAt(time)];
    if (one && other && one !== other) pen.fillRect(x, surface.height - 3, 1, 2);
  }
}

/**
 * Says what the colours mean, for bands that are too narrow for their labels.
 * @param {ReturnType<typeof read>} modes
 * @param {number} hueIndex
 */
function legend({ times, ranks, label, isFlag }, hueIndex) {
  if (isFlag || times.length < 12) return null;
  const list = element("span", { className: "legend soft" });
  ranks.forEach((rank, mode) => {
    if (rank < 0) return;
    const swatch = element("i");
    swatch.style.background = hueVariable(hueIndex + rank);
    list.append(swatch, label(mode));
  });
  return list;
}

/**
 * @param {ModePlot} plot
 * @param {number} hueIndex
 * @param {{ blocks: Blocks, reached: number }} source Its run.
 * @returns {Content & { legend: HTMLElement | null }}
 */
export function modes(plot, hueIndex, { blocks, reached }) {
  const decoded = () => decodeModes(plot, blocks, reached);
  // A diff gives the earlier run a row of its own.
  const other = run.overlay ? undefined : run.earlier?.plot(plot.name);
  const earlier = () => (other?.plot.kind === "modes" ? decodeModes(other.plot, other.blocks, other.reached) : null);
  return {
    legend: plot.labels[1] <= LONGEST_LEGEND ? legend(decoded(), hueIndex) : null,
    step: (direction) => stepThroughTimes(decoded().times, direction),
    draw(surface) {
      const { times, values, held, quiet, label, ranks } = decoded();
      const height = surface.height - 2 * INSET;
      // For each pixel, the mode at its middle, and the rarest of those that miss every middle.
      const [usual, brief] = [0, 1].map(() => new Int32Array(surface.width + 1).fill(-1));
      /** @type {[mode: number, left: number, right: number][]} */
      const wide = [];
      const end = surface.from > reached ? 0 : countUpTo(times, surface.to);
      for (let segment = Math.max(0, countUpTo(times, surface.from) - 1); segment < end; segment++) {
        const mode = values[segment];
        const left = Math.max(0, Math.round(surface.x(times[segment])));
        const right = Math.min(surface.width, Math.round(surface.x(times[segment + 1] ?? reached)));
        if (right > left) usual.fill(mode, left, right);
        else if (brief[left] < 0 || held[mode] < held[brief[left]]) brief[left] = mode;
        if (right - left > (mode === quiet ? 120 : 26)) wide.push([mode, left, right]);
      }
      /**
       * @param {Int32Array} pixels
       * @param {number} share Of the band's height, from its top.
       */
      const paint = (pixels, share) => {
        for (let left = 0, right = 1; left < pixels.length; left = right++) {
          const mode = pixels[left];
          while (pixels[right] === mode) right++;
          if (mode < 0) continue;
          const pen = mode === quiet ? surface.ink(colors.grid) : surface.ink(hue(hueIndex + ranks[mode]));
          pen.fillRect(left, INSET, right - left, Math.round(height * share));
        }
      };
      paint(usual, 1);
      paint(brief, 0.4);
      surface.pen.font = font(500);
      for (const [mode, left, right] of wide) {
        surface.ink(mode === quiet ? colors.soft : colors["on-hue"]);
        surface.caption(label(mode), left, right, surface.height / 2 + 0.5);
      }
      const before = earlier();
      if (before) drawDifference(surface, decoded(), before);
    },
    value(time) {
      if (time === null) return "";
      const now = decoded().labelAt(time);
      return now && [...new Set([earlier()?.labelAt(time) || now, now])].join(" → ");
    },
  };
}
