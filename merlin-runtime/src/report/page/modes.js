// Draws a resource that is not a number as labelled bands of colour.

import { countUpTo, integers, lazy, lines, numbers, run } from "report/data.js";
import { colors, font, hue } from "report/theme.js";

/** @import { ModePlot } from "report/data.js" */
/** @import { Content } from "report/rows.js" */

const INSET = 4;

/** @param {ModePlot} plot */
function decode(plot) {
  const [times, values, labels] = [integers(plot.times), numbers(plot.values), lines(plot.labels)];
  const held = new Float64Array(labels.length);
  values.forEach((mode, index) => (held[mode] += (times[index + 1] ?? run.reached) - times[index]));
  // False, or else the usual mode, is grey, so that colour means that something is going on.
  const isFlag = labels.every((label) => label === '"true"' || label === '"false"');
  const quiet = isFlag ? labels.indexOf('"false"') : held.indexOf(held.reduce((a, b) => Math.max(a, b), 0));
  /** @type {(mode: number) => string} */
  const label = (mode) => JSON.parse(labels[mode]);
  return { times, values, held, quiet, label, isFlag };
}

/**
 * @param {ModePlot} plot
 * @param {number} hueIndex
 * @returns {Required<Pick<Content, "draw" | "value">>}
 */
export function modes(plot, hueIndex) {
  const decoded = lazy(() => decode(plot));
  return {
    draw(surface) {
      const { times, values, held, quiet, label, isFlag } = decoded();
      // Of the modes that share a pixel the rarest shows, so that a brief one is never lost.
      const pixels = new Int32Array(surface.width + 1).fill(-1);
      const end = surface.from > run.reached ? 0 : countUpTo(times, surface.to);
      for (let segment = Math.max(0, countUpTo(times, surface.from) - 1); segment < end; segment++) {
        const mode = values[segment];
        const left = Math.max(0, Math.floor(surface.x(times[segment])));
        const right = Math.min(surface.width, Math.floor(surface.x(times[segment + 1] ?? run.reached)));
        if (pixels[left] < 0 || held[mode] < held[pixels[left]]) pixels[left] = mode;
        if (right > left + 1) pixels.fill(mode, left + 1, right);
      }
      surface.pen.font = font(500);
      for (let left = 0, right = 1; left < pixels.length; left = right++) {
        const mode = pixels[left];
        while (pixels[right] === mode) right++;
        if (mode < 0) continue;
        const color = hue(hueIndex + (isFlag ? 0 : mode - Number(mode > quiet)));
        const pen = mode === quiet ? surface.ink(colors.soft, 0.1) : surface.ink(color, 0.85);
        pen.fillRect(left, INSET, right - left, surface.height - 2 * INSET);
        if (right - left < 26) continue;
        surface.ink(mode === quiet ? colors.soft : colors["on-hue"]);
        surface.caption(label(mode), left, right, surface.height / 2 + 0.5);
      }
    },
    value(time) {
      if (time === null || time > run.reached) return "";
      const { times, values, label } = decoded();
      const segment = countUpTo(times, time) - 1;
      return segment < 0 ? "" : label(values[segment]);
    },
  };
}
