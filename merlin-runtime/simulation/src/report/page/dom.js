// Builds the page's elements. Text only ever enters as text nodes, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text */
export function note(text) {
  return element("p", { className: "soft" }, text);
}

/** @param {[string, string][]} fields Names and values. */
export function definitions(fields) {
  const list = element("dl");
  for (const [name, value] of fields) list.append(element("dt", {}, name), element("dd", {}, value));
  return list;
}

/**
 * Appends the first few of a long list, and a button that brings more.
 * @param {HTMLElement} parent
 * @param {number} count
 * @param {number} batch How many to show at first.
 * @param {(index: number) => Node} item
 */
export function appendSome(parent, count, batch, item, from = 0) {
  const to = Math.min(count, from + batch);
  for (let index = from; index < to; index++) parent.append(item(index));
  if (to === count) return;
  const more = element("button", { className: "link" }, `${(count - to).toLocaleString("en")} more`);
  more.onclick = () => {
    more.remove();
    appendSome(parent, count, Math.min(batch * 4, 500), item, to);
  };
  parent.append(more);
}
