// Edits plans in the page, as a planner would, against the mission's own program.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { TABLET, eventually, row } from "./browser.js";
import { startEditor } from "./program.js";
import { HOSTILE, assertAccessible, bakeOuts, example, orbiterPlan, print, save, scratch, withTab } from "./support.js";

/** @import { Viewport } from "puppeteer-core" */
/** @import { Tab } from "./browser.js" */
/** @typedef {{ path: string, address: string, kill: () => Promise<unknown>, saved: () => Promise<any> }} Desk */

/**
 * @param {string} mission
 * @param {object | string} plan
 * @param {(tab: Tab, desk: Desk) => Promise<unknown>} use
 * @param {{ flags?: string[], viewport?: Viewport }} options
 */
async function withEditor(mission, plan, use, { flags, viewport } = {}) {
  const path = save(join(mkdtempSync(join(scratch, "desk-")), "plan.json"), plan);
  const { address, kill } = await startEditor(example(mission), path, flags);
  /** @param {Tab} tab */
  const saved = async (tab) => {
    await tab.shows("#save", "Save");
    await tab.press("Control+s");
    await tab.shows("#save", "Saved");
    return JSON.parse(readFileSync(path, "utf8"));
  };
  try {
    await withTab(
      address,
      (tab) => tab.find("#save").then(() => use(tab, { path, address, kill, saved: () => saved(tab) })),
      viewport,
    );
  } finally {
    await kill();
  }
}

/** @type {(id: number, start_offset: string, more?: object) => object} */
const heat = (id, start_offset, more) => ({
  id,
  type: "RunHeater",
  start_offset,
  arguments: { duration: "1h", power: 30 },
  ...more,
});

/** @param {object[]} activities */
const tenHours = (...activities) => ({
  name: "Ten hours",
  start_time: "2031-01-01T00:00:00Z",
  duration: "10h",
  activities,
});

const pair = tenHours(heat(1, "1h"), heat(2, "6h 7m 11s", { name: HOSTILE }));

/** @type {(tab: Tab, ...times: string[]) => Promise<void>} What the table lists, with the table open. */
const startsAre = (tab, ...times) =>
  tab.shows("#table td:nth-child(5)", times.map((time) => `2031-001T${time}`).join("\n"));

test("plots and violations follow a drag, which is one step to undo, and a save changes one line", () => {
  const text = readFileSync("examples/orbiter/plans/overbooked.json", "utf8");
  return withEditor("orbiter", text, async (tab, { path, saved }) => {
    const before = await tab.text("#status");
    await tab.drag("DrawPower", 70 / 168, 80 / 168, async () => {
      await tab.shows("#rules summary", /battery_reserve[^]*\d lost/);
      await tab.shows("#ghost", /^2031-009T0/);
    });
    await tab.fill("#go", "2031-008T22:00", "Enter");
    await tab.page.mouse.move(1, 1);
    await tab.shows(`${row("load")} .value`, /^950 → 450 W$/);
    await tab.click("#undo");
    await tab.shows("#status", before);
    await tab.shows("#save", "Saved");
    await tab.click("#redo");
    await saved();
    const lines = text.split("\n");
    assert.match(
      readFileSync(path, "utf8")
        .split("\n")
        .filter((line, at) => line !== lines[at])
        .join("\n"),
      /^[^\n]*Detector bake-out[^\n]*$/,
    );
    await tab.shows("#rules summary .tag", "");
  });
});

test("a drag snaps to a neighbour or a window, not with Alt, and Escape takes it back", async () => {
  await withEditor("heater", pair, async (tab) => {
    await tab.drag("RunHeater", 0.15, 0.762 + 0.003, () => tab.shows("#ghost", /end of <\/script>/));
    await tab.shows("#start", "2031-001T07:07:11");
    await tab.page.keyboard.down("Alt");
    await tab.drag("RunHeater", 0.77, 0.573);
    await tab.page.keyboard.up("Alt");
    await tab.shows("#start", /^2031-001T05:0(?!7:11$)/);
    const start = await tab.text("#start");
    await tab.drag("RunHeater", 0.57, 0.3, async () => {
      await tab.shows("#start", /T02:/);
      await tab.press("Escape");
    });
    await tab.shows("#start", start);
    assert.equal(await tab.page.$("img"), null);
  });
  const plan = { ...orbiterPlan("week"), duration: "4h", activities: [{ type: "Desaturate", start_offset: "10m" }] };
  await withEditor("orbiter", plan, async (tab) => {
    const [[x, y], [end]] = [await tab.point("Desaturate", 15 / 240), await tab.point("Desaturate", 0.9)];
    await tab.page.mouse.move(x, y);
    await tab.page.mouse.down();
    for (let at = x + 10; at < end && !(await tab.text("#ghost")).includes("shadow"); at += 8)
      await tab.page.mouse.move(at, y);
    await tab.shows("#ghost", /geometry\/shadow becomes/);
    await tab.page.mouse.up();
  });
});

