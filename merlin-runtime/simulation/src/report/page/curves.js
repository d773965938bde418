// Draws numbers over time: lines and steps, and the percentile bands of a sweep.

import { countUpTo, lazy, remembered, run } from "report/data.js";
import { formatNumber, formatShort } from "report/format.js";
import { colors, hue } from "report/theme.js";
import { extremes, thin, valueIn } from "report/thinning.js";
import { roundStep } from "report/ticks.js";
import { place, view, whole } from "report/view.js";

/** @import { BandPlot, Blocks, LinePlot } from "report/data.js" */
/** @import { Content } from "report/rows.js" */
/** @import { Surface } from "report/surface.js" */
/** @import { Column, Profile } from "report/thinning.js" */

const INSET = 8;

/**
 * Fits a vertical scale to the values in sight, and draws it. Returns each value's height.
 * @param {Surface} surface
 * @param {number[]} range
 */
function scale(surface, [lowest, highest]) {
  const size = Math.max(Math.abs(lowest), Math.abs(highest));
  if (!(highest - lowest > size * 1e-12)) {
    if (lowest <= highest) surface.gutterText(formatShort(lowest));
    return (/** @type {number} */ _) => surface.height / 2;
  }
  // Rounding errors must not push the scale out to the next round number.
  const step = roundStep(highest / 6 - lowest / 6);
  const [low, high] = [Math.floor(lowest / step + 1e-6) * step, Math.ceil(highest / step - 1e-6) * step];
  const y = (/** @type {number} */ value) => INSET + ((high - value) / (high - low)) * (surface.height - 2 * INSET);
  const middle = low < 0 && high > 0 ? 0 : (low + high) / 2;
  const roomy = Math.min(y(middle) - y(high), y(low) - y(middle)) > (middle === 0 ? 11 : 30);
  const ticks = roomy ? [low, middle, high] : [low, high];
  const labels = ticks.map(formatShort);
  const distinct = new Set(labels).size === labels.length;
  ticks.forEach((tick, index) => {
    surface.ink(colors.grid).fillRect(0, Math.round(y(tick)), surface.width, 1);
    // Where the digits that fit are all the same, the upper ticks say how far above the lowest they are.
    surface.gutterText(distinct || index === 0 ? labels[index] : `+${formatNumber(tick - low, 2)}`, y(tick));
  });
  return y;
}

/**
 * @param {Surface} surface
 * @param {Column[]} columns
 * @param {(value: number) => number} y
 * @param {string} color
 */
function drawLine(surface, columns, y, color) {
  const pen = surface.ink(color);
  const dense = isDense(surface, columns);
  pen.lineWidth = dense ? 1 : 1.5;
  pen.lineJoin = "bevel";
  pen.beginPath();
  columns.forEach((column, index) => {
    const previous = columns[index - 1];
    const x = Math.floor(column.x);
    let top = y(column.high);
    let bottom = y(column.low);
    if (column.joined && dense && x - Math.floor(previous.x) === 1) {
      // Neighbours are joined by stretching this column, which is far quicker than a stroke.
      top = Math.min(top, y(previous.last));
      bottom = Math.max(bottom, y(previous.last));
    } else if (column.joined && dense && previous.last === column.first) {
      pen.fillRect(Math.floor(previous.x), Math.round(y(column.first) - 0.5), x - Math.floor(previous.x), 1);
    } else if (column.joined) {
      pen.moveTo(previous.x, y(previous.last));
      pen.lineTo(column.x, y(column.first));
    }
    if (dense) pen.fillRect(x, Math.round(top - 0.5), 1, Math.round(bottom - 0.5) - Math.round(top - 0.5) + 1);
    else pen.fillRect(column.x - 0.75, top - 0.75, 1.5, bottom - top + 1.5);
  });
  pen.stroke();
}

/**
 * A dense plot is drawn in whole pixels, since smoothing its edges is slow and shows nothing.
 * @param {Surface} surface
 * @param {Column[]} columns
 */
const isDense = (surface, columns) => columns.length > surface.width / 4;

/**
 * Tints the area between a line and the height `base`.
 * @param {Surface} surface
 * @param {Column[]} columns
 * @param {(value: number) => number} y
 * @param {number} base
 */
function drawArea(surface, columns, y, base) {
  const { pen } = surface;
  const dense = isDense(surface, columns);
  pen.beginPath();
  columns.forEach((column, index) => {
    const next = columns[index + 1];
    if (!next?.joined) return;
    const [from, to] = [y(column.last), y(next.first)];
    const [left, right] = [Math.floor(column.x), Math.floor(next.x)];
    if (dense && (right - left < 3 || Math.abs(to - from) < 1)) {
      const height = Math.round((from + to) / 2 - base);
      if (height !== 0) pen.fillRect(left, Math.round(base), right - left, height);
    } else {
      pen.moveTo(left, base);
      pen.lineTo(left, from);
      pen.lineTo(right, to);
      pen.lineTo(right, base);
    }
  });
  pen.fill();
}

/**
 * @param {string} text
 * @param {string | null} unit
 */
const withUnit = (text, unit) => (unit ? `${text} ${unit}` : text);

