// Draws a track's spans as bars, and finds the one under the pointer.

import { formatLength, formatTime } from "report/format.js";
import { drawEarlierSpans } from "report/overlay.js";
import { backdrop } from "report/rows.js";
import { detailsOf, directiveOf, fateOf, nameOf, root, spans } from "report/spans.js";
import { nextPlace } from "report/stepping.js";
import { colors, font, hue } from "report/theme.js";
import { bringIntoView, update, view } from "report/view.js";

/** @import { Content } from "report/rows.js" */
/** @import { Lane, Track } from "report/spans.js" */
/** @import { Surface } from "report/surface.js" */

const PADDING = 3;
/** A bar narrower than this is drawn as part of a crowd. */
const NARROW = 3;
const DIAMOND = 4.5;
const DIAMOND_CORNERS = [
  [-1, 0],
  [0, -1],
  [1, 0],
  [0, 1],
];
const FADED = 0.25;
const CROWD_OPACITIES = [0, FADED, 0.6, 0.8, 1, 1];
const VIOLATING = CROWD_OPACITIES.length - 1;

/** @param {Track} track */
const pitch = (track) => (track.lanes().length > 2 ? 13 : 18);

/** @param {Track} track */
export const trackHeight = (track) => Math.max(1, track.lanes().length) * pitch(track) + 2 * PADDING;

/** @param {number} span */
const isFaded = (span) => view.found !== null && !view.found.hasSpan[span] && !isOutlined(span);

/** @param {number} span */
function isOutlined(span) {
  if (span === view.span || view.violation?.activities.includes(span) || view.violation?.running.includes(span))
    return true;
  return view.chosen.size > 0 && view.chosen.has(directiveOf(span) ?? "");
}

/**
 * @param {Surface} surface
 * @param {number} span
 * @param {string} color
 */
const inkFor = (surface, span, color) =>
  surface.ink(spans.violating[span] ? colors.bad : color, isFaded(span) ? FADED : 1);

/**
 * @param {Track} track
 * @param {number} hueIndex
 * @returns {Content}
 */
export function bars(track, hueIndex) {
  return {
    track,
    draw(surface) {
      backdrop(surface);
      surface.gutterText(track.spans.length.toLocaleString("en"));
      if (track.parent === root) drawEarlierSpans(surface, track.type);
      surface.pen.font = font(500, pitch(track) > 13 ? 11 : 9);
      surface.clipped(() =>
        track.lanes().forEach((lane, index) => {
          drawLane(surface, lane, hue(hueIndex), PADDING + index * pitch(track), pitch(track) - 1);
        }),
      );
    },
    find(time, y, slack) {
      const lane = track.lanes()[Math.floor((y - PADDING) / pitch(track))];
      const span = lane ? nearest(lane, time, slack) : null;
      if (span === null) return null;
      const [from, to] = [spans.start[span], spans.end[span]];
      const tip = `${nameOf(span)}\n${formatTime(from, view.clock)} · ${fateOf(span) ?? formatLength(to - from)}`;
      return { tip, from, to, span, choose: () => update("selection", { span }) };
    },
    step(direction) {
      const extent = (/** @type {number} */ span) =>
        /** @type {[number, number]} */ ([spans.start[span], spans.end[span]]);
      const span = track.spans[nextPlace(track.spans, direction, extent, (each) => each === view.span)];
      if (span === undefined) return;
      bringIntoView(...extent(span));
      update("selection", { span });
    },
  };
}

/**
 * @param {Lane} lane
 * @param {number} time
 * @param {number} slack How far away a span may be.
 */
function nearest(lane, time, slack) {
  let best = null;
  for (let index = lane.seek(time - slack); spans.start[lane.spans[index]] <= time + slack; index++) {
    const span = lane.spans[index];
    const distance = Math.max(spans.start[span] - time, time - spans.end[span], 0);
    if (distance <= slack) [best, slack] = [span, distance];
  }
  return best;
}

/**
 * Every span leaves a mark. Those too narrow to be seen alone darken their pixels by their number.
 * @param {Surface} surface
 * @param {Lane} lane
 * @param {string} color
 * @param {number} top
 * @param {number} height
 */
