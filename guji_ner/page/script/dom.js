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
 * @param {number} first The number of the thing to begin with.
 */
export function fillList(list, things, itemOf, count, first = 0) {
  /** @param {string} label @param {() => Element | undefined} action Gives the item to go on at. */
  function more(label, action) {
    const item = make("li", "more", make("button", "", label));
    item.addEventListener("click", () => {
      item.remove();
      /** @type {HTMLElement | null | undefined} */ (
        action()?.querySelector("button, input")
      )?.focus();
    });
    return item;
  }
  /** @param {number} from @param {number} to */
  function append(from, to) {
    const items = things.slice(from, to).map(itemOf);
    list.append(...items);
    if (to < things.length)
      list.append(more(`${things.length - to} more…`, () => append(to, to + 200)));
    return items[0];
  }
  /** @param {number} from @param {number} to */
  function prepend(from, to) {
    const items = things.slice(from, to).map(itemOf);
    list.prepend(...items);
    list.dataset.first = String(from);
    if (from) list.prepend(more(`${from} earlier…`, () => prepend(Math.max(from - 200, 0), from)));
    return items.at(-1);
  }
  first = first < things.length ? first : 0;
  list.replaceChildren();
  append(first, first + count);
  prepend(first, first);
}

/** How many things `fillList` has listed so far. @param {Element | null | undefined} list */
export function listedCount(list) {
  return list?.querySelectorAll(":scope > :not(.more)").length ?? 0;
}

/** The number of the first of them. @param {HTMLElement | null | undefined} list */
export const firstListed = (list) => (list?.children.length ? Number(list.dataset.first) : 0);

/** Scrolls a panel, and nothing around it, to one of its items. @param {Element} panel @param {Element} item */
export function scrollWithin(panel, item) {
  const [frame, box] = [panel, item].map((each) => each.getBoundingClientRect());
  if (box.top >= frame.top && box.bottom <= frame.bottom) return;
  panel.scrollTop += box.top - frame.top - (frame.height - box.height) / 2;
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
