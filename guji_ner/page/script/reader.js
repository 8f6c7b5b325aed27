// Keeping the text on screen as the state says. In a long book only the sheets near the screen are
// given their marks.
/** @import { Block } from "./layout.js" */
/** @import { Mark } from "./rows.js" */
/** @import { Sheet } from "./sheets.js" */
import { data } from "./data.js";
import { byId, checkbox, make } from "./dom.js";
import { blocks, blocksOf } from "./layout.js";
import { markElements, paintRow } from "./painting.js";
import { pausesIn } from "./pauses.js";
import { divideIntoSides, inBlock, isChecked, rowsOf } from "./rows.js";
import { keepingPlace } from "./scrolling.js";
import { elementOf, makeSheets, markDifferences, sheets, sheetWith } from "./sheets.js";
import { currentEntity, on, state } from "./state.js";
import { anyOverlaps, sameEdges } from "./stretches.js";
import { textLength } from "./text.js";

const SHORT_TEXT = 30_000; // characters; all of such a text is painted at once

const main = byId("text");
/** @type {Set<Sheet>} */
const nearSheets = new Set();
/** @type {Map<Block, string>} How each was last painted. */
const looks = new Map();
/** @type {WeakMap<Element, Block>} */
export const checkboxes = new WeakMap();

export function startReader() {
  makeSheets();
  watchSheets();
  on("entities", showEntities);
  on("current", showCurrent);
  addEventListener("beforeprint", () => blocks.forEach(paint));
}

function watchSheets() {
  const isShort = textLength <= SHORT_TEXT;
  for (const sheet of isShort ? sheets : sheets.slice(0, 1)) nearSheets.add(sheet);
  if (isShort) return;
  /** @type {Map<Element, Sheet>} */
  const byElement = new Map(sheets.map((sheet) => [sheet.element, sheet]));
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const sheet = /** @type {Sheet} */ (byElement.get(target));
        if (isIntersecting) nearSheets.add(sheet);
        else nearSheets.delete(sheet);
      }
      paintNearSheets();
    },
    { root: main, rootMargin: "150% 0px" },
  );
  for (const { element } of sheets) observer.observe(element);
}

function paintNearSheets() {
  for (const sheet of nearSheets) sheet.blocks.forEach(paint);
}

/** Pauses take up room, so a place is known only once its sheet is painted. @param {Block} block */
export const paintAround = (block) => sheetWith(block).blocks.forEach(paint);

/** One whose look has not changed is left alone, with any selection in it. @param {Block} block */
function paint(block) {
  const element = elementOf(block);
  const rows = rowsOf(block);
  const hit = state.hit && !rows.some(({ marks }) => marks.some(isHit)) ? [state.hit] : [];
  const signs = {
    hit: inBlock(hit, block),
    deleted: inBlock(state.outcome.deleted, block),
    pauses: block.pieces.flatMap(pausesIn),
  };
  const look = JSON.stringify([rows, signs]);
  if (look !== looks.get(block)) {
    const hadFocus = element.querySelector(".row :focus");
    looks.set(block, look);
    for (const row of element.querySelectorAll(".row")) row.remove();
    element.prepend(...rows.map((row) => paintRow(block, row, signs)));
    if (hadFocus) main.focus({ preventScroll: true });
  }
  for (const each of element.querySelectorAll("mark")) {
    const mark = markElements.get(each);
    each.classList.toggle("current", mark !== undefined && isCurrent(mark));
  }
  if (!data.comparison) showChecked(block, element);
}

/** @param {Mark} mark */
const isHit = ({ target }) => state.hit !== null && sameEdges(target, state.hit);

/** A search may have found a part of it, or it and more. @param {Mark} mark */
function isCurrent(mark) {
  if (!state.hit || state.selection.length) return false;
  return currentEntity() ? isHit(mark) : anyOverlaps([state.hit], mark);
}

/** @param {Block} block @param {HTMLElement} element */
function showChecked(block, element) {
  let box = element.querySelector("input");
  if (!box) {
    box = checkbox(false);
    box.setAttribute("aria-label", "Mark passage as checked");
    box.title = "Checked: every name in this passage is right, and none is missing (C)";
    checkboxes.set(box, block);
    element.append(Object.assign(make("label", "check if-correcting", box), { lang: "en" }));
  }
  box.checked = isChecked(block);
}

function showEntities() {
  keepingPlace(() => {
    main.classList.toggle("without-notes", !state.filters.showNotes);
    main.classList.toggle("only-differences", state.filters.onlyDifferences);
    if (data.comparison) {
      divideIntoSides();
      markDifferences();
    }
    paintNearSheets();
  });
}

/** @type {Block[]} */
let blocksOfHit = [];

function showCurrent() {
  const before = blocksOfHit;
  blocksOfHit = state.hit ? blocksOf(state.hit) : [];
  const answer = currentEntity()?.pair?.predicted;
  if (answer) blocksOfHit.push(...blocksOf(answer));
  if (blocksOfHit.length && !nearSheets.has(sheetWith(blocksOfHit[0]))) paintAround(blocksOfHit[0]);
  [...before, ...blocksOfHit].forEach(paint);
}
