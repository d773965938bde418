// Drives reports in Chromium, as a planner would. `EXAMPLES` is the folder of the built examples.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, open } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const HOSTILE = `</script><script>alert(1)</script><img src=x onerror=alert(2)><!--`;
const scratch = mkdtempSync(join(tmpdir(), "report-"));
const browser = await launch();
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

/**
 * Simulates a plan, uses its report, and checks that the page did nothing that it should not.
 * @param {string} example
 * @param {object} plan
 * @param {(page: Page) => Promise<void>} use
 */
async function withReport(example, plan, use, status = 0) {
  const [planFile, report] = [join(scratch, "plan.json"), join(scratch, "report.html")];
  writeFileSync(planFile, JSON.stringify(plan));
  const flags = ["--report", report, "--output", join(scratch, "results.json")];
  const run = spawnSync(join(process.env.EXAMPLES ?? "target/release", example), ["simulate", planFile, ...flags]);
  assert.equal(run.status, status, String(run.stderr));
  const { page, offences } = await open(browser, report);
  await use(page);
  await settled(page);
  assert.deepEqual(offences, []);
  await page.close();
}

/** @param {Page} page */
const settled = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/**
 * @param {Page} page
 * @param {string} name
 */
const row = (page, name) => page.locator("#rows .row", { has: page.getByText(name, { exact: true }) });

/**
 * The point in a row that lies this far along the time axis.
 * @param {Page} page
 * @param {string} name
 * @param {number} share
 * @returns {Promise<[number, number]>}
 */
async function point(page, name, share) {
  const box = await row(page, name).locator("canvas").boundingBox();
  assert.ok(box);
  return [box.x + 48 + share * (box.width - 60), box.y + 12];
}

/**
 * The heights, as shares of the row, of the solid pixels near a point on its time axis.
 * @param {Page} page
 * @param {string} name
 * @param {number} share
 */
function inked(page, name, share) {
  return row(page, name)
    .locator("canvas")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas, share) => {
      const x = Math.round(48 + share * (canvas.width - 60));
      const { data } = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).getImageData(
        x - 2,
        0,
        5,
        canvas.height,
      );
      const heights = [];
      for (let at = 0; at < data.length; at += 4) {
        const channels = data.slice(at, at + 3);
        const coloured = Math.max(...channels) - Math.min(...channels) > 80;
        if (coloured && data[at + 3] > 120) heights.push(1 - Math.floor(at / 20) / canvas.height);
      }
      return heights;
    }, share);
}

/** @param {object[]} activities */
const eightHours = (activities) => ({ name: HOSTILE, start_time: "2032-12-31T20:00:00Z", duration: "8h", activities });

const heating = eightHours([
  { type: "RunHeater", start_offset: "1h", name: HOSTILE, arguments: { duration: "1h", power: 30 } },
  { type: "RunHeater", start_offset: "7h", arguments: { duration: "2h", power: 20 } },
]);

test("a diff marks what moved, and reads both runs at the pointer", async () => {
  const [first, second, report] = ["first.json", "second.json", "diff.html"].map((name) => join(scratch, name));
  const [warm, late] = heating.activities;
  writeFileSync(first, JSON.stringify(heating));
  writeFileSync(second, JSON.stringify(eightHours([{ ...warm, start_offset: "3h" }, late])));
  spawnSync(join(process.env.EXAMPLES ?? "target/release", "heater"), ["diff", first, second, "--report", report]);
  const { page, offences } = await open(browser, report);
  await page.mouse.move(...(await point(page, "moved from", 1.5 / 8)));
  await settled(page);
  assert.ok((await page.innerText("#tooltip")).includes(HOSTILE));
  assert.match(await page.innerText("#rows"), /30 → 0 W/);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(offences, []);
  await page.close();
});

test("names from the plan stay text", () =>
  withReport("heater", heating, async (page) => {
    assert.equal(await page.textContent("h1"), HOSTILE);
    assert.equal(await page.title(), HOSTILE);
    await page.mouse.click(...(await point(page, "RunHeater", 1.5 / 8)));
    assert.ok((await page.innerText("#selection")).includes(HOSTILE));
    assert.equal(await page.locator("img").count(), 0);
  }));

test("a click on a span shows its arguments, attributes and children", () =>
  withReport("heater", heating, async (page) => {
    await page.mouse.click(...(await point(page, "RunHeater", 1.5 / 8)));
    assert.match(await page.innerText("#selection"), /2032-366T21:00:00[^]*power\s+30 W[^]*energy_used\s+108000 J/);
    await page.click("#selection >> text=PowerOffHeater");
    assert.match(await page.innerText("#selection"), /^PowerOffHeater[^]*2032-366T22:00:00[^]*Parent\s+RunHeater/);
    await page.mouse.click(...(await point(page, "RunHeater", 7.5 / 8)));
    assert.match(await page.innerText("#selection"), /End\s+unfinished/);
    await page.keyboard.press("Escape");
    assert.ok(await page.isHidden("#selection"));
  }));

