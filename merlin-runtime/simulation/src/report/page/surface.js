// A row's canvas for one frame, with the mapping from time to pixels.

import { run } from "report/data.js";
import { colors, font } from "report/theme.js";
import { view } from "report/view.js";

/** The room left of the time axis for a row's scale, and the margin right of it. */
export const GUTTER = 48;
export const MARGIN = 12;

export class Surface {
  /**
   * Clears the canvas, and puts the origin at the start of the time axis.
   * @param {HTMLCanvasElement} canvas
   * @param {{ width: number, height: number }} size In CSS pixels.
   */
  constructor(canvas, size) {
    const ratio = view.printing ? 2 : devicePixelRatio;
    const [width, height] = [Math.round(size.width * ratio), Math.round(size.height * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.reset();
    this.pen.setTransform(ratio, 0, 0, ratio, GUTTER * ratio, 0);
    this.pen.textBaseline = "middle";
    this.pen.font = font();
    this.width = Math.max(1, Math.floor(size.width - GUTTER - MARGIN));
    this.height = size.height;
    this.from = view.from;
    this.to = view.to;
  }

  /**
   * Where a time falls. Times out of view land just outside, so that shapes stay small.
   * @param {number} time
   */
  x(time) {
    const x = ((time - this.from) / (this.to - this.from)) * this.width;
    return x < -8 ? -8 : x > this.width + 8 ? this.width + 8 : x;
  }

  /**
   * Draws without touching the gutter or the margin, bar a pixel for marks at the very ends.
   * @param {() => void} draw
   */
  clipped(draw) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(-1, 0, this.width + 3, this.height);
    this.pen.clip();
    draw();
    this.pen.restore();
  }

  /**
   * @param {string} color
   * @param {number} opacity
   */
  ink(color, opacity = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = color;
    this.pen.globalAlpha = opacity;
    return this.pen;
  }

  /**
   * Fills stretches of time, given in order of their starts. None is less than a pixel wide.
   * @param {ArrayLike<number>} starts
   * @param {ArrayLike<number>} ends
   */
  stretches(starts, ends, top = 0, height = this.height, narrowest = 1) {
    let [left, right] = [0, 0];
    for (let index = 0; index < starts.length && starts[index] <= this.to; index++) {
      if (ends[index] < this.from) continue;
      const from = Math.max(0, Math.floor(this.x(starts[index])));
      if (from > right) {
        this.pen.fillRect(left, top, right - left, height);
        left = from;
      }
      right = Math.max(right, from + narrowest, Math.min(this.width, Math.ceil(this.x(ends[index]))));
    }
    this.pen.fillRect(left, top, right - left, height);
  }

  /**
   * Writes as much of a text as fits, or nothing if that would be unreadable.
   * @param {string} text
   * @param {number} left
   * @param {number} right
   * @param {number} y
   */
  caption(text, left, right, y) {
    const start = Math.max(left, 0) + 5;
    const room = Math.min(right, this.width) - start - 4;
    if (room < 16) return;
    const shown = text.slice(0, 200);
    const needed = this.pen.measureText(shown).width;
    const kept = Math.floor((shown.length * room) / needed) - 2;
    if (needed <= room) this.pen.fillText(shown, start, y);
    else if (kept >= 5) this.pen.fillText(`${shown.slice(0, kept)}…`, start, y, room);
  }

  /**
   * @param {string} text
   * @param {number} y
   */
  gutterText(text, y = this.height / 2, color = colors.soft) {
    const pen = this.ink(color);
    pen.save();
    pen.font = font(400, 10);
    pen.textAlign = "right";
    pen.fillText(text, -6, y, GUTTER - 7);
    pen.restore();
  }

  /** Greys out the time that a run which stopped early never reached. */
  unreached() {
    if (run.fault === null || run.reached > this.to) return;
    const left = Math.max(0, this.x(run.reached));
    this.ink(colors.soft, 0.1).fillRect(left, 0, this.width - left, this.height);
    if (run.reached >= this.from) this.ink(colors.bad).fillRect(left, 0, 1.5, this.height);
  }
}
