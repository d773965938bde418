// What a report shows, and that it shows it exactly.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { eventually, row } from "./browser.js";
import {
  HOSTILE,
  assertAccessible,
  bakeOuts,
  eightHours,
  example,
  heating,
  orbiterPlan,
  print,
  save,
  scratch,
  withReport,
} from "./support.js";

test("a diff marks what moved, and reads both runs at the pointer", () => {
  const [warm, late] = heating.activities;
  const flags = [save("second.json", eightHours([{ ...warm, start_offset: "3h" }, late]))];
  return withReport(
    "heater",
    heating,
    async (tab) => {
      await tab.hover("moved from", 1.5 / 8);
      assert.ok((await tab.text("#tooltip")).includes(HOSTILE));
      await tab.shows("#rows", /30 → 0 W/);
      await tab.shows("#facts", /directive differs/);
      assert.equal(await tab.page.$("img"), null);
    },
    { command: "diff", flags },
  );
});

test("names from the plan stay text", () =>
  withReport("heater", heating, async (tab) => {
    await tab.shows("h1", HOSTILE);
    assert.equal(await tab.page.title(), HOSTILE);
    await tab.clickAt("RunHeater", 1.5 / 8);
    assert.ok((await tab.text("#selection")).includes(HOSTILE));
    assert.equal(await tab.page.$("img"), null);
  }));

test("a click on a span shows its arguments, attributes and children", () =>
  withReport("heater", heating, async (tab) => {
    await tab.clickAt("RunHeater", 1.5 / 8);
    await tab.shows("#selection", /power\s+30 W[^]*2032-366T21:00:00[^]*energy_used\s+108000 J/);
    await tab.click("#selection .link", "PowerOffHeater");
    await tab.shows("#selection", /^PowerOffHeater[^]*2032-366T22:00:00[^]*Parent\s+<\/script>/);
    await tab.clickAt("RunHeater", 7.5 / 8);
    await tab.shows("#selection", /End\s+unfinished/);
    await tab.press("Escape");
    await tab.shows("#selection", "");
  }));

test("the cursor gives every value, on any clock", () =>
  withReport("heater", heating, async (tab) => {
    for (const [clock, time] of Object.entries({
      Calendar: /^2032-12-31 21:3/,
      Elapsed: /^\+0d 01:3/,
      "Day of year": /^2032-366T21:3/,
    })) {
      await tab.click("#clocks button", clock);
      await tab.hover("load", 1.55 / 8);
      await tab.shows("#cursor-time", time);
    }
    await tab.shows(`${row("load")} .value`, "30 W");
    await tab.shows(`${row("on")} .value`, "true");
    await tab.shows(`${row("charge")} .value`, /^1(89|90),\d{3} J$/);
  }));

test("the values at the pointer are those of the time that it prints, and of that time when typed", () =>
  withReport("heater", { ...heating, duration: "20h" }, async (tab) => {
    for (const hours of [1.31, 1.52, 1.77]) {
      await tab.hover("load", hours / 20);
      const [time, values] = [await tab.text("#cursor-time"), await tab.text("#rows .value")];
      assert.match(time, /T21:\d\d$/);
      await tab.page.mouse.move(5, 5);
      await tab.fill("#go", time, "Enter");
      await tab.shows("#cursor-time", time);
      await tab.shows("#rows .value", values);
    }
    for (const [time, load] of [
      ["2032-12-31 20:59:59.999999", "0 W"],
      ["1h", "30 W"],
      ["+0d 02:00", "0 W"],
    ]) {
      await tab.fill("#go", time, "Enter");
      await tab.shows(`${row("load")} .value`, load);
    }
    for (const time of ["2032-13-01", "2033-366", "2040", "soon"]) {
      await tab.fill("#go", time, "Enter");
      assert.ok(await tab.page.$("#go:invalid"), time);
    }
  }));

