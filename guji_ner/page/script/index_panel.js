// The search box, and the index of names with their mentions.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Group } from "./groups.js" */
import { data } from "./data.js";
import {
  byId,
  chinese,
  control,
  counted,
  fillList,
  firstListed,
  isEnter,
  listedCount,
  make,
  scrollWithin,
} from "./dom.js";
import { makeRoomForDetails, showPanel } from "./frame.js";
import { sorted, yearText } from "./groups.js";
import { prepareSearch } from "./occurrences.js";
import { isMistake } from "./pairs.js";
import { pauseElement, withPauses } from "./pauses.js";
import { shortCitation } from "./places.js";
import { focusCurrent } from "./scrolling.js";
import { find, shownGroups, stopsOf } from "./search.js";
import { currentEntity, on, setCurrent, state } from "./state.js";
import { sameEdges } from "./stretches.js";
import { nameOf, surroundings } from "./text.js";
import { ALL_NAMES, follow, goTo, step, trailThrough } from "./trail.js";
import { colourClass, typeOf } from "./types.js";

const NAMES_AT_FIRST = 200;
const MENTIONS_AT_FIRST = 20;
const OTHERS = ["untagged", "hidden"]; // the keys of the entries that are no name

/**
 * @typedef {object} Entry A row of the index, which opens into a list of mentions.
 * @property {string} key
 * @property {string} title
 * @property {() => (Node | string)[]} parts
 * @property {Stretch[]} mentions
 * @property {() => Stretch[]} findMentions Again, after a correction or with other filters.
 */

/** @type {Map<string, HTMLElement | null>} The open entries, each with its list once it has one. */
const openEntries = new Map();
/** @type {WeakMap<Element, Stretch>} */
const mentionButtons = new WeakMap();
/** @type {Entry[]} */
let entries = [];
let searchTrail = ALL_NAMES;
let isPicking = false; // the index must not move while the user is choosing in it

const query = () => control("search").value;

/** A stretch in its context. @param {Stretch} stretch */
export function inContext(stretch) {
  const { before, after } = surroundings(stretch);
  /** @type {(part: Stretch) => (Node | string)[]} */
  const words = (part) =>
    withPauses(part, /** @returns {Node | string} */ (s) => nameOf(s), pauseElement);
  return chinese("", ...words(before), make("b", "", ...words(stretch)), ...words(after));
}

/** @param {Group} group @returns {Entry} */
function groupEntry({ key, name, label, forms, keys, mentions }) {
  function parts() {
    const others = [...forms].filter((form) => form !== name).slice(0, 6);
    const mistakes = mentions.filter(isMistake).length;
    const notes = [others.join(" "), yearText(keys), keys.id, mistakes && `${mistakes} wrong`];
    return [
      chinese(`name ${colourClass(label)}`, name),
      make("span", "forms", ` ${notes.filter(Boolean).join(" · ")} `),
      make("span", "count", `${typeOf(label).english} ${label} · ${mentions.length}`.trim()),
    ];
  }
  const findMentions = () => shownGroups().find((group) => group.key === key)?.mentions ?? [];
  return { key, title: name, parts, mentions, findMentions };
}

/** @param {"untagged" | "hidden"} kind @param {Stretch[]} mentions @returns {Entry} */
function occurrencesEntry(kind, mentions) {
  const asked = query();
  const title = kind === "untagged" ? "Untagged occurrences" : "Hidden by a filter";
  const parts = () => [title, " ", make("span", "count", String(mentions.length))];
  return {
    key: kind,
    title: `${asked}, ${kind}`,
    parts,
    mentions,
    findMentions: () => find(asked)[kind],
  };
}

/** @param {Stretch} mention */
function pickInIndex(mention) {
  isPicking = true;
  goTo(mention);
  isPicking = false;
}