test("a refusal, a failed validation and a fault each show in place, and editing goes on", () =>
  withEditor("orbiter", orbiterPlan("week"), async (tab) => {
    await tab.fill("#search", "directive 4", "Enter");
    await tab.fill("#start", "5", "Enter");
    await tab.shows("#start-field .complaint", /5/);
    await tab.fill("#start", "2031-005", "Enter");
    await tab.shows("#start-field .complaint", /before the plan/);
    await tab.fill("#start", "2031-007T01:00", "Enter");
    await tab.shows("#start, #start-field .complaint", "2031-007T01:00:00");
    const [field, complaint] = ['[id="arguments.propellant"]', "#arguments .complaint"];
    await tab.shows("#arguments", /propellant\s+kg\s+The propellant that it usually takes. Must be from 0 to 1/);
    await tab.fill(field, "much", "Enter");
    await tab.shows(`${field}, ${complaint}`, /^much\nexpected a number/);
    await tab.fill(field, "400 kg", "Enter");
    await tab.shows(complaint, /must be from 0 to 1, but is 400/);
    await tab.shows("#fault", /stopped at 2031-007T01:00:00[^]*is left/);
    await tab.click('[aria-label="Reset propellant"]');
    await tab.shows(`#fault, ${complaint}`, "");
    await tab.shows("#status", /constraints hold|violation/);
  }));

test("a directive is added from a search, and its form takes structs, lists, variants and large numbers", () =>
  withEditor("forms", tenHours(), async (tab, { path, saved }) => {
    const id = (/** @type {string} */ name) => `[id="arguments.${name}"]`;
    await tab.press("a");
    await tab.fill("#type-search", "through some points", "Enter");
    await tab.shows("#adding .complaint", /sample/);
    await tab.find('[id="arguments-Sweep.sample"]:focus');
    await tab.fill("#new-start", "2h");
    await tab.fill('[id="arguments-Sweep.sample"]', "9007199254740993", "Enter");
    await tab.shows(`#start, ${id("sample")}`, "2031-001T02:00:00\n9007199254740993");
    for (const index of [0, 1, 2]) {
      await tab.click(`${id("route")} .link`, "Add an item");
      await tab.fill(id(`route.${index}.reach`), `${index + 1}.5`, "Enter");
      await tab.shows("#selection", /Start/);
      await eventually(async () =>
        assert.match(await tab.page.$eval("#json", (node) => node.textContent), new RegExp(`${index + 1}\\.5`)),
      );
    }
    await tab.click('[aria-label="Remove item 2"]');
    await tab.shows(id("route.1.reach"), "3.5");
    await tab.click(id("rest.gentle"));
    await tab.page.select(id("tool.kind"), "Brush");
    await tab.fill(id("tool.Brush.strokes"), "4", "Tab");
    await tab.fill(id("hold"), "none", "Enter");
    await tab.shows("#selection", /Duration\s+1 min/);
    const { route, rest, tool, hold } = (await saved()).activities[0].arguments;
    assert.deepEqual(
      route.map((/** @type {any} */ point) => point.reach),
      [1.5, 3.5],
    );
    assert.deepEqual([rest, tool.Brush, hold], [{ reach: 0.5, gentle: false }, { strokes: 4 }, null]);
    assert.match(readFileSync(path, "utf8"), /"sample": ?9007199254740993/);
  }));

