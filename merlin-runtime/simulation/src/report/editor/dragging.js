// Moving directives with the pointer, and selecting many with a box.

import { chosenIds } from "editor/actions.js";
import { choose, chosenStarts, toggle } from "editor/choice.js";
import { holdRest, isProposing, pictured } from "editor/pictures.js";
import { newId } from "editor/server.js";
import { change, directives, planStart, startOf } from "editor/session.js";
import { snapper } from "editor/snapping.js";
import { element, part } from "report/dom.js";
import { formatTime } from "report/format.js";
import { claims, timeAt } from "report/pointer.js";
import { rowsByKey } from "report/rows.js";
import { axis } from "report/ruler.js";
import { directiveOf, root, spans } from "report/spans.js";
import { view, whole } from "report/view.js";

/** @import { Gesture } from "report/pointer.js" */
/** @import { Row, Target } from "report/rows.js" */

/** In milliseconds, how long a drag waits for a picture before it sends the next position. */
const PATIENCE = 400;

const caption = element("span");
/** Shows where the directive is going, however long the model takes to answer. */
const ghost = element("div", { id: "ghost", hidden: true }, caption);
const guide = element("div", { id: "guide", hidden: true });
const box = element("div", { id: "box", hidden: true });

/** @param {number} time */
function xOf(time) {
  const { left, width } = axis.extent();
  return left + ((time - view.from) / (view.to - view.from)) * width;
}

/**
 * @param {HTMLElement} node
 * @param {{ left: number, right: number, top: number, bottom: number }} edges In the window.
 */
function cover(node, { left, right, top, bottom }) {
  const chart = part("chart").getBoundingClientRect();
  Object.assign(node.style, {
    left: `${left - chart.left}px`,
    width: `${right - left}px`,
    top: `${top - chart.top}px`,
    height: `${bottom - top}px`,
  });
  node.hidden = false;
}

/** Gives a function that shifts the selected directives to a distance from where they began, as one step to undo. */
function mover() {
  const [ids, gesture] = [chosenIds(), newId()];
  let [wanted, applied, isSending] = [0, 0, false];
  return async (/** @type {number} */ distance) => {
    wanted = distance;
    if (isSending) return;
    isSending = true;
    // Only the latest position matters, and one that has been refused is not tried again.
    for (let tried = applied; tried !== wanted;) {
      tried = wanted;
      if (tried === applied) break;
      if (await change("edit", { edits: [{ op: "shift", ids, by: tried - applied }], gesture })) applied = tried;
      await Promise.race([pictured(), new Promise((done) => setTimeout(done, PATIENCE))]);
    }
    isSending = false;
  };
}

/**
 * @param {PointerEvent} press
 * @param {Row} row
 * @param {Target} target
 * @param {string} id
 */
function beginDrag(press, row, target, id) {
  if (!view.chosen.has(id)) choose([id]);
  const [start, length] = [startOf(id) ?? target.from, target.to - target.from];
  const [[first, last], grabbed, snap, moveBy] = [chosenStarts(), timeAt(press), snapper(start, length), mover()];
  const [least, most] = [planStart() - first, Math.max(0, whole() - last)];
  holdRest(true);
  part("chart").classList.add("dragging");
  return {
    /** @param {PointerEvent} event */
    move(event) {
      const free = Math.round(start + timeAt(event) - grabbed);
      const snapped = event.altKey ? { start: free, edge: null } : snap(free);
      const time = start + Math.min(Math.max(snapped.start - start, least), most);
      const [edge, { top, bottom }] = [time === snapped.start ? snapped.edge : null, row.node.getBoundingClientRect()];
      cover(ghost, {
        left: Math.max(xOf(time), xOf(view.from)),
        right: xOf(Math.min(time + length, view.to)),
        top: top + 1,
        bottom: bottom - 3,
      });
      ghost.classList.toggle("late", time > (view.from + view.to) / 2);
      caption.textContent = formatTime(time, view.clock) + (edge ? `  ·  ${edge.name}` : "");
      guide.hidden = !edge;
      if (edge)
        cover(guide, {
          ...part("chart").getBoundingClientRect().toJSON(),
          left: xOf(edge.time),
          right: xOf(edge.time),
        });
      moveBy(time - start);
    },
    /** @param {boolean} isKept */
    end(isKept) {
      ghost.hidden = guide.hidden = true;
      holdRest(false);
      part("chart").classList.remove("dragging");
      if (!isKept) moveBy(0);
    },
  };
}

/**
 * @param {PointerEvent} press
 * @param {Row} row
 * @param {Target} target
 * @param {string} id
 * @returns {Gesture}
 */
function dragGesture(press, row, target, id) {
  /** @type {ReturnType<typeof beginDrag> | undefined} */
  let drag;
  return {
    move: (event) => (drag ??= beginDrag(press, row, target, id)).move(event),
    finish: () => drag?.end(true),
    cancel: () => drag?.end(false),
    click: () => (press.shiftKey ? toggle(id) : choose([id])),
  };
}

/**
 * @param {PointerEvent} press
 * @param {string | null} id The directive that was pressed, if any.
 * @returns {Gesture}
 */
function boxGesture(press, id) {
  const before = view.chosen;
  const hide = () => (box.hidden = true);
  return {
    move(event) {
      const ends = [press, event];
      const [[from, to], [top, bottom]] = [ends.map(timeAt), ends.map(({ clientY }) => clientY)].map((pair) =>
        pair.sort((a, b) => a - b),
      );
      cover(box, { left: xOf(from), right: xOf(to), top, bottom });
      const crossed = [...root.children.values()].filter((track) => {
        const own = rowsByKey.get(track.key)?.node.getBoundingClientRect();
        return own && own.height > 0 && own.bottom > top && own.top < bottom;
      });
      const inside = crossed.flatMap((track) =>
        track.spans.filter((span) => spans.end[span] >= from && spans.start[span] <= to),
      );
      choose([...before, ...inside.flatMap((span) => directiveOf(span) ?? [])]);
    },
    finish: hide,
    cancel: hide,
    click: () => id !== null && toggle(id),
  };
}

export function addDragging() {
  part("chart").append(ghost, guide, box);
  claims.push((press, row, target) => {
    if (!row.content.track || isProposing()) return null;
    const own = target?.span === undefined ? null : directiveOf(target.span);
    const id = own !== null && directives.has(own) ? own : null;
    if (press.ctrlKey || press.metaKey) return boxGesture(press, id);
    // A finger pans, unless it is on a directive that it has tapped before.
    if (!target || id === null || (press.pointerType === "touch" && !view.chosen.has(id))) return null;
    return dragGesture(press, row, target, id);
  });
}