/** @param {Entry} entry */
function entryItem(entry) {
  const button = make("button", "", ...entry.parts());
  const item = make("li", "", button);
  item.dataset.key = entry.key;
  const trail = trailThrough(entry.title, entry.findMentions);

  /** @param {Stretch & Partial<Entity>} mention */
  function mentionItem(mention) {
    const kind = mention.pair ? `${mention.pair.kind} · ` : "";
    const link = make(
      "button",
      "",
      inContext(mention),
      make("span", "ref", kind + shortCitation(mention)),
    );
    // The arrow keys go through the mentions, so that Tab soon reaches the next name.
    link.tabIndex = -1;
    mentionButtons.set(link, mention);
    link.addEventListener("click", () => {
      follow(trail);
      makeRoomForDetails();
      pickInIndex(mention);
    });
    return make("li", "", link);
  }

  function open() {
    const before = openEntries.get(entry.key);
    const count = Math.max(MENTIONS_AT_FIRST, listedCount(before));
    const list = item.appendChild(make("ol"));
    const first = startWith(entry.mentions.findIndex(isFollowed), firstListed(before), count);
    fillList(list, entry.mentions, mentionItem, count, first);
    list.querySelector("li:not(.more) > button")?.setAttribute("tabindex", "0");
    openEntries.set(entry.key, list);
  }

  // Other entries stay open, since closing one would move this one from under the finger.
  button.addEventListener("click", () => {
    if (openEntries.delete(entry.key)) {
      item.querySelector("ol")?.remove();
    } else {
      open();
      follow(trail);
      pickInIndex(entry.mentions[0]);
    }
    button.setAttribute("aria-expanded", String(openEntries.has(entry.key)));
  });
  if (openEntries.has(entry.key)) open();
  button.setAttribute("aria-expanded", String(openEntries.has(entry.key)));
  return item;
}

function showIndex() {
  const { groups, untagged, hidden } = find(query());
  const total = groups.reduce((sum, group) => sum + group.mentions.length, 0);
  const status = [`${counted(groups.length, "name")}, ${counted(total, "mention")}`];
  if (data.comparison) {
    const mistakes = groups.flatMap((group) => group.mentions).filter(isMistake);
    status.push(counted(mistakes.length, "mistake"));
  }
  if (untagged.length) status.push(counted(untagged.length, "untagged occurrence"));
  if (hidden.length) status.push(`${hidden.length} hidden by a filter`);
  const order = control("order").value;
  if (order === "year" && !groups.some(({ keys }) => yearText(keys))) {
    status.push("none has a year, which `guji-ner resolve` gives to dates");
  }
  byId("status").textContent = status.join("; ");

  entries = sorted(groups, order).map(groupEntry);
  const others = [occurrencesEntry("untagged", untagged), occurrencesEntry("hidden", hidden)];
  // After the names, unless these are so many that it would not be seen.
  entries.splice(8, 0, ...others.filter((entry) => entry.mentions.length));
  const lastOpen = entries.findLastIndex((entry) => openEntries.has(entry.key));
  const count = Math.max(NAMES_AT_FIRST, listedCount(byId("index")), Math.min(lastOpen + 1, 1000));
  fillList(byId("index"), entries, entryItem, count, firstListed(byId("index")));
  markCurrent();
}

/** @type {Stretch | null} Set while the lists are moved to where they have this mention. */
let followed = null;

/** @param {Stretch} mention */
const isFollowed = (mention) => followed !== null && sameEdges(mention, followed);

/**
 * Where a list is to begin so that it has this thing, which is -1 for none.
 * @param {number} wanted
 * @param {number} first
 * @param {number} count
 */
function startWith(wanted, first, count) {
  const isListed = wanted < 0 || (first <= wanted && wanted < first + count);
  return isListed ? first : Math.max(wanted - 5, 0);
}

