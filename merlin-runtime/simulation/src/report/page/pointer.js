// Mouse, touch pad and touch: the cursor, tips, clicks, panning and zooming.

import { part } from "report/dom.js";
import { rowOfCanvas } from "report/rows.js";
import { axis, overview } from "report/ruler.js";
import { WHOLE, frame, pan, show, update, view, zoom } from "report/view.js";

/** How far, in pixels, a click may miss or slip. */
const SLACK = 4;

/**
 * How far along the time axis the pointer is, from 0 to 1.
 * @param {MouseEvent} event
 */
function shareAt(event) {
  const { left, width } = axis.extent();
  return (event.clientX - left) / width;
}

/** @param {MouseEvent} event */
const timeAt = (event) => view.from + Math.min(Math.max(shareAt(event), 0), 1) * (view.to - view.from);

/** @param {MouseEvent} event */
const rowAt = (event) => rowOfCanvas.get(event.target ?? document);

/** @param {MouseEvent} event */
function targetAt(event) {
  const row = rowAt(event);
  if (!row?.content.find) return null;
  const { top, width } = row.extent();
  return row.content.find(timeAt(event), event.clientY - top, (SLACK * (view.to - view.from)) / width);
}

/** @param {MouseEvent} event */
function hover(event) {
  const row = rowAt(event);
  const onAxis = event.type !== "pointerleave" && row !== overview && shareAt(event) >= 0;
  const target = onAxis && !event.buttons ? targetAt(event) : null;
  update("cursor", { cursor: onAxis ? Math.round(timeAt(event)) : null });
  if (row) row.canvas.style.cursor = target ? "pointer" : "";
  const tip = part("tooltip");
  tip.hidden = !target;
  tip.textContent = target?.tip ?? "";
  tip.style.translate = `min(${event.clientX + 12}px, 100vw - 100% - 8px) min(${event.clientY + 16}px, 100vh - 100%)`;
}

/**
 * What a drag does as it moves, and when it ends.
 * @param {PointerEvent} press
 * @returns {{ move: (event: PointerEvent) => void, finish?: (event: PointerEvent) => void }}
 */
function gesture(press) {
  const { from, to } = view;
  const [share, time] = [shareAt(press), timeAt(press)];
  /** @param {number} start */
  const slideTo = (start) => show(start, start + to - from);
  if (rowAt(press) === overview) {
    slideTo(share * WHOLE - (to - from) / 2);
    return { move: (event) => slideTo(shareAt(event) * WHOLE - (to - from) / 2) };
  }
  if (!press.shiftKey && rowAt(press) !== axis) {
    return { move: (event) => slideTo(from - (shareAt(event) - share) * (to - from)) };
  }
  const brush = part("brush");
  return {
    move(event) {
      brush.hidden = false;
      brush.style.left = `${Math.min(press.clientX, event.clientX) - part("chart").getBoundingClientRect().left}px`;
      brush.style.width = `${Math.abs(event.clientX - press.clientX)}px`;
    },
    finish: (event) => show(Math.min(time, timeAt(event)), Math.max(time, timeAt(event))),
  };
}

/** @param {PointerEvent} press */
function drag(press) {
  const canvas = rowAt(press)?.canvas;
  if (!canvas || press.button !== 0) return;
  const { move, finish } = gesture(press);
  let moved = false;
  canvas.setPointerCapture(press.pointerId);
  canvas.onpointermove = (event) => {
    moved ||= Math.abs(event.clientX - press.clientX) > SLACK;
    if (moved) move(event);
  };
  canvas.onpointerup = (event) => {
    const target = targetAt(event);
    if (moved) finish?.(event);
    else if (target) target.choose();
    else if (rowAt(press) !== overview) update("selection", { span: null, marked: null });
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = canvas.onpointerup = null;
    part("brush").hidden = true;
  };
}

/** @param {WheelEvent} event */
function wheel(event) {
  // A pinch arrives as a wheel event with Ctrl held. A plain wheel is left to scroll the rows.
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
  chart.onpointerdown = drag;
  chart.addEventListener("wheel", wheel, { passive: false });
  chart.ondblclick = (event) => {
    const target = targetAt(event);
    if (target) frame(target.from, target.to);
    else if (rowAt(event)) zoom(3, timeAt(event));
  };
}