test("typing is not disturbed by the answer to the field before", () =>
  withEditor("heater", pair, async (tab, { saved }) => {
    await tab.clickAt("RunHeater", 0.15);
    await tab.fill("#name", "Warm", "Tab");
    await tab.page.keyboard.type("2031-001T03:00", { delay: 20 });
    const [first] = (await saved()).activities;
    assert.equal(first.name, "Warm");
    await tab.shows("#start", "2031-001T03:00:00");
  }));

test("many are selected, shifted, changed, copied, switched off and deleted, and all of it is undone", () =>
  withEditor("heater", tenHours(heat(1, "1h"), heat(2, "2h 30m"), heat(3, "9h")), async (tab) => {
    await tab.press("t");
    await tab.page.keyboard.down("Control");
    await tab.drag("RunHeater", 0.05, 0.3);
    await tab.page.keyboard.up("Control");
    await tab.shows("#inspector h2", /^2 directives/);
    await tab.fill("#shift", "30", "Enter");
    await tab.shows("#shift-field .complaint", /30/);
    await tab.fill('[id="arguments.duration"]', "90", "Enter");
    await tab.shows("#arguments .complaint", /90/);
    await tab.fill("#shift", "-30m", "Enter");
    await startsAre(tab, "00:30:00", "02:00:00", "09:00:00");
    await tab.fill('[id="arguments.power"]', "12", "Enter");
    await tab.shows("#table td:nth-child(8)", /power 12 W[^]*power 12 W[^]*power 30 W/);
    await tab.click("#inspector button", "Copy");
    await startsAre(tab, "00:30:00", "02:00:00", "03:00:00", "04:30:00", "09:00:00");
    await tab.click("#inspector button", "Switch off");
    await tab.shows("#table td:last-child", "\n\noff\noff\n");
    await tab.shows("#status", /2 directives did not run/);
    await tab.press("Escape");
    await tab.clickAt("RunHeater", 0.5);
    await tab.shows("#inspector", /directive 5[^]*Switch on/);
    await tab.click("#table th button", "Start");
    await tab.shows("#table td:nth-child(2)", "3\n5\n4\n2\n1");
    await tab.click("#choose-all");
    await tab.press("Delete");
    await startsAre(tab);
    await tab.press(...Array(5).fill("Control+z"));
    await startsAre(tab, "09:00:00", "02:30:00", "01:00:00");
    await tab.shows("#save", "Saved");
  }));

test("an anchor keeps the time, carries a directive along, and leaves it in place when deleted", () =>
  withEditor("heater", tenHours(heat(1, "1h"), heat(2, "4h")), async (tab) => {
    await tab.press("t");
    await tab.click("#row-2 td:nth-child(3)");
    await tab.page.select("#anchor", "1");
    await tab.shows("#offset", "3 h");
    await tab.page.select("#edge", "end");
    await tab.shows("#offset", "2 h");
    await tab.click("#row-1 td:nth-child(3)");
    assert.deepEqual(await tab.page.$$eval("#anchor option", (all) => all.map((each) => each.value)), [""]);
    await tab.fill('[id="arguments.duration"]', "1h 30m", "Enter");
    await startsAre(tab, "01:00:00", "04:30:00");
    await tab.click("#inspector button", "Delete");
    await startsAre(tab, "04:30:00");
  }));

test("the bounds and the configuration change, and directives keep their dates", () =>
  withEditor("orbiter", orbiterPlan("week"), async (tab, { saved }) => {
    await tab.click("#open-settings");
    await tab.fill("#plan-start", "2031-005", "Enter");
    await tab.shows("#range", "8 d shown");
    await tab.fill("#plan-end", "2031-001", "Enter");
    await tab.shows("#plan-end-field .complaint", /./);
    await tab.click("#settings summary", "powerConfig");
    await tab.fill('[id$="batteryConfig.batteryCapacity"]', "80", "Enter");
    await tab.point("battery/charge", 0);
    await tab.shows(`${row("battery/charge")} .value`, /to 2240 Wh$/);
    const plan = await saved();
    assert.equal(plan.simulation_arguments.powerConfig.batteryConfig.batteryCapacity, 80);
    assert.equal(plan.activities[0].start_offset, "24:00:00");
  }));

