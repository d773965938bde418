// Mouse, touch pad and touch: the cursor, tips, clicks, panning and zooming.

import { part } from "report/dom.js";
import { roundTime } from "report/format.js";
import { rowOf } from "report/rows.js";
import { axis, cursorStep, overview } from "report/ruler.js";
import { deselect, frame, listen, pan, place, show, update, view, whole, zoom } from "report/view.js";

/** @import { Row, Target } from "report/rows.js" */

/**
 * @typedef {object} Gesture What a press does.
 * @property {(event: PointerEvent) => void} move
 * @property {(event: PointerEvent) => void} [finish] After it has moved.
 * @property {(event: PointerEvent) => void} [click] If it has not.
 * @property {() => void} [cancel]
 */

/** How far, in pixels, a click may miss or slip. */
const slackOf = (/** @type {MouseEvent} */ event) => (isTouch(event) ? 10 : 4);
const isTouch = (/** @type {MouseEvent} */ event) => event instanceof PointerEvent && event.pointerType === "touch";

/** @type {((press: PointerEvent, row: Row, target: Target | null, usual: Gesture) => Gesture | null)[]} They are asked first. */
export const claims = [];

/** @type {MouseEvent | null} Where the pointer rests on the chart. */
let resting = null;
/** @type {Map<number, PointerEvent>} */
const fingers = new Map();
/** @type {{ gesture: Gesture, press: PointerEvent, moved: boolean } | null} */
let active = null;

/**
 * How far along the time axis the pointer is, from 0 to 1.
 * @param {MouseEvent} event
 */
function shareAt(event) {
  const { left, width } = axis.extent();
  return (event.clientX - left) / width;
}

/** @param {MouseEvent} event */
export const timeAt = (event) => view.from + Math.min(Math.max(shareAt(event), 0), 1) * (view.to - view.from);

/** @param {MouseEvent} event */
export function cursorAt(event) {
  return Math.min(Math.max(roundTime(timeAt(event), view.clock, cursorStep()), 0), whole());
}

/** @param {MouseEvent} event */
const rowAt = ({ target }) => (target instanceof HTMLCanvasElement ? rowOf.get(target) : undefined);

/** @param {MouseEvent} event */
function targetAt(event) {
  const row = rowAt(event);
  if (!row?.content.find) return null;
  const { top, width } = row.extent();
  return row.content.find(timeAt(event), event.clientY - top, (slackOf(event) * (view.to - view.from)) / width);
}

/** The cursor is under the pointer, or else where it was placed, as long as that is in view. */
function moveCursor() {
  const pointed = resting && rowAt(resting) !== overview && shareAt(resting) >= 0 ? cursorAt(resting) : null;
  const placed = view.placed !== null && view.placed >= view.from && view.placed <= view.to ? view.placed : null;
  update("cursor", { cursor: pointed ?? placed });
}

/** @param {MouseEvent} event */
function hover(event) {
  resting = event.type === "pointerleave" || isTouch(event) ? null : event;
  moveCursor();
  const [row, tip] = [rowAt(event), part("tooltip")];
  const target = resting && shareAt(event) >= 0 && !event.buttons ? targetAt(event) : null;
  if (row) row.canvas.style.cursor = target ? "pointer" : "";
  tip.hidden = !target;
  tip.textContent = target?.tip ?? "";
  tip.style.translate = `min(${event.clientX + 12}px, 100vw - 100% - 8px) min(${event.clientY + 16}px, 100vh - 100%)`;
}

/**
 * Shades the time between two places, until the gesture ends.
 * @param {MouseEvent} press
 * @param {MouseEvent} event
 */
export function brush(press, event) {
  const node = part("brush");
  node.hidden = false;
  node.style.left = `${Math.min(press.clientX, event.clientX) - part("chart").getBoundingClientRect().left}px`;
  node.style.width = `${Math.abs(event.clientX - press.clientX)}px`;
}

/**
 * @param {PointerEvent} press
 * @param {Row} row
 * @param {Target | null} target
 * @returns {Gesture}
 */
