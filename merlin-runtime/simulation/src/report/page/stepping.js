// Going from one thing on the timeline to the next.

import { view } from "report/view.js";

/**
 * The place in a list that a step leads to. It counts from the selected item if that is in view, and
 * otherwise from the cursor that was placed or the edge of the view. It wraps around.
 * @template T
 * @param {T[]} items In order of their starts.
 * @param {1 | -1} direction
 * @param {(item: T) => [start: number, end: number]} extent
 * @param {(item: T) => boolean} isSelected
 */
export function nextPlace(items, direction, extent, isSelected) {
  const selected = items.findIndex(isSelected);
  if (selected >= 0) {
    const [start, end] = extent(items[selected]);
    if (end >= view.from && start <= view.to) return (selected + direction + items.length) % items.length;
  }
  const placed = view.placed !== null && view.placed >= view.from && view.placed <= view.to ? view.placed : null;
  if (direction > 0) {
    const from = placed ?? (view.from || -Infinity);
    return Math.max(
      0,
      items.findIndex((item) => extent(item)[0] >= from),
    );
  }
  const before = items.findLastIndex((item) => extent(item)[0] < (placed ?? view.to));
  return before < 0 ? items.length - 1 : before;
}
