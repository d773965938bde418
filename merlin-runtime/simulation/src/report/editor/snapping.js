// Where a dragged directive comes to rest: at the edge of a neighbour or of a window, or else at a round time.

import { chainOf } from "editor/session.js";
import { countUpTo, run } from "report/data.js";
import { roundTime } from "report/format.js";
import { decodeModes } from "report/modes.js";
import { rowsByKey } from "report/rows.js";
import { axis } from "report/ruler.js";
import { directiveOf, nameOf, root, spans } from "report/spans.js";
import { tickStep } from "report/ticks.js";
import { view } from "report/view.js";

/** @typedef {{ time: number, name: string }} Edge */

/** In pixels: how near an edge must be to catch, and how far apart a row's edges must be on average to count. */
const [REACH, SPACING] = [6, 20];

const pixel = () => (view.to - view.from) / axis.extent().width;

/** @param {number} count */
const areSparse = (count) => count * SPACING < axis.extent().width;

/** What hangs on the selected directives moves with them, and so is no neighbour. */
function neighbours() {
  return [...root.children.values()].flatMap((track) => {
    const inView = track.spans.filter((span) => spans.end[span] >= view.from && spans.start[span] <= view.to);
    if (!areSparse(inView.length) || !rowsByKey.get(track.key)?.node.isConnected) return [];
    const staying = inView.filter((span) => !chainOf(directiveOf(span) ?? "").some((id) => view.chosen.has(id)));
    return staying.flatMap((span) => [
      { time: spans.start[span], name: `start of ${nameOf(span)}` },
      ...(spans.unfinished[span] ? [] : [{ time: spans.end[span], name: `end of ${nameOf(span)}` }]),
    ]);
  });
}

/** The changes of each mode or flag that has a row. */
function windows() {
  return run.plots.flatMap((plot) => {
    if (
      plot.kind !== "modes" ||
      !["plot", "pinned"].some((kind) => rowsByKey.get(`${kind}/${plot.name}`)?.node.isConnected)
    )
      return [];
    const { times, labelAt } = decodeModes(plot, run.blocks, run.reached);
    const inView = times.subarray(countUpTo(times, view.from), countUpTo(times, view.to));
    return areSparse(inView.length)
      ? Array.from(inView, (time) => ({ time, name: `${plot.name} becomes ${labelAt(time)}` }))
      : [];
  });
}

/**
 * Notes the edges as a drag begins, and gives a function from a start to the one that it snaps to.
 * @param {number} start Where the dragged directive is.
 * @param {number} length
 */
export function snapper(start, length) {
  // A window that begins or ends with the directive is likely of its own making.
  const edges = [...neighbours(), ...windows().filter(({ time }) => time !== start && time !== start + length)];
  return (/** @type {number} */ wanted) => {
    /** @type {{ start: number, edge: Edge | null }} */
    let best = { start: roundTime(wanted, view.clock, tickStep(pixel())), edge: null };
    let nearest = REACH * pixel();
    for (const edge of edges) {
      for (const own of [edge.time, edge.time - length]) {
        if (Math.abs(own - wanted) < nearest) [best, nearest] = [{ start: own, edge }, Math.abs(own - wanted)];
      }
    }
    return best;
  };
}
