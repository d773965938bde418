// The plan that the edited one is compared with, which is drawn faintly beneath it.

import { Blocks, lazy, remembered } from "report/data.js";
import { between } from "report/format.js";
import { root, spans } from "report/spans.js";

/** @import { Earlier, Run } from "report/data.js" */

/** The start and the end of each top-level activity, by type and in order of time. */
const topsOf = remembered((/** @type {Run} */ { blocks, spans }) => {
  const [[starts, ends], parents, types] = [
    blocks.stretches(spans),
    blocks.integers(spans.parent),
    blocks.numbers(spans.type),
  ];
  const tops = [];
  for (let span = parents.indexOf(-1); span >= 0; span = parents.indexOf(-1, span + 1)) {
    tops.push({ type: types[span], start: starts[span], end: ends[span] });
  }
  return Map.groupBy(
    tops.sort((a, b) => a.start - b.start),
    ({ type }) => type,
  );
});

/**
 * @param {Run} before
 * @param {Run} now
 * @returns {Earlier}
 */
export function earlierThan(before, now) {
  const shift = between(now.origin, before.origin);
  const [blocks, reached] = [new Blocks(before.blocks.bytes, shift), before.reached + shift];
  // A plot is decoded once, so one that has moved along the axis must count as another.
  const plots = new Map(
    before.plots.map((plot) => [plot.name, { plot: shift === 0 ? plot : { ...plot }, blocks, reached }]),
  );
  const [from, to] = now.excerpt ?? [-Infinity, Infinity];
  /** @param {number} type */
  const gone = (type) => {
    const present = new Set(
      root.children
        .get(type)
        ?.spans.filter((span) => span < spans.firstIdle)
        .map((span) => spans.start[span]),
    );
    const moved = (topsOf(before).get(type) ?? []).filter(
      ({ start }) => start + shift >= from && start + shift <= to && !present.has(start + shift),
    );
    return [moved.map(({ start }) => start + shift), moved.map(({ end }) => end + shift)];
  };
  const byType = now.types.map((_, type) => lazy(() => gone(type)));
  return { plot: (name) => plots.get(name), spans: (type) => byType[type]() };
}