test("a click on a plot explains its value, leads to the directive, and keeps up with edits", () =>
  withEditor("orbiter", orbiterPlan("overbooked"), async (tab) => {
    await tab.clickAt("load", 71 / 168);
    await tab.shows("#explanation", /power\/load = \d+ W[^]*add 500/);
    await tab.click("#explanation .link", "Detector bake-out (15)");
    await tab.fill('[id="arguments.power"]', "120", "Enter");
    await tab.shows("#explanation", /add 120/);
  }));

test("the keyboard alone selects, moves, adds, undoes and saves", () =>
  withEditor("heater", pair, async (tab, { saved }) => {
    await tab.press("t", "g", "Escape", "ArrowDown", "ArrowDown", ".");
    await tab.shows("#inspector h2", /directive 1/);
    await tab.press("]", "]", "[");
    await startsAre(tab, "01:02:00", "06:07:11");
    await tab.press("a");
    await tab.page.keyboard.type("poweroff");
    await tab.press("Enter");
    await startsAre(tab, "01:02:00", "05:00:00", "06:07:11");
    await tab.press("x");
    await tab.shows("#table td:last-child", "\noff\n");
    await tab.press("Control+z");
    await tab.shows("#table td:last-child", "\n\n");
    assert.deepEqual(
      (await saved()).activities.map((/** @type {any} */ each) => each.enabled ?? each.id),
      [1, 2, 3],
    );
  }));

test("a finger pans, until it has tapped a directive, which it then moves", () =>
  withEditor(
    "heater",
    pair,
    async (tab) => {
      const swipe = async () => {
        const [[x, y], [end]] = [await tab.point("RunHeater", 0.15), await tab.point("RunHeater", 0.35)];
        const finger = await tab.page.touchscreen.touchStart(x, y);
        for (const at of [x + 30, x + 60, end]) await finger.move(at, y);
        await finger.end();
      };
      await swipe();
      await tab.tapAt("RunHeater", 0.15);
      await tab.shows("#start", "2031-001T01:00:00");
      assert.ok(await tab.isInSight("#start"));
      await swipe();
      await tab.shows("#start", /T0(2:5|3:0)/);
    },
    { viewport: TABLET },
  ));

test("a search finds an anchor beyond the nearest", () => {
  const many = Array.from({ length: 80 }, (_, at) =>
    heat(at + 1, `${at + 1}m`, { arguments: { duration: "1s", power: 1 } }),
  );
  return withEditor("heater", tenHours(...many, heat(99, "9h", { name: "Far away" })), async (tab) => {
    await tab.press("t");
    await tab.click("#row-1 td:nth-child(3)");
    await tab.find("#anchor-search");
    assert.equal(await tab.page.$('#anchor [value="99"]'), null);
    await tab.fill("#anchor-search", "away far");
    await tab.shows("#save", "Saved");
    await tab.page.select("#anchor", "99");
    await tab.shows("#offset", "-8 h 59 min");
    await tab.click("#row-2 td:nth-child(3)");
    await tab.shows("#anchor-search", "");
  });
});

test("what is still being typed counts as unsaved, and a click on Save saves it", () =>
  withEditor("heater", pair, async (tab, { path }) => {
    const mayLeave = () => tab.page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
    await tab.clickAt("RunHeater", 0.15);
    await tab.fill("#name", "Typed");
    await tab.shows("#save", "Save");
    assert.equal(await mayLeave(), false);
    await tab.click("#save");
    await eventually(() => assert.match(readFileSync(path, "utf8"), /Typed/));
    await tab.shows("#save", "Saved");
    assert.equal(await mayLeave(), true);
  }));

test("the key that saves does not work the control that has the focus", () =>
  withEditor(
    "heater",
    tenHours(heat(1, "1h"), heat(2, "4h", { anchor_id: 1, anchored_to_start: true })),
    async (tab, { saved }) => {
      await tab.press("t");
      await tab.click("#choose-1");
      await tab.click("#choose-2");
      await tab.press("]");
      await saved();
      await tab.shows("#inspector h2", /^2 directives/);
      await tab.press("]");
      await (await tab.find("#anchor")).focus();
      assert.equal((await saved()).activities[1].anchor_id, 1);
    },
  ));

