// Times the editor in a browser, from a key that moves a directive to the frame that shows the new run.
// Its arguments are the orbiter's program, a plan of a week and one of five years. Fails if a target is missed.

import { readFileSync } from "node:fs";
import { Tab, launch } from "./browser.js";
import { startEditor } from "./program.js";

const [program, week, years] = process.argv.slice(2);
const [DAY, EDITS] = [864e8, 15];

/**
 * Gives the milliseconds of each edit, and those until the whole of the last has been drawn.
 * @param {number} edits
 */
async function timeEdits(edits) {
  const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @type {(node: Element, isDone: () => boolean) => Promise<unknown>} */
  const drawn = (node, isDone) =>
    new Promise((done) => {
      const observer = new MutationObserver(() => {
        if (!isDone()) return;
        observer.disconnect();
        // A task that is posted from a frame runs once that frame has been painted.
        requestAnimationFrame(() => setTimeout(done));
      });
      observer.observe(node, { attributes: true, childList: true });
    });
  const times = [];
  let began = 0;
  for (let edit = 0; edit < edits; edit++) {
    await new Promise((done) => setTimeout(done, 50));
    began = performance.now();
    part("scroller").dispatchEvent(new KeyboardEvent("keydown", { key: "]", bubbles: true }));
    await drawn(part("chart"), () => part("chart").ariaBusy === "false");
    times.push(performance.now() - began);
  }
  const isWhole = () => !part("status").textContent.includes("in view");
  if (!isWhole()) await drawn(part("status"), isWhole);
  return { times, rest: performance.now() - began };
}

/** @type {[name: string, plan: string, day: number, target: number][]} */
const CASES = [
  ["a week", week, 3, 50],
  ["five years, in the first month", years, 20, 200],
  ["five years, in the last month", years, 1800, 200],
];

const browser = await launch({ networkEnabled: false });
for (const [name, plan, day, target] of CASES) {
  const editor = await startEditor(program, plan);
  try {
    const { activities } = JSON.parse(readFileSync(plan, "utf8"));
    const { id } = activities.filter((/** @type {{ name: string }} */ { name }) => name === "Goldstone pass")[day];
    const tab = await Tab.open(
      browser,
      `${editor.address}#from=${(day - 3) * DAY}&to=${(day + 4) * DAY}&directive=${id}`,
    );
    await tab.find("#inspector");
    const { times, rest } = await tab.page.evaluate(timeEdits, EDITS);
    const [first, median, worst] = [times[0], times.toSorted((a, b) => a - b)[EDITS >> 1], Math.max(...times)].map(
      Math.round,
    );
    console.log(
      `${name}: edit to picture ${median} ms (target: under ${target} ms); first ${first} ms, worst ${worst} ms; whole plan ${Math.round(rest)} ms`,
    );
    if (median >= target) process.exitCode = 1;
    await tab.click("#revert");
    await tab.shows("#save", "Saved");
    await tab.close();
  } finally {
    await editor.kill();
  }
}
await browser.close();
