// Finding one's way in a report: by mouse, keyboard, touch, search and link, and as its file changes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { TABLET, eventually, isFirefox, row } from "./browser.js";
import { example, heating, orbiterPlan, save, scratch, withReport, withTab } from "./support.js";

/** @import { Tab } from "./browser.js" */

const SHORT = { width: 1400, height: 560 };

/** @type {(use: (tab: Tab) => Promise<unknown>, viewport?: typeof SHORT) => Promise<void>} */
const withOverbooked = (use, viewport) => withReport("orbiter", orbiterPlan("overbooked"), use, { viewport });

/** @type {(tab: Tab, expected: RegExp) => Promise<string>} */
const address = (tab, expected) =>
  eventually(async () => {
    const text = await tab.page.evaluate(() => location.href);
    assert.match(text, expected);
    return text;
  });

/** @type {(tab: Tab, selector: string) => Promise<void>} */
const inSight = (tab, selector) => eventually(async () => assert.ok(await tab.isInSight(selector), selector));

/** @type {(tab: Tab, selector: string) => Promise<boolean>} */
const focusIsIn = (tab, selector) =>
  tab.page.evaluate((selector) => Boolean(document.activeElement?.closest(selector)), selector);

test("the view zooms, pans and survives a reload", () =>
  withReport("heater", heating, async (tab) => {
    await tab.click("#zoom-in");
    await tab.shows("#range", "4 h shown");
    await tab.drag("load", 0.1, 0.9);
    await address(tab, /#from=0&to=14400000000$/);
    await tab.reload();
    await tab.shows("#range", "4 h shown");
    await tab.hover("load", 0.5);
    await tab.page.keyboard.down("Control");
    await tab.page.mouse.wheel({ deltaY: -100 });
    await tab.page.keyboard.up("Control");
    await tab.shows("#range", "2 h 41 min shown");
    await tab.press(...Array(40).fill("+"));
    await tab.shows("#range", "10 µs shown");
    await tab.settled();
    await tab.click("#zoom-all");
    await tab.shows("#range", "8 h shown");
  }));

test("a pinned resource outlasts a search and a reload", () =>
  withReport("heater", heating, async (tab) => {
    await tab.click('[aria-label="Pin power/charge"]');
    await tab.fill("#search", "load");
    await address(tab, /search=load&pin=power%2Fcharge$/);
    await tab.reload();
    await tab.shows(":is(#pinned, #rows) .name", "power/charge\nload");
  }));

test("search finds what the page shows, and words narrow it", () => {
  const plan = orbiterPlan("overbooked");
  plan.activities[2].name = "Ma\u0301laga pass";
  return withReport("orbiter", plan, async (tab) => {
    const expected = {
      "bitRate 4000": "1 activity",
      "Goldstone 4000": "1 activity",
      "power 500 W": "1 activity",
      "Survey, day 3": "1 activity",
      málaga: "1 activity",
      battery_reserve: "1 constraint",
      "bake-out | state_of_charge": "1 activity, 1 resource",
      null: "Nothing found",
      "[[": "Nothing found",
    };
    for (const [words, found] of Object.entries(expected)) {
      await tab.fill("#search", words);
      await tab.shows("#found", found);
    }
    await tab.fill("#search", "battery_reserve", "Enter", "Enter");
    await tab.shows("#found", "2 of 2");
    await tab.shows(".violation[aria-current]", /worst/);
  });
});

test("a link carries the selection, also into a tab that is open", () =>
  withOverbooked(async (tab) => {
    await tab.fill("#search", "Goldstone", "Enter", "Enter", "Enter");
    await tab.shows("#found", "3 of 6");
    const [pass, passText] = [await address(tab, /directive=9/), await tab.text("#selection")];
    await tab.fill("#search", "TakeImage", "Enter", "Enter");
    const [image, imageText] = [await address(tab, /activity=/), await tab.text("#selection")];
    await tab.press("Escape", "Escape", "Escape", "w");
    const [violation, violationText] = [await address(tab, /violation=/), await tab.text(".violation[aria-current]")];
    await withTab(pass, async (other) => {
      await other.shows("#selection", passText);
      await other.page.evaluate((link) => location.assign(link), image);
      await other.shows("#selection", imageText);
      await other.page.evaluate((link) => location.assign(link), violation);
      await other.shows(".violation[aria-current]", violationText);
      await other.shows("#search", "");
    });
    await tab.page.bringToFront();
  }));

test("the worst violation comes first, and its mark leads to its entry, plot and activities", () =>
  withOverbooked(async (tab) => {
    await tab.shows(".violation", /^worst\s*2031-008T23:/);
    await tab.clickAt("battery_reserve", 71.9 / 168);
    await tab.shows(".violation[aria-current]", /End\s+2031-009T00:[^]*Worst at\s+2031-008T23:/);
    await inSight(tab, ".violation[aria-current]");
    await inSight(tab, '.row[aria-label$="battery/state_of_charge"]');
    await inSight(tab, row("DrawPower"));
    await tab.press("Escape", "0", "V");
    await tab.shows(".violation[aria-current]", /Wheel desaturation/);
    await inSight(tab, ".violation[aria-current]");
  }, SHORT));

test("an activity comes into sight below pinned rows, and in spite of a search", () =>
  withOverbooked(async (tab) => {
    for (const name of ["load", "shunted"]) await tab.click(`#rows [aria-label="Pin power/${name}"]`);
    await tab.page.$eval("#scroller", (node) => node.scrollTo(0, 5000));
    await tab.click(".violation .link", "Detector bake-out");
    await inSight(tab, row("DrawPower"));
    await tab.fill("#search", "Goldstone");
    await tab.click(".violation .link", "TakeImage");
    await inSight(tab, row("TakeImage"));
  }, SHORT));

test("in five years, a date can be gone to, search goes on from there, and ticks are round", () => {
  const activities = [0, 1, 2, 3, 4].map((year) => ({
    type: "RunHeater",
    start_time: `${2031 + year}-06-01`,
    arguments: { duration: "1h" },
  }));
  return withReport("heater", { start_time: "2031-01-06", duration: "1826d", activities }, async (tab) => {
    /** The labels that the axis draws next. */
    const ticks = () =>
      tab.page.evaluate(async () => {
        const pen = /** @type {CanvasRenderingContext2D} */ (document.querySelectorAll("canvas")[1].getContext("2d"));
        const labels = new Set();
        pen.fillText = (text) => labels.add(text);
        dispatchEvent(new Event("afterprint"));
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return [...labels].join(" ");
      });
    assert.equal(await ticks(), "2032 2033 2034 2035");
    await tab.click("#clocks button", "Calendar");
    await tab.press("+");
    assert.match(await ticks(), /2033-01 2033-04 2033-07 2033-10 2034-01/);
    await tab.press("+", "+", "+", "+");
    await tab.fill("#go", "2034", "Enter");
    await tab.shows("#cursor-time", "2034-01-01 00:00");
    await tab.fill("#search", "RunHeater", "Enter");
    await tab.shows("#selection", /Start\s+2034-06-01/);
    await tab.shows("#range", "4 h shown");
  });
});

test("the keyboard alone reaches rows, activities, values and violations", () =>
  withOverbooked(async (tab) => {
    let tabs = 0;
    for (; !(await focusIsIn(tab, "#scroller")); tabs++) await tab.press("Tab");
    assert.equal(await tab.page.$eval("main", (node) => getComputedStyle(node).outlineStyle), "solid");
    for (; !(await focusIsIn(tab, ".violation")); tabs++) await tab.press("Tab");
    assert.ok(tabs < 20, `${tabs} tabs`);
    await tab.press("Enter");
    assert.ok(await focusIsIn(tab, ".violation[aria-current]"));
    await tab.press("Escape", "0", "Shift+ArrowRight", "Shift+ArrowRight");
    await tab.shows("#cursor-time", "2031-009T14:00");
    await tab.press("Escape", "g", "Escape");
    while (!(await focusIsIn(tab, row("Survey")))) await tab.press("ArrowDown");
    await tab.press(".", ".");
    await tab.shows("#selection", /Survey, day 2/);
    await tab.press("Enter");
    await tab.shows(row("TakeImage"), "");
    while (!(await focusIsIn(tab, "#selection .link"))) await tab.press("Tab");
    await tab.press("Enter");
    await tab.shows("#selection", /Parent\s+Survey, day 2/);
    assert.ok(await focusIsIn(tab, "#selection"));
    await tab.press("/", "Escape");
    await tab.shows("#selection", "");
    await tab.press("Escape", "?");
    await tab.shows("dialog", /Move the cursor/);
  }));

test("on an upright tablet, fingers read, select, pin and zoom", () =>
  withOverbooked(async (tab) => {
    await tab.tapAt("Downlink", 32 / 168);
    await tab.shows("#selection", /Goldstone/);
    await inSight(tab, "#selection h2");
    await tab.tapAt("load", 0.5);
    await tab.shows(`${row("load")} .value`, /^\d+ W$/);
    const pin = await tab.find('[aria-label="Pin power/load"]');
    // Firefox cannot be told that there is no mouse once it runs.
    if (!isFirefox) assert.equal(await pin.evaluate((node) => getComputedStyle(node).opacity), "1");
    const [x, y] = await tab.point("load", 0.5);
    const [left, right] = [
      await tab.page.touchscreen.touchStart(x - 50, y),
      await tab.page.touchscreen.touchStart(x + 50, y),
    ];
    await left.move(x - 100, y);
    await right.move(x + 100, y);
    await left.end();
    await right.end();
    await tab.shows("#range", "3 d 12 h shown");
  }, TABLET));

test("an open page follows --watch, keeps its view, and says when it is stale", async () => {
  const plan = orbiterPlan("overbooked");
  const report = join(scratch, "watched page.html");
  const watch = spawn(example("orbiter"), ["simulate", save("watched.json", plan), "--report", report, "--watch"]);
  try {
    await eventually(() => assert.ok(existsSync(report)));
    await withTab(pathToFileURL(report).href, async (tab) => {
      const before = await tab.text("#status");
      await tab.clickAt("DrawPower", 70 / 168);
      await tab.click("#theme");
      await tab.click(".heading", "instruments");
      await tab.page.$eval("#scroller", (node) => node.scrollTo(0, 300));
      save("watched.json", "{");
      await tab.shows("#stale", /refused[^]*watched.json/);
      plan.activities.find((/** @type {any} */ each) => each.id === 15).arguments.power = 100;
      save("watched.json", plan);
      await tab.shows("#selection", /power\s+100 W/);
      assert.notEqual(await tab.text("#status"), before);
      await tab.shows(`#stale, ${row("Survey")}`, "");
      await tab.shows("#theme", "Light");
      assert.equal(await tab.page.$eval("#scroller", (node) => node.scrollTop), 300);
      watch.kill();
      await once(watch, "exit");
      assert.ok(!existsSync(`${report}.watch.js`));
      await tab.shows("#stale", /no longer watched/);
    });
  } finally {
    watch.kill();
  }
});