test("a deletion that is saved and then undone leaves the file as it was", () =>
  withEditor("heater", tenHours(heat(1, "1h", { _owner: "Kim" }), heat(2, "4h")), async (tab, { path, saved }) => {
    const text = readFileSync(path, "utf8");
    await tab.clickAt("RunHeater", 0.15);
    await tab.click("#inspector button", "Delete");
    assert.equal((await saved()).activities.length, 1);
    await tab.click("#undo");
    await saved();
    assert.equal(readFileSync(path, "utf8"), text);
  }));

test("the table gives units to the arguments of a directive that does not run", () =>
  withEditor(
    "heater",
    tenHours(heat(1, "1h", { enabled: false, arguments: { duration: 36e8, power: 30 } })),
    async (tab) => {
      await tab.press("t");
      await tab.shows("#row-1 td:nth-child(8)", "duration 1 h, power 30 W");
    },
  ));

test("unsaved edits outlast a reload and a killed program, and two tabs stay in step", () =>
  withEditor("heater", pair, async (tab, { path, address, kill }) => {
    await tab.clickAt("RunHeater", 0.15);
    await tab.fill("#start", "2h", "Enter");
    const link = await eventually(async () => {
      const link = await tab.page.evaluate(() => location.href);
      assert.equal(link, `${address}#directive=1`);
      return link;
    });
    await tab.reload();
    await tab.shows("#start", "2031-001T02:00:00");
    await withTab(link, async (other) => {
      await other.fill("#start", "3h", "Enter");
      await other.shows("#start", "2031-001T03:00:00");
    });
    await tab.page.bringToFront();
    await tab.shows("#start, #selection dd", /^2031-001T03:00:00\n2031-001T03:00:00/);
    await kill();
    await tab.shows("#offline", /has stopped/);
    await tab.fill("#start", "4h", "Enter");
    await tab.shows("#start-field .complaint", /does not answer/);
    const again = await startEditor(example("heater"), path);
    try {
      await withTab(`${again.address}#directive=1`, async (other) => {
        await other.shows("#start", "2031-001T03:00:00");
        await other.shows("#recovered", /./);
      });
    } finally {
      await again.kill();
    }
    await tab.page.bringToFront();
  }));

test("a change on disk is followed, and a clash is never overwritten unseen", () =>
  withEditor("heater", pair, async (tab, { path, saved }) => {
    await tab.press("t");
    await tab.click("#row-1 td:nth-child(3)");
    await tab.fill("#start", "2h", "Enter");
    await tab.shows("#save", "Save");
    save(path, tenHours(heat(1, "1h"), heat(2, "8h")));
    await startsAre(tab, "02:00:00", "08:00:00");
    save(path, "{");
    await tab.shows("#unreadable", /cannot be followed/);
    save(path, tenHours(heat(1, "3h"), heat(2, "8h")));
    await tab.shows("#conflict", /directive 1/);
    await tab.click("#save");
    await tab.shows("#refusal", /Nothing was saved/);
    await tab.click("#conflict button", "Keep mine");
    await tab.shows("#conflict", "");
    assert.match((await saved()).activities[0].start_offset, /^0?2/);
  }));

test("in a long plan the range in view comes first and says so, and the rest follows", () => {
  const plan = spawnSync("examples/orbiter/make-plan", ["200"], { encoding: "utf8" }).stdout;
  return withEditor("orbiter", plan, async (tab) => {
    await tab.page.evaluate(() => (location.hash = `from=${100 * 864e8}&to=${107 * 864e8}`));
    await tab.shows("#range", /^7 d shown/);
    const before = await tab.text("#status");
    await tab.drag("Downlink", 8 / 168, 13 / 168, async () => {
      await tab.shows("#status", /in view; the rest follows/);
      await eventually(async () => assert.notDeepEqual(await tab.inked("Downlink", 14 / 168), []));
      assert.deepEqual(await tab.inked("Downlink", 8 / 168), []);
    });
    await tab.shows("#status", /^(?!.*in view)/);
    await tab.click("#undo");
    await tab.shows("#status", before);
  });
});