function drawLane(surface, lane, color, top, height) {
  const crowd = new Uint8Array(surface.width + 2);
  let covered = -Infinity;
  const outlined = [];
  for (let index = lane.seek(view.from); index < lane.spans.length; index++) {
    const span = lane.spans[index];
    if (spans.start[span] > view.to) break;
    if (spans.end[span] < view.from) continue;
    const [left, right] = [surface.x(spans.start[span]), surface.x(spans.end[span])];
    if (isOutlined(span)) outlined.push([left, right]);
    if (span >= spans.firstIdle) {
      drawHollow(surface, span, color, left, Math.max(right, left + 7), top, height);
      continue;
    }
    if ((right - left >= NARROW || spans.unfinished[span]) && right >= covered + 1) {
      drawBar(surface, span, color, left, spans.unfinished[span] ? Math.max(right, left + 7) : right, top, height);
      covered = right;
      continue;
    }
    // An instant is a diamond, unless that would cover its neighbours.
    const following = spans.start[lane.spans[index + 1]] ?? Infinity;
    if (left === right && left > covered + DIAMOND && surface.x(following) > left + DIAMOND * 1.5) {
      const [pen, middle] = [inkFor(surface, span, color), top + height / 2];
      pen.beginPath();
      for (const [x, y] of DIAMOND_CORNERS) pen.lineTo(left + x * DIAMOND, middle + y * DIAMOND);
      pen.fill();
      covered = left + DIAMOND / 2;
      continue;
    }
    covered = Math.max(covered, left - 1);
    const pixel = Math.max(0, Math.floor(left));
    const next = Math.min(VIOLATING - 1, Math.max(3, crowd[pixel] + 1));
    const level = isFaded(span) ? 1 : spans.violating[span] ? VIOLATING : next;
    crowd[pixel] = Math.max(crowd[pixel], level);
    crowd[pixel + 1] = Math.max(crowd[pixel + 1], level === VIOLATING ? level : Math.min(level, 2));
  }
  CROWD_OPACITIES.forEach((opacity, level) => {
    const pen = surface.ink(level === VIOLATING ? colors.bad : color, opacity);
    for (let left = crowd.indexOf(level), right; level > 0 && left >= 0; left = crowd.indexOf(level, right)) {
      for (right = left; crowd[right] === level;) right++;
      pen.fillRect(left, top, right - left, height);
    }
  });
  const pen = surface.ink(colors.ink);
  pen.lineWidth = 2;
  pen.beginPath();
  for (const [left, right] of outlined) pen.roundRect(left - 1, top - 1, Math.max(2, right - left) + 2, height + 2, 4);
  pen.stroke();
}

/** @type {typeof drawBar} */
function drawHollow(surface, span, color, left, right, top, height) {
  const pen = inkFor(surface, span, color);
  pen.lineWidth = 1;
  pen.setLineDash([3, 2]);
  pen.strokeRect(Math.round(left) + 0.5, top + 0.5, Math.round(right - left) - 1, height - 1);
  pen.setLineDash([]);
  surface.caption(nameOf(span), left, right, top + height / 2 + 0.5);
}

/**
 * @param {Surface} surface
 * @param {number} span
 * @param {string} color
 * @param {number} left
 * @param {number} right
 * @param {number} top
 * @param {number} height
 */
function drawBar(surface, span, color, left, right, top, height) {
  const unfinished = spans.unfinished[span];
  const pen = inkFor(surface, span, color);
  const width = right - left - 0.5;
  if (width < 8 && !unfinished) {
    pen.fillRect(left, top, width, height);
    return;
  }
  pen.beginPath();
  if (unfinished) {
    // An arrow: it runs on past the end of the simulation.
    const neck = Math.max(left, right - height / 2);
    const corners = [
      [left, top],
      [neck, top],
      [right, top + height / 2],
      [neck, top + height],
      [left, top + height],
    ];
    for (const [x, y] of corners) pen.lineTo(x, y);
  } else {
    pen.roundRect(left, top, width, height, 2);
  }
  pen.fill();
  if (width < 40 && fateOf(span) === "failed") surface.caption("failed", right, surface.width, top + height / 2);
  if (width < 40) return;
  const facts = detailsOf(span)
    .given.filter(([field, value]) => value && !field.startsWith(" "))
    .slice(0, 4)
    .map(([field, value]) => `${field} ${value}`);
  const title = nameOf(span) + (fateOf(span) ? ` (${fateOf(span)})` : "");
  surface.ink(isFaded(span) ? colors.soft : colors["on-hue"]);
  const full = [title, ...facts].join("  ·  ");
  surface.caption(width > full.length * 6 ? full : title, left, right, top + height / 2 + 0.5);
}