function usualGesture(press, row, target) {
  const { from, to } = view;
  const [share, time] = [shareAt(press), timeAt(press)];
  /** @param {number} start */
  const slideTo = (start) => show(start, start + to - from);
  if (row === overview) {
    const move = (/** @type {PointerEvent} */ event) => slideTo(shareAt(event) * whole() - (to - from) / 2);
    return { move, click: target?.choose ?? move };
  }
  const click = () => {
    if (isTouch(press) || row === axis) place(cursorAt(press));
    if (target) target.choose();
    else if (row !== axis) deselect();
  };
  if (!press.shiftKey && row !== axis) {
    return { click, move: (event) => slideTo(from - (shareAt(event) - share) * (to - from)) };
  }
  return {
    click,
    move: (event) => brush(press, event),
    finish: (event) => show(Math.min(time, timeAt(event)), Math.max(time, timeAt(event))),
  };
}

/**
 * Keeps the times under two fingers where the fingers are.
 * @returns {Gesture}
 */
function pinch() {
  const [first, second] = [...fingers.values()].map(timeAt);
  return {
    move() {
      const [one, other] = [...fingers.values()].map(shareAt);
      const length = (second - first) / (other - one);
      if (length > 0 && Number.isFinite(length)) show(first - one * length, first + (1 - one) * length);
    },
  };
}

/** Takes back the gesture that is under way, and says whether there was one. */
export function cancelGesture() {
  const canceled = active;
  active = null;
  part("brush").hidden = true;
  canceled?.gesture.cancel?.();
  return canceled !== null;
}

/** @param {PointerEvent} press */
function begin(press) {
  const row = rowAt(press);
  if (!row || press.button !== 0) return;
  cancelGesture();
  if (press.isPrimary) fingers.clear();
  fingers.set(press.pointerId, press);
  row.canvas.setPointerCapture(press.pointerId);
  if (fingers.size > 1) {
    active = { gesture: pinch(), press, moved: true };
    return;
  }
  const target = targetAt(press);
  const usual = usualGesture(press, row, target);
  const claimed = claims.map((claim) => claim(press, row, target, usual)).find(Boolean);
  active = { gesture: claimed ?? usual, press, moved: false };
}

/** @param {PointerEvent} event */
function move(event) {
  if (!active || !fingers.has(event.pointerId)) return;
  fingers.set(event.pointerId, event);
  active.moved ||= Math.abs(event.clientX - active.press.clientX) > slackOf(event);
  if (active.moved) active.gesture.move(event);
}

/** @param {PointerEvent} event */
function end(event) {
  if (!fingers.delete(event.pointerId) || !active) return;
  if (event.type === "pointercancel") return void cancelGesture();
  const { gesture, moved } = active;
  active = null;
  part("brush").hidden = true;
  (moved ? gesture.finish : gesture.click)?.(event);
}

/** @param {WheelEvent} event */
function wheel(event) {
  // A pinch on a touch pad arrives as a wheel event with Ctrl held. A plain wheel is left to scroll the rows.
  const zooming = event.ctrlKey || event.metaKey || rowAt(event) === axis;
  const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
  if (!zooming && !event.shiftKey && Math.abs(sideways) <= Math.abs(event.deltaY)) return;
  event.preventDefault();
  if (zooming) zoom(Math.exp(-Math.min(Math.max(event.deltaY, -40), 40) / 100), timeAt(event));
  else pan(sideways / axis.extent().width);
  hover(event);
}

export function addPointer() {
  const chart = part("chart");
  chart.onpointermove = chart.onpointerleave = hover;
  chart.onpointerdown = begin;
  addEventListener("pointermove", move);
  addEventListener("pointerup", end);
  addEventListener("pointercancel", end);
  chart.addEventListener("wheel", wheel, { passive: false });
  chart.ondblclick = (event) => {
    const target = targetAt(event);
    if (target) frame(target.from, target.to);
    else if (rowAt(event)) zoom(3, timeAt(event));
  };
  listen(["range", "clock"], () => {
    part("tooltip").hidden = true;
    moveCursor();
  });
}
