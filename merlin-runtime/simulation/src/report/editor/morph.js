// Brings a panel up to date in place, so that an answer from the program never disturbs typing or a click.

const HANDLERS = /** @type {const} */ (["onclick", "onchange", "onkeydown", "ondblclick"]);

/**
 * @param {Node} old
 * @param {Node} next
 */
function patch(old, next) {
  if (!(old instanceof HTMLElement && next instanceof HTMLElement)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  const isField = old instanceof HTMLInputElement || old instanceof HTMLTextAreaElement;
  const isBeingTyped =
    isField && old === document.activeElement && old.type !== "checkbox" && old.value !== old.defaultValue;
  const [value, checked] = ["value", "checked"].map((name) => Reflect.get(next, name));
  // The reader decides whether a `details` is open.
  const kept = (/** @type {string} */ name) => name === "open";
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name) && !kept(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes)
    if (old.getAttribute(name) !== value && !kept(name)) old.setAttribute(name, value);
  for (const name of HANDLERS) Object.assign(old, { [name]: next[name] });
  morph(old, [...next.childNodes]);
  if (old instanceof HTMLInputElement) old.checked = checked;
  if ((isField || old instanceof HTMLSelectElement) && !isBeingTyped && old.value !== value) old.value = value;
}

/**
 * Makes an element's children look and act like these, keeping each that has the same tag and id.
 * A handler must therefore find its element through its event.
 * @param {HTMLElement} parent
 * @param {(Node | string | false | null)[]} children
 */
export function morph(parent, children) {
  const identity = (/** @type {Node} */ node) => `${node.nodeName}#${node instanceof Element ? node.id : ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = children.flatMap((child) => {
    if (!child) return [];
    const next = typeof child === "string" ? new Text(child) : child;
    const old = spare.get(identity(next))?.shift();
    if (old) patch(old, next);
    return [old ?? next];
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}
