// Opens reports in headless Chromium, and notes whatever a page should never do.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} path
 */
export async function open(browser, path) {
  const page = await browser.newPage({ viewport: { width: 1500, height: 940 } });
  const address = pathToFileURL(path).href;
  /** @type {string[]} */
  const offences = [];
  page.on("console", (message) => message.type() === "error" && offences.push(message.text()));
  page.on("pageerror", (error) => offences.push(error.message));
  page.on("dialog", (dialog) => (offences.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) offences.push(`a request: ${request.url()}`);
  });
  await page.goto(address);
  await page.waitForSelector("#ruler canvas:not([width='0'])").catch((error) => {
    throw new Error(`the page was not drawn: ${offences.join("; ")}`, { cause: error });
  });
  return { page, offences };
}