test("a plan is edited from a saved state, and on a mission's clock", async () => {
  spawnSync(example("heater"), ["simulate", save("whole.json", pair), "--until", "90m", "--save", "middle"], {
    cwd: scratch,
  });
  await withEditor(
    "heater",
    pair,
    async (tab) => {
      await tab.shows("#range", /^8 h 30 min shown/);
      await tab.drag("RunHeater", 5 / 8.5, 3 / 8.5);
      await tab.shows("#start, #selection dd", /^(2031-001T04:0\d:\d\d)\n\1/);
    },
    { flags: ["--resume", join(scratch, "middle")] },
  );
  const drilling = {
    start_time: "Sol 10",
    end_time: "Sol 12",
    activities: [{ type: "Drill", start_time: "Sol 11 12:00" }],
  };
  await withEditor("outpost", drilling, async (tab) => {
    await tab.clickAt("Drill", 36.5 / 48);
    await tab.fill("#start", "Sol 10 09:15", "Enter");
    await tab.shows("#start, #selection dd", /^Sol 10 09:15:00\nSol 10 09:15:00/);
  });
});

test("the edited plan is exported and printed, and a report carries none of the editor", () =>
  withEditor("heater", pair, async (tab) => {
    await tab.press("t");
    await tab.click("#row-1 td:nth-child(3)");
    await tab.fill('[id="arguments.power"]', "77", "Enter");
    for (const [label, file, content] of [
      ["Results as CSV", "plan.results.csv", "power/load"],
      ["Report", "plan.html", "report/main.js"],
    ]) {
      await tab.click("#export");
      await tab.click("#exports button", label);
      await eventually(() => assert.ok(readFileSync(join(scratch, file), "utf8").includes(content)));
    }
    assert.match(readFileSync(join(scratch, "plan.results.csv"), "utf8"), /,77(\.0)?,/);
    assert.ok(!readFileSync(join(scratch, "plan.html"), "utf8").includes("editor/"));
    const text = (await print(tab, "A4")).sheets.join();
    // Where a cell wraps depends on the fonts that are installed.
    assert.match(text, /charge[^]*Arguments\s+State[^]*power[^]*77 W[^]*onerror=alert/);
    assert.doesNotMatch(text, /Undo/);
  }));

test("the editor's panels meet the guidelines for access", () =>
  withEditor("orbiter", orbiterPlan("overbooked"), async (tab) => {
    await tab.press("t");
    await tab.click("#row-2 td:nth-child(3)");
    await tab.fill('[id="arguments.bitRate"]', "fast", "Enter");
    await tab.shows(".complaint", /./);
    await assertAccessible(tab);
    await tab.click("#open-settings");
    await tab.click("#open-adding");
    await assertAccessible(tab);
  }));

test("what the goals propose is reviewed, and then rejected, or accepted as one edit", () =>
  withEditor(
    "orbiter",
    orbiterPlan("week"),
    async (tab, { saved }) => {
      for (const verdict of ["Reject", "Accept"]) {
        await tab.click("#run-goals:enabled");
        await tab.shows("#proposal", /propose to place 7 directives/);
        await tab.shows("#goals", /7 of 7 met[^]*eclipse_load/);
        await tab.shows("#save, #inspector", "Saved");
        await tab.shows("#status", /^If accepted: /);
        await tab.click("#proposal button", verdict);
        await tab.shows("#status", /^(?!If accepted)/);
        await tab.shows("#proposal, #goals", "");
      }
      await tab.shows("#inspector h2", /^7 directives/);
      const placed = (await saved()).activities.filter((/** @type {any} */ each) => each.metadata?.goal === "warm");
      assert.equal(placed.length, 7);
      await tab.click("#undo");
      await tab.shows(".heading", /power\s*1 activity/);
    },
    { flags: ["--goals", save("goals.json", bakeOuts)] },
  ));

test("a directive that the goals place inherits nothing from one that was deleted and saved", () =>
  withEditor(
    "orbiter",
    {
      ...orbiterPlan("week"),
      duration: "1d",
      activities: [{ id: 1, type: "Desaturate", start_offset: "1h", _owner: "Kim" }],
    },
    async (tab, { saved }) => {
      await tab.press("Control+a", "Delete");
      await saved();
      await tab.click("#run-goals:enabled");
      await tab.click("#proposal button", "Accept");
      const [placed] = (await saved()).activities;
      assert.deepEqual([placed.id, placed._owner], [1, undefined]);
    },
    { flags: ["--goals", save("goals.json", bakeOuts)] },
  ));
