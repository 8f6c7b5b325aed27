// Making and finding elements. A user's text only ever enters the page as text nodes.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** An input, select or button, which share the properties that are used. @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/** @param {string} id @param {() => void} action */
export function onClick(id, action) {
  byId(id).addEventListener("click", () => action());
}

/** An input method's Enter only settles the characters. @param {KeyboardEvent} event */
export function isEnter(event) {
  return event.key === "Enter" && !event.isComposing && event.keyCode !== 229;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {boolean} checked */
export function checkbox(checked) {
  return Object.assign(make("input"), { type: "checkbox", checked });
}

/** @param {string} className @param {...(Node | string)} children */
export function chinese(className, ...children) {
  return Object.assign(make("span", className, ...children), { lang: "lzh-Hant" });
}

/** @param {number} count @param {string} one @param {string} many */
export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

/**
 * Lists a few things at a time, so that a whole book's never stall the page.
 * @template Thing
 * @param {HTMLElement} list
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} itemOf
 * @param {number} count How many to list at first.
 */
export function fillList(list, things, itemOf, count) {
  list.replaceChildren();
  /** @param {number} from @param {number} to */
  function extend(from, to) {
    list.append(...things.slice(from, to).map(itemOf));
    if (to >= things.length) return;
    const button = make("button", "", `${things.length - to} more…`);
    const more = list.appendChild(make("li", "more", button));
    button.addEventListener("click", () => {
      more.remove();
      extend(to, to + 200);
      /** @type {HTMLElement} */ (list.children[to].querySelector("button, input")).focus();
    });
  }
  extend(0, count);
}

/** How many things `fillList` has listed so far. @param {Element | null | undefined} list */
export function listedCount(list) {
  return list?.querySelectorAll(":scope > :not(.more)").length ?? 0;
}

/** What has just happened. @param {...(Node | string)} parts */
export function say(...parts) {
  byId("alert").textContent = "";
  byId("message").replaceChildren(...parts);
}

/** What has gone wrong. @param {string} text */
export function warn(text) {
  byId("message").textContent = "";
  byId("alert").textContent = text;
}
