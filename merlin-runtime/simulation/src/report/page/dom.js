// Builds the page's elements. Text only ever enters as text nodes, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[K]>>} properties
 * @param {(Node | string)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[K]>}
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

/**
 * @param {string} text
 * @param {(event: MouseEvent) => void} onclick
 * @param {Partial<HTMLButtonElement>} properties
 */
export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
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
  const showMore = () => {
    const place = parent.children.length - 1;
    more.remove();
    appendSome(parent, count, Math.min(batch * 4, 500), item, to);
    const first = parent.children[place];
    focus(first.querySelector("button") ?? first);
  };
  const more = button(`${(count - to).toLocaleString("en")} more`, showMore, { className: "link" });
  parent.append(more);
}

/**
 * Gives an element these children. Those that it has already stay put, and so keep the focus.
 * @param {HTMLElement} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element | null | undefined} node It need not be a control. */
export function focus(node) {
  if (!(node instanceof HTMLElement)) return;
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

/**
 * Fills an element anew. If it held the focus, that goes to the control with the same id or words, or else the first.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...children);
  if (!focused) return;
  const controls = [...parent.querySelectorAll("h2, button, summary, input, select")];
  const identity = (/** @type {Element} */ node) => node.id || node.textContent;
  focus(controls.find((control) => identity(control) === identity(focused)) ?? controls[0]);
}

/**
 * Shows a message above the timeline, in place of the last one of that id. No content removes it.
 * @param {string} id
 * @param {"bad" | "warn" | "good" | "info"} tone
 * @param {(Node | string)[]} content
 */
export function notice(id, tone, ...content) {
  const node = document.getElementById(id) ?? part("notices").appendChild(element("section", { id, role: "alert" }));
  Object.assign(node, { className: `notice ${tone}`, hidden: content.length === 0 });
  refill(node, content);
}
