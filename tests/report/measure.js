// Times how a report opens and pans. Its argument is the page. Fails if a target is missed.

import { pathToFileURL } from "node:url";
import { Tab, launch } from "./browser.js";

const MOST_SECONDS_TO_OPEN = 3;
const MOST_MILLIS_A_FRAME = 1000 / 30;

const browser = await launch();
const openings = [];
for (let turn = 0; turn < 3; turn++) {
  const { page } = await Tab.open(browser, pathToFileURL(process.argv[2]).href);
  // The page's own clock starts with the navigation. The next frame shows what was drawn.
  openings.push(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now())))));
  await page.close();
}
const opening = Math.min(...openings) / 1000;
console.log(`open in Chromium: ${opening.toFixed(2)} s (target: under ${MOST_SECONDS_TO_OPEN} s)`);
let missed = opening >= MOST_SECONDS_TO_OPEN;

const { page, offences } = await Tab.open(browser, pathToFileURL(process.argv[2]).href);
await page.keyboard.press("+");
for (const [rows, share] of Object.entries({ activities: 0.02, resources: 0.5 })) {
  const frame = await page.evaluate(async (share) => {
    const scroller = /** @type {HTMLElement} */ (document.getElementById("scroller"));
    scroller.scrollTop = scroller.scrollHeight * share;
    /** @type {number[]} */
    const times = [];
    for (let step = 0; step <= 60; step++) {
      scroller.dispatchEvent(
        new KeyboardEvent("keydown", { key: step % 4 < 2 ? "ArrowRight" : "ArrowLeft", bubbles: true }),
      );
      await new Promise(requestAnimationFrame);
      times.push(performance.now());
    }
    return times
      .slice(1)
      .map((time, step) => time - times[step])
      .sort((a, b) => a - b)[30];
  }, share);
  console.log(`pan half the plan's ${rows}: median frame ${frame.toFixed(1)} ms (target: 30 frames a second)`);
  missed ||= frame > MOST_MILLIS_A_FRAME + 1;
}
await browser.close();
offences.forEach((offence) => console.error(offence));
process.exitCode = Number(missed || offences.length > 0);
