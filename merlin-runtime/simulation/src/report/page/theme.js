// Light and dark, and the style sheet's colours for drawing on canvases.

import { part } from "report/dom.js";
import { update, view } from "report/view.js";

export const colors = {
  panel: "",
  band: "",
  line: "",
  grid: "",
  ink: "",
  soft: "",
  faint: "",
  "on-hue": "",
  accent: "",
  good: "",
  warn: "",
  bad: "",
};

/** @type {string[]} */
let hues = [];

/** @param {number} index */
export const hue = (index) => hues[index % hues.length];

/**
 * The same colour for use in styles, where it follows the theme.
 * @param {number} index
 */
export const hueVariable = (index) => `var(--hue-${index % hues.length})`;

export const font = (weight = 400, size = 11) => `${weight} ${size}px Inter, system-ui, sans-serif`;

/** @param {boolean} dark */
function apply(dark) {
  const root = document.documentElement;
  root.dataset.theme = dark ? "dark" : "light";
  const style = getComputedStyle(root);
  for (const name of Object.keys(colors)) Object.assign(colors, { [name]: style.getPropertyValue(`--${name}`) });
  hues = style.getPropertyValue("--hues").split(" ");
  hues.forEach((color, index) => root.style.setProperty(`--hue-${index}`, color));
  part("theme").textContent = dark ? "Light" : "Dark";
  part("theme").onclick = () => chooseTheme(dark ? "light" : "dark");
  update("look");
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {"light" | "dark" | null} Null follows the system. */
let chosen = null;
export const chosenTheme = () => chosen;

/** @param {typeof chosen} theme */
export function chooseTheme(theme) {
  chosen = theme;
  apply(theme ? theme === "dark" : prefersDark.matches);
}

prefersDark.onchange = () => view.printing || chooseTheme(chosen);
chooseTheme(null);

// Paper is white.
addEventListener("beforeprint", () => apply(false));
addEventListener("afterprint", () => chooseTheme(chosen));

/** @type {Map<string, number>} */
const assigned = new Map();

/**
 * A hue for a subsystem, so that its activities and its resources share one.
 * @param {string} name
 */
export function hueFor(name) {
  const key = name.toLowerCase();
  const index = assigned.get(key) ?? assigned.size;
  assigned.set(key, index);
  return index;
}