/** Brings the current mention into view, or its name if that is not open. */
function followCurrent() {
  markCurrent();
  const { current } = state;
  if (!current || isPicking || state.selection.length || byId("index-panel").hidden) return;
  const group = currentEntity()?.group;
  const holds = (/** @type {Entry} */ { key, mentions }) =>
    key === group || (OTHERS.includes(key) && mentions.some((each) => sameEdges(each, current)));
  const number = entries.findIndex(holds);
  if (number < 0) return;
  const { key } = entries[number];
  const list = byId("index");
  const marked = () => {
    const item = items().find(({ dataset }) => dataset.key === key);
    return openEntries.has(key)
      ? item?.querySelector("ol [aria-current]")
      : item?.firstElementChild;
  };
  if (!marked()) {
    const count = Math.max(NAMES_AT_FIRST, listedCount(list));
    followed = current;
    fillList(list, entries, entryItem, count, startWith(number, firstListed(list), count));
    followed = null;
    markCurrent();
  }
  const element = marked();
  if (element) scrollWithin(byId("index-panel"), element);
}

const items = () => /** @type {HTMLElement[]} */ ([...byId("index").children]);

/** Lists the names again, with the one that is open, or else at the top, where it was. */
function showIndexInPlace() {
  const panel = byId("index-panel");
  const frame = panel.getBoundingClientRect();
  const inView = items()
    .map((item) => ({ key: item.dataset.key, box: item.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > frame.top && box.top < frame.bottom);
  const anchor = inView.find(({ key }) => openEntries.has(key ?? "")) ?? inView[0];
  const [wasScrolled, hadFocus] = [panel.scrollTop > 0, byId("index").matches(":focus-within")];
  showIndex();
  const again = items().find((item) => item.dataset.key === anchor?.key);
  if (again && wasScrolled) panel.scrollTop += again.getBoundingClientRect().top - anchor.box.top;
  if (hadFocus) focusCurrent();
}

function showIndexFromTop() {
  byId("index").replaceChildren();
  showIndex();
  byId("index-panel").scrollTop = 0;
}

function markCurrent() {
  const group = currentEntity()?.group;
  for (const item of items())
    item.classList.toggle("holds-current", !!group && item.dataset.key === group);
  for (const button of byId("index").querySelectorAll("ol ol button")) {
    const mention = mentionButtons.get(button);
    if (mention && state.current && sameEdges(mention, state.current)) {
      button.setAttribute("aria-current", "true");
    } else {
      button.removeAttribute("aria-current");
    }
  }
}

function search() {
  const asked = query().trim();
  openEntries.clear();
  if (asked) {
    openEntries.set("untagged", null);
    showPanel("index-panel", true);
    setCurrent(null); // so that Enter begins with the first match
  }
  searchTrail = asked ? trailThrough(asked, () => stopsOf(find(asked))) : ALL_NAMES;
  follow(searchTrail);
  showIndexFromTop();
}

/** Opens the entry of this entity's person or name. @param {Entity} entity */
export function listMentions(entity) {
  control("search").value = entity.keys.identity ?? entity.name;
  const findMentions = () => state.shown.filter(({ group }) => group === entity.group);
  searchTrail = trailThrough(query(), findMentions);
  openEntries.clear();
  openEntries.set(entity.group, null);
  follow(searchTrail);
  showPanel("index-panel", true);
  showIndexFromTop();
  const item = items().find(({ dataset }) => dataset.key === entity.group);
  item?.querySelector("button")?.focus();
}

/** @param {KeyboardEvent} event */
function moveInIndex(event) {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!direction) return;
  const buttons = [...byId("index").querySelectorAll("button")];
  buttons[buttons.findIndex((button) => button === event.target) + direction]?.focus();
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
function keyInSearchBox(event) {
  if (isEnter(event)) {
    follow(searchTrail);
    step(event.shiftKey ? -1 : 1);
  } else if (event.key === "Escape" && state.current && !event.isComposing) {
    focusCurrent();
  } else if (event.key === "ArrowDown" && !event.isComposing) {
    byId("index").querySelector("button")?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

export function startIndex() {
  byId("search").addEventListener("focus", () => setTimeout(prepareSearch));
  byId("search").addEventListener("input", search);
  byId("search").addEventListener("keydown", keyInSearchBox);
  byId("order").addEventListener("change", showIndexFromTop);
  byId("index").addEventListener("keydown", moveInIndex);
  on("entities", showIndexInPlace);
  on("current", followCurrent);
}