test("the values follow a resting pointer as the view pans", () =>
  withReport("heater", heating, async (tab) => {
    await tab.press("+", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft");
    await tab.hover("load", 1.5 / 4);
    await tab.shows(`${row("load")} .value`, "30 W");
    await tab.press("ArrowRight");
    await tab.shows("#cursor-time", /T22:0[56]/);
    await tab.shows(`${row("load")} .value`, "0 W");
  }));

test("a mission's own clock is shown first, and can be typed", () => {
  const drilling = {
    start_time: "Sol 10",
    end_time: "Sol 12",
    activities: [{ type: "Drill", start_time: "Sol 11 19:30" }],
  };
  return withReport("outpost", drilling, async (tab) => {
    await tab.shows("body", /Sol 10 00:00:00 to Sol 12 00:00:00[^]*Sol 11 20:00:00/);
    await tab.fill("#go", "sol 11 19:29:59.9", "Enter");
    const before = await tab.text(`${row("load")} .value`);
    await tab.fill("#go", "Sol 11 19:30", "Enter");
    await tab.shows("#cursor-time", "Sol 11 19:30");
    assert.notEqual(await tab.text(`${row("load")} .value`), before);
    await tab.hover("load", 30.5 / 48);
    await tab.shows("#cursor-time", /^Sol 11 06:[23]\d$/);
    await tab.click("#clocks button", "Calendar");
    await tab.shows("body", /2031-03-14 .* UTC/);
  });
});

test("a spike of one microsecond shows among thousands of segments", () => {
  const ripples = Array.from({ length: 4000 }, (_, index) => ({
    type: "RunHeater",
    start_offset: `${index * 7}s`,
    arguments: { duration: "3s", power: 1 },
  }));
  const spike = { type: "RunHeater", start_offset: "14404s", arguments: { duration: 1, power: 100 } };
  return withReport("heater", eightHours([...ripples, spike]), async (tab) => {
    assert.ok(Math.max(...(await tab.inked("load", 0.5))) > 0.8);
    assert.ok(Math.max(...(await tab.inked("load", 0.4))) < 0.2);
  });
});

test("a mode that lasts one microsecond shows", () =>
  withReport(
    "heater",
    eightHours([{ type: "RunHeater", start_offset: "4h", arguments: { duration: 1 } }]),
    async (tab) => {
      assert.notDeepEqual(await tab.inked("on", 0.5), []);
      assert.deepEqual(await tab.inked("on", 0.4), []);
    },
  ));

test("a failed run shows its fault and who caused it, even in its first instant", async () => {
  for (const [start_offset, date] of [
    ["5h", "2033-001T01:00:00"],
    ["0s", "2032-366T20:00:00"],
  ]) {
    const clash = ["PowerOnHeater", "PowerOffHeater"].map((type) => ({ type, start_offset }));
    await withReport(
      "heater",
      eightHours(clash),
      async (tab) => {
        await tab.shows("#status", "Incomplete run");
        await tab.shows("#fault", new RegExp(`stopped at ${date}[^]*heater/on`));
        assert.deepEqual((await tab.texts("#fault .link")).sort(), ["PowerOffHeater", "PowerOnHeater"]);
        await tab.hover("load", 0.9);
        await tab.shows(`${row("load")} .value`, "");
      },
      { status: 1 },
    );
  }
});

test("what a fault cuts short lasts at least so long", () =>
  withReport(
    "orbiter",
    orbiterPlan("overbooked"),
    async (tab) => {
      await tab.shows("#rules", /no_safe_mode[^]*for at least \d+ min/);
      await tab.click("#fault .link", "Wheel desaturation");
      await tab.shows("#selection", /Directive\s+11[^]*End\s+failed/);
    },
    { status: 1, flags: ["--set", "propellant=0.045"] },
  ));

test("the heading and the panel carry the terminal's notes", async () => {
  await withReport(
    "orbiter",
    orbiterPlan("overbooked"),
    async (tab) => {
      await tab.shows("#status", /^\d+ constraints hold, 18 directives did not run$/);
      await tab.shows("#facts", /resources\s+7 of \d+/);
      await tab.shows("#notes section", /directive 25\s+it starts at [^]*have not ended[^]*Survey, directive 5/);
    },
    { flags: ["--until", "1d", "--resource", "power/*"] },
  );
  await withReport(
    "orbiter",
    orbiterPlan("overbooked"),
    async (tab) => {
      await tab.shows("#status", /^1 constraint holds, \d+ left out$/);
      await tab.shows("#notes section", /Constraints left out\s+battery_reserve/);
    },
    { command: "check", flags: ["--rule", "no_data_lost"] },
  );
});

test("lengths are exact, earlier times negative and single things singular", async () => {
  const long = eightHours([{ type: "RunHeater", start_offset: "1h", arguments: { duration: "03:00:59.5", power: 5 } }]);
  await withReport("heater", long, async (tab) => {
    await tab.shows("#facts", /^directive\s+1\s/);
    await tab.clickAt("RunHeater", 2 / 8);
    await tab.shows("#selection", /Duration\s+3 h 59.5 s/);
  });
  spawnSync(example("heater"), ["simulate", "plan.json", "--until", "2h", "--save", "state"], { cwd: scratch });
  await withReport(
    "heater",
    long,
    async (tab) => {
      await tab.click("#clocks button", "Elapsed");
      await tab.clickAt("RunHeater", 1 / 8);
      await tab.shows("#selection", /Start\s+-01:00:00/);
    },
    { flags: ["--resume", "state"] },
  );
});

test("an empty plan of no length has a page", () =>
  withReport("heater", { ...eightHours([]), duration: "0s" }, (tab) => tab.shows("#facts", /activities\s+0/)));

test("paper gets every row and violation, legibly, under an axis on each sheet", () => {
  const plan = orbiterPlan("overbooked");
  const fast = plan.activities.filter((/** @type {any} */ each) => each.type === "Downlink").slice(0, 7);
  for (const pass of fast) pass.arguments.bitRate = 4000;
  return withReport(
    "orbiter",
    plan,
    async (tab) => {
      await tab.shows("#rules", /link_margin\s+7 violations[^]*5 more/);
      const names = await tab.texts("#rows .name");
      for (const format of /** @type {const} */ (["A4", "Letter"])) {
        const { sheets, colourOn, smallestText } = await print(tab, format);
        const withRows = sheets.filter((sheet) => /\d+ resources?$/m.test(sheet));
        assert.ok(withRows.length > 1 && withRows.every((sheet) => /2031.007 +2031.008/.test(sheet)), format);
        assert.deepEqual(
          names.filter((name) => !sheets.join().includes(name.slice(0, 12))),
          [],
        );
        for (const sheet of withRows) assert.ok(colourOn(sheets.indexOf(sheet)) > 0.005, "the plots are missing");
        assert.equal(sheets.join().match(/supported_rate is/g)?.length, 7);
        assert.ok(smallestText > 7, `${smallestText} pt`);
      }
      await eventually(async () => assert.ok(await tab.isInSight("#rules h2")));
    },
    { viewport: { width: 2400, height: 900 } },
  );
});

test("both themes meet the guidelines for access", () =>
  withReport("orbiter", orbiterPlan("overbooked"), async (tab) => {
    await tab.press("w");
    await tab.click(".violation .link", "Detector bake-out");
    await assertAccessible(tab);
  }));

test("the report of a schedule shows what each goal placed, and what blocked the rest", () => {
  const flags = ["--goals", save("goals.json", bakeOuts)];
  return withReport(
    "orbiter",
    orbiterPlan("week"),
    async (tab) => {
      await tab.shows("#status", "1 goal not satisfied");
      await tab.shows(
        "#goals",
        /warm\s+7 of 7 met\s+Placed 7[^]*<\/script>[^]*0 of 1 met[^]*simulated\s+broken at 2031-006T/,
      );
      await tab.click("#goals .link", "DrawPower");
      await tab.shows("#selection", /power\s+10 W/);
      await tab.clickAt(HOSTILE, 6.5 / 7);
      await tab.shows("#goals [aria-current]", /to 2031-013T/);
      await assertAccessible(tab);
    },
    { command: "schedule", flags, status: 1 },
  );
});
