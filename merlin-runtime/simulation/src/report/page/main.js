// Opens the run that the file holds.

import { Blocks } from "report/data.js";
import { part } from "report/dom.js";
import { followFile } from "report/follow.js";
import { earlierOfDiff } from "report/overlay.js";
import { openPage } from "report/page.js";

/** @import { Manifest } from "report/data.js" */

/**
 * @param {string} base64
 * @param {number} size
 */
async function inflate(base64, size) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  writer.write(Uint8Array.fromBase64(base64));
  writer.close();
  // Going through a Blob or a Response would take twice as long.
  const whole = new Uint8Array(size);
  for (let filled = 0; ;) {
    const { value } = await reader.read();
    if (!value) return whole;
    whole.set(value, filled);
    filled += value.length;
  }
}

/** @type {Manifest} */
const manifest = JSON.parse(part("manifest").textContent);
const blocks = new Blocks(await inflate(part("blocks").textContent, manifest.size));
part("blocks").remove();

document.title = manifest.title;
openPage({ ...manifest, blocks, earlier: manifest.overlay ? earlierOfDiff(manifest.overlay, blocks) : undefined });
if (manifest.edition !== null) followFile(manifest.edition);