/**
 * @param {number[]} range
 * @param {string | null} unit
 */
function describeRange([low, high], unit) {
  if (low > high) return "";
  const text = (/** @type {number} */ value) =>
    Math.abs(value) < 1e7 ? formatNumber(value, 4) : formatShort(Number(value.toPrecision(4)));
  return withUnit(low === high ? formatNumber(low) : `${text(low)} to ${text(high)}`, unit);
}

/**
 * It is null at a time that the run does not cover, and NaN where the resource has no value.
 * @param {Profile} profile
 * @param {number} time
 */
function valueAt(profile, time) {
  const segment = countUpTo(profile.times, time) - 1;
  return segment < 0 || time > profile.end ? null : valueIn(profile, segment, time);
}

/**
 * Places the cursor at the next of some times, or the one before.
 * @param {Float64Array} times
 * @param {1 | -1} direction
 */
export function stepThroughTimes(times, direction) {
  const now = view.cursor ?? (direction > 0 ? view.from : view.to);
  const next = times[direction > 0 ? countUpTo(times, now) : countUpTo(times, now - 1) - 1];
  if (next !== undefined) place(next);
}

/** @type {(plot: LinePlot, blocks: Blocks, end: number) => Profile} */
const decode = remembered(({ times, values, rates }, blocks, end) => ({
  times: blocks.times(times),
  values: blocks.numbers(values),
  rates: rates && blocks.numbers(rates),
  end,
}));

const rangeOf = remembered((/** @type {Profile} */ profile) => extremes(thin(profile, 0, whole(), 1)));

/**
 * @param {LinePlot} plot
 * @param {number} hueIndex
 * @returns {Content}
 */
export function line(plot, hueIndex) {
  const [{ blocks, reached }, other] = [run, run.earlier?.plot(plot.name)];
  const profile = () => decode(plot, blocks, reached);
  const otherPlot = other?.plot.kind === "line" ? other.plot : null;
  const earlier = other && otherPlot && (() => decode(otherPlot, other.blocks, other.reached));
  return {
    step: (direction) => stepThroughTimes(profile().times, direction),
    draw(surface) {
      const columns = thin(profile(), surface.from, surface.to, surface.width);
      const behind = earlier ? thin(earlier(), surface.from, surface.to, surface.width) : [];
      const [low, high] = extremes([...columns, ...behind]);
      const y = scale(surface, [Math.min(low, ...plot.limits), Math.max(high, ...plot.limits)]);
      surface.ink(hue(hueIndex), 0.11);
      drawArea(surface, columns, y, Math.min(Math.max(y(0), INSET), surface.height - INSET));
      drawLine(surface, behind, y, run.overlay ? colors.soft : colors.faint);
      drawLine(surface, columns, y, hue(hueIndex));
      const pen = surface.ink(colors.bad, 0.8);
      for (const limit of plot.limits) {
        for (let x = 0; x < surface.width - 4; x += 8) pen.fillRect(x, Math.round(y(limit)), 4, 1);
      }
    },
    value(time) {
      if (time === null) return describeRange(rangeOf(profile()), plot.unit);
      const [before, now] = [earlier ? valueAt(earlier(), time) : null, valueAt(profile(), time)];
      if (now === null) return before === null ? "" : `was ${withUnit(formatNumber(before), plot.unit)}`;
      const texts = new Set([before ?? now, now].map((value) => formatNumber(value)));
      return withUnit([...texts].join(" → "), Number.isNaN(now) ? null : plot.unit);
    },
  };
}

/**
 * @param {BandPlot} plot
 * @param {number} hueIndex
 * @returns {Content}
 */
export function bands(plot, hueIndex) {
  const profiles = lazy(() => {
    const times = run.blocks.times(plot.times);
    return plot.percentiles.map((block) => {
      const values = run.blocks.numbers(block);
      const slope = (/** @type {number} */ index) =>
        (values[index + 1] - values[index]) / (times[index + 1] - times[index]);
      return { times, values, rates: values.map((_, index) => slope(index) * 1e6 || 0), end: times.at(-1) ?? 0 };
    });
  });
  return {
    draw(surface) {
      const [p5, p25, median, p75, p95] = profiles().map((each) => thin(each, surface.from, surface.to, surface.width));
      const y = scale(surface, [extremes(p5)[0], extremes(p95)[1]]);
      for (const [lower, upper] of [
        [p5, p95],
        [p25, p75],
      ]) {
        const pen = surface.ink(hue(hueIndex), 0.2);
        pen.beginPath();
        for (const column of upper) pen.lineTo(column.x, y(column.high));
        for (const column of lower.toReversed()) pen.lineTo(column.x, y(column.low));
        pen.fill();
      }
      drawLine(surface, median, y, hue(hueIndex));
    },
    value(time) {
      if (time === null) return withUnit("median, 50%, 90%", plot.unit && `in ${plot.unit}`);
      const [p5, , median, , p95] = profiles().map((each) => valueAt(each, time));
      if (p5 === null || median === null || p95 === null) return "";
      return `${withUnit(formatNumber(median, 4), plot.unit)} (${describeRange([p5, p95], null)})`;
    },
  };
}
