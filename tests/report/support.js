// What the tests share: a browser, a folder, the example missions and their plans.
// `EXAMPLES` is the folder of the built examples.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { Tab, launch } from "./browser.js";

/** @import { PaperFormat, Viewport } from "puppeteer-core" */

export const HOSTILE = `</script><script>alert(1)</script><img src=x onerror=alert(2)><!--`;
export const scratch = mkdtempSync(join(tmpdir(), "report-"));
export const browser = await launch({ downloads: scratch });
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

/** @param {string} name */
export const example = (name) => resolve(process.env.EXAMPLES ?? "target/release", name);

/** @param {string} name */
export const orbiterPlan = (name) => JSON.parse(readFileSync(`examples/orbiter/plans/${name}.json`, "utf8"));

/** @param {object[]} activities */
export const eightHours = (activities) => ({
  name: HOSTILE,
  start_time: "2032-12-31T20:00:00Z",
  duration: "8h",
  activities,
});

export const heating = eightHours([
  { type: "RunHeater", start_offset: "1h", name: HOSTILE, arguments: { duration: "1h", power: 30 } },
  { type: "RunHeater", start_offset: "7h", arguments: { duration: "2h", power: 20 } },
]);

/**
 * Saves a file in one step, as editors do, and gives its path.
 * @param {string} name
 * @param {object | string} content
 */
export function save(name, content) {
  const path = resolve(scratch, name);
  writeFileSync(`${path}.saving`, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  renameSync(`${path}.saving`, path);
  return path;
}

/**
 * Simulates a plan, uses its report, and checks that the page did nothing that it should not.
 * @param {string} mission
 * @param {object} plan
 * @param {(tab: Tab) => Promise<unknown>} use
 * @param {{ status?: number, command?: string, flags?: string[], viewport?: Viewport }} options
 */
export async function withReport(mission, plan, use, { status = 0, command = "simulate", flags = [], viewport } = {}) {
  const line = [command, save("plan.json", plan), "--report", "report.html", "--output", "results.json", ...flags];
  const run = spawnSync(example(mission), line, { cwd: scratch });
  assert.equal(run.status, status, String(run.stderr));
  await withTab(pathToFileURL(join(scratch, "report.html")).href, use, viewport);
}

/**
 * @param {string} address
 * @param {(tab: Tab) => Promise<unknown>} use
 * @param {Viewport} [viewport]
 */
export async function withTab(address, use, viewport) {
  const tab = await Tab.open(browser, address, viewport);
  try {
    await use(tab);
    await tab.settled();
  } finally {
    await tab.close();
  }
}

/**
 * The share of a sheet that is in colour.
 * @param {string} path
 * @param {number} sheet From 0.
 */
function colourOn(path, sheet) {
  const image = execFileSync("pdftoppm", ["-r", "30", "-f", `${sheet + 1}`, "-singlefile", path]);
  const pixels = image.subarray(image.indexOf("\n255\n") + 5);
  const isColoured = (/** @type {number} */ at) =>
    Math.max(...pixels.subarray(at, at + 3)) - Math.min(...pixels.subarray(at, at + 3)) > 15;
  return pixels.filter((_, at) => at % 3 === 0 && isColoured(at)).length / (pixels.length / 3);
}

/**
 * Prints the page, and gives what is on the sheets.
 * @param {Tab} tab
 * @param {PaperFormat} format
 */
export async function print(tab, format) {
  const path = join(scratch, "printed.pdf");
  await tab.page.pdf({ path, format, landscape: true });
  const read = (/** @type {string} */ program, /** @type {string[]} */ ...line) =>
    execFileSync(program, line, { encoding: "utf8" });
  const words = read("pdftotext", "-bbox", path, "-").matchAll(/yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)"/g);
  return {
    sheets: read("pdftotext", "-layout", path, "-").normalize("NFKD").split("\f").slice(0, -1),
    colourOn: (/** @type {number} */ sheet) => colourOn(path, sheet),
    smallestText: Math.min(...Array.from(words, ([, top, bottom]) => Number(bottom) - Number(top))),
  };
}

/**
 * Holds the page to level AA of the Web Content Accessibility Guidelines, in both themes.
 * @param {Tab} tab
 */
export async function assertAccessible(tab) {
  await tab.page.evaluate(axe.source);
  for (let turn = 0; turn < 2; turn++) {
    const found = await tab.page.evaluate(async () => {
      const checker = /** @type {typeof axe} */ (Reflect.get(window, "axe"));
      const { violations } = await checker.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"] });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    });
    assert.deepEqual(found, []);
    await tab.page.$eval("#theme", (button) => /** @type {HTMLElement} */ (button).click());
  }
}

/** Goals for the orbiter: one that can be met each day, and one that the battery never allows. */
export const bakeOuts = {
  version: 1,
  goals: [
    { name: "warm", place: { type: "DrawPower", arguments: { power: 10, duration: "10m" } }, every: "1d" },
    { name: HOSTILE, place: { type: "DrawPower", arguments: { power: 2000, duration: "4h" } }, every: "1d" },
  ],
};