test("the view zooms, pans and survives a reload", () =>
  withReport("heater", heating, async (page) => {
    await page.click("#zoom-in");
    assert.equal(await page.textContent("#range"), "4 h shown");
    await page.mouse.move(...(await point(page, "load", 0.1)));
    await page.mouse.down();
    await page.mouse.move(...(await point(page, "load", 0.9)), { steps: 4 });
    await page.mouse.up();
    await page.waitForURL(/#from=0&to=14400000000$/);
    await page.reload();
    await page.getByText("4 h shown").waitFor();
    await page.mouse.move(...(await point(page, "load", 0.5)));
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await page.getByText("2 h 40 min shown").waitFor();
    for (let turn = 0; turn < 40; turn++) await page.keyboard.press("+");
    assert.equal(await page.textContent("#range"), "10 µs shown");
    await settled(page);
    await page.click("#zoom-all");
    assert.equal(await page.textContent("#range"), "8 h shown");
  }));

test("the cursor gives every value, on any clock", () =>
  withReport("heater", heating, async (page) => {
    for (const [clock, time] of [
      ["Calendar", "2032-12-31 21:3"],
      ["Elapsed", "+0d 01:3"],
      ["Day of year", "2032-366T21:3"],
    ]) {
      await page.getByText(clock, { exact: true }).click();
      await page.mouse.move(...(await point(page, "load", 1.55 / 8)));
      assert.equal((await page.innerText("#cursor-time")).slice(0, time.length), time);
    }
    const value = (/** @type {string} */ name) => row(page, name).locator(".value").innerText();
    assert.deepEqual([await value("load"), await value("on")], ["30 W", "true"]);
    assert.match(await value("charge"), /^1(89|90),\d{3} J$/);
  }));

const drilling = {
  start_time: "Sol 10",
  end_time: "Sol 12",
  activities: [{ type: "Drill", start_time: "Sol 11 19:30" }],
};

test("a mission's own clock is shown first", () =>
  withReport("outpost", drilling, async (page) => {
    const text = await page.innerText("body");
    assert.match(text, /Sol 10 00:00:00 to Sol 12 00:00:00/);
    assert.match(text, /Sol 11 20:00:00/);
    await page.mouse.move(...(await point(page, "load", 30.5 / 48)));
    assert.match(await page.innerText("#cursor-time"), /^Sol 11 06:[23]\d$/);
    await page.getByText("Calendar", { exact: true }).click();
    assert.match(await page.innerText("body"), /2031-03-14 .* UTC/);
  }));

test("search narrows the rows, and the theme switches", () =>
  withReport("heater", heating, async (page) => {
    await page.fill("#search", "20 w, charge");
    assert.equal(await page.textContent("#found"), "1 activity, 1 resource");
    assert.deepEqual(await page.locator("#rows .name:visible").allInnerTexts(), ["RunHeater", "charge"]);
    await page.press("#search", "Enter");
    assert.match(await page.innerText("#selection"), /2033-001T03:00:00/);
    await page.click("#theme");
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(11, 15, 22)");
  }));

test("a pinned resource outlasts a search and a reload", () =>
  withReport("heater", heating, async (page) => {
    await page.getByLabel("Pin power/charge").click();
    await page.fill("#search", "load");
    await page.waitForURL(/search=load&pin=power%2Fcharge$/);
    await page.reload();
    await page.locator("#pinned .row").waitFor();
    assert.deepEqual(await page.locator(":is(#pinned, #rows) .name:visible").allInnerTexts(), ["power/charge", "load"]);
  }));

test("a spike of one microsecond shows among thousands of segments", () => {
  const ripples = Array.from({ length: 4000 }, (_, index) => ({
    type: "RunHeater",
    start_offset: `${index * 7}s`,
    arguments: { duration: "3s", power: 1 },
  }));
  const spike = { type: "RunHeater", start_offset: "14404s", arguments: { duration: 1, power: 100 } };
  return withReport("heater", eightHours([...ripples, spike]), async (page) => {
    assert.ok(Math.max(...(await inked(page, "load", 0.5))) > 0.8);
    assert.ok(Math.max(...(await inked(page, "load", 0.4))) < 0.2);
  });
});

test("a mode that lasts one microsecond shows", () =>
  withReport(
    "heater",
    eightHours([{ type: "RunHeater", start_offset: "4h", arguments: { duration: 1 } }]),
    async (page) => {
      assert.notDeepEqual(await inked(page, "on", 0.5), []);
      assert.deepEqual(await inked(page, "on", 0.4), []);
    },
  ));

test("a failed run shows its fault, even in its first instant", async () => {
  for (const [start_offset, date] of [
    ["5h", "2033-001T01:00:00"],
    ["0s", "2032-366T20:00:00"],
  ]) {
    const clash = ["PowerOnHeater", "PowerOffHeater"].map((type) => ({ type, start_offset }));
    const use = async (/** @type {Page} */ page) => {
      assert.equal(await page.textContent("#status"), "Incomplete run");
      assert.match(await page.innerText("#fault"), new RegExp(`stopped at ${date}[^]*heater/on`));
      await page.mouse.move(...(await point(page, "load", 0.9)));
    };
    await withReport("heater", eightHours(clash), use, 1);
  }
});

test("an empty plan of no length has a page", () =>
  withReport("heater", { ...eightHours([]), duration: "0s" }, async (page) => {
    assert.match(await page.innerText("#facts"), /activities\s+0/);
  }));

test("a violation leads to its time and its activities", async () => {
  const plan = (/** @type {string} */ name) => JSON.parse(readFileSync(`examples/orbiter/plans/${name}.json`, "utf8"));
  await withReport("orbiter", plan("week"), async (page) => {
    assert.match(await page.innerText("#status"), /^All \d+ constraints hold$/);
  });
  await withReport("orbiter", plan("overbooked"), async (page) => {
    assert.match(await page.innerText("#status"), /^\d+ violations$/);
    const whole = await page.textContent("#range");
    await page.locator(".violation > button").first().click();
    assert.notEqual(await page.textContent("#range"), whole);
    const link = page.locator(".violation .link").first();
    await link.click();
    assert.ok((await page.innerText("#selection h2")).startsWith(await link.innerText()));
  });
});
