// Drives a page in a headless browser, and notes whatever a page should never do.
// `BROWSER_UNDER_TEST` is `chromium` or `firefox-esr`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

/** @import { Browser, ElementHandle, KeyInput, Page, Viewport } from "puppeteer-core" */

const program = process.env.BROWSER_UNDER_TEST ?? "chromium";
export const isFirefox = program.includes("firefox");

export const LAPTOP = { width: 1500, height: 940 };
export const TABLET = { width: 820, height: 1180, hasTouch: true };

/** @param {{ downloads?: string, networkEnabled?: boolean }} options Their folder, and whether to watch requests, which slows them. */
export function launch({ downloads = "", networkEnabled = true } = {}) {
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  if (isFirefox) {
    // With no display it would assume that there is no mouse.
    const mouse = { "ui.primaryPointerCapabilities": 6, "ui.allPointerCapabilities": 6 };
    const extraPrefsFirefox = { ...mouse, "browser.download.folderList": 2, "browser.download.dir": downloads };
    return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox });
  }
  const args = [
    "--no-sandbox",
    "--disable-gpu",
    "--disable-quic",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2",
  ];
  return puppeteer.launch({
    executablePath,
    args,
    networkEnabled,
    ...(downloads && { downloadBehavior: { policy: "allow", downloadPath: downloads } }),
  });
}

/**
 * Runs a check until it passes, and fails with its last error if it does not soon.
 * @template T
 * @param {() => T | Promise<T>} check
 */
export async function eventually(check, seconds = 20) {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Tab {
  /** @type {string[]} */
  offences = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    // A file or a server that has gone is for the page to report.
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        this.offences.push(message.text());
    });
    page.on("pageerror", (error) => this.offences.push(String(error)));
    page.on("dialog", (dialog) => (this.offences.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
  }

  /**
   * @param {Browser} browser
   * @param {string} address
   * @param {Viewport} viewport
   */
  static async open(browser, address, viewport = LAPTOP) {
    const tab = new Tab(await browser.newPage());
    const home = address.replace(address.startsWith("file:") ? /#.*/ : /\?.*/, "");
    tab.page.on("request", (request) => {
      if (![home, "data:", "blob:"].some((start) => request.url().startsWith(start)))
        tab.offences.push(`a request: ${request.url()}`);
    });
    await tab.page.setViewport(viewport);
    await tab.page.goto(address);
    await tab.drawn();
    return tab;
  }

  async drawn() {
    await eventually(async () =>
      assert.ok(await this.page.$("#ruler canvas:not([width='0'])"), `not drawn: ${this.offences}`),
    );
    await this.settled();
  }

  async reload() {
    await this.page.reload();
    await this.drawn();
  }

  settled() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.offences, []);
  }

  /**
   * The words or the value of each visible element that matches.
   * @param {string} selector
   */
  texts(selector) {
    return this.page.evaluate((selector) => {
      const visible = [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
      return visible.map((node) =>
        node.matches("input, select")
          ? /** @type {HTMLInputElement} */ (node).value
          : /** @type {HTMLElement} */ (node).innerText,
      );
    }, selector);
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /**
   * Waits until an element shows this. One that is absent or hidden shows nothing.
   * @param {string} selector
   * @param {RegExp | string} expected
   */
  shows(selector, expected) {
    return eventually(async () => {
      const text = await this.text(selector);
      if (typeof expected === "string") assert.equal(text, expected);
      else assert.match(text, expected);
    });
  }

  /**
   * Waits for a visible element whose words start with these.
   * @param {string} selector
   */
  find(selector, words = "") {
    return eventually(async () => {
      const handle = await this.page.evaluateHandle(
        (selector, words) =>
          [...document.querySelectorAll(selector)].find(
            (node) => node.checkVisibility() && node.textContent.startsWith(words),
          ),
        selector,
        words,
      );
      assert.ok(handle.asElement(), `no ${selector} ${words}`);
      return /** @type {ElementHandle<HTMLElement>} */ (handle);
    });
  }

  /** @param {string} selector */
  click(selector, words = "") {
    return eventually(async () => (await this.find(selector, words)).click());
  }

  /** @param {string[]} keys Such as `Shift+ArrowLeft`. */
  async press(...keys) {
    for (const chord of keys) {
      const parts = /** @type {KeyInput[]} */ (chord.split(/\+(?=.)/));
      for (const key of parts) await this.page.keyboard.down(key);
      for (const key of parts.toReversed()) await this.page.keyboard.up(key);
    }
  }

  /**
   * Types over a field's text, and then presses some keys.
   * @param {string} selector
   * @param {string} text
   * @param {string[]} keys
   */
  async fill(selector, text, ...keys) {
    await (await this.find(selector)).focus();
    await this.press("Control+a", "Backspace");
    await this.page.keyboard.type(text);
    await this.press(...keys);
  }

  /**
   * The point in a row that lies this far along the time axis.
   * @param {string} name
   * @param {number} share
   * @returns {Promise<[number, number]>}
   */
  async point(name, share) {
    const canvas = await this.find(`${row(name)} canvas`);
    const box = await canvas.evaluate((node) => {
      const { x, y, width, bottom } = node.getBoundingClientRect();
      const scroller = /** @type {HTMLElement} */ (node.closest("#scroller"));
      const hidden = Math.max(0, Math.ceil(bottom - scroller.getBoundingClientRect().bottom));
      scroller.scrollTop += hidden;
      return { x, y: y - hidden, width };
    });
    return [Math.round(box.x + 48 + share * (box.width - 60)), Math.round(box.y + 12)];
  }

  /** @type {(name: string, share: number) => Promise<void>} */
  hover = async (name, share) => this.page.mouse.move(...(await this.point(name, share)));
  /** @type {(name: string, share: number) => Promise<void>} */
  clickAt = async (name, share) => this.page.mouse.click(...(await this.point(name, share)));
  /** @type {(name: string, share: number) => Promise<void>} */
  tapAt = async (name, share) => this.page.touchscreen.tap(...(await this.point(name, share)));

  /**
   * Drags along a row, and runs a check before it lets go.
   * @param {string} name
   * @param {number} from
   * @param {number} to
   */
  async drag(name, from, to, meanwhile = async () => {}) {
    const [start, end] = [await this.point(name, from), await this.point(name, to)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 4 });
    await meanwhile();
    await this.page.mouse.up();
  }

  /**
   * Whether an element is on the screen, with nothing over it.
   * @param {string} selector
   */
  isInSight(selector) {
    return this.page.evaluate((selector) => {
      return [...document.querySelectorAll(selector)].some((node) => {
        const { x, y, width, height } = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(x + width / 2, y + Math.min(height / 2, 12)));
      });
    }, selector);
  }

  /**
   * The heights, as shares of the row, of the solid pixels of colour near a point on its time axis.
   * @param {string} name
   * @param {number} share
   */
  async inked(name, share) {
    await this.settled();
    return (await this.find(`${row(name)} canvas`)).evaluate((node, share) => {
      const canvas = /** @type {HTMLCanvasElement} */ (node);
      const x = Math.round(48 + share * (canvas.width - 60));
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      const { data } = pen.getImageData(x - 2, 0, 5, canvas.height);
      const heights = [];
      for (let at = 0; at < data.length; at += 4) {
        const channels = data.slice(at, at + 3);
        const coloured = Math.max(...channels) - Math.min(...channels) > 80;
        if (coloured && data[at + 3] > 120) heights.push(1 - Math.floor(at / 20) / canvas.height);
      }
      return heights;
    }, share);
  }
}

/** @param {string} name */
export const row = (name) => `#rows .row[aria-label="${name}"]`;
