// The text on screen. All of it is in the page, for the browser's own search and for selecting, but
// in a long book only the sheets near the screen are given their marks.
/** @import { Stretch } from "./data.js" */
/** @import { Block } from "./layout.js" */
import { data } from "./data.js";
import { byId, checkbox, make } from "./dom.js";
import { givenChecked } from "./entities.js";
import { blocks, blocksOf, pieceAt } from "./layout.js";
import { markElements, paintRow } from "./painting.js";
import { differingBlocks, divideIntoSides, inBlock, rowsOf } from "./rows.js";
import { currentEntity, on, state } from "./state.js";
import { anyOverlaps, firstIndex, sameEdges, without } from "./stretches.js";
import { textLength } from "./text.js";

const SHEET = 2000; // characters
const SHORT_TEXT = 30_000; // characters; all of such a text is painted at once
const LINE = 40; // characters, to guess the height of a sheet that has not been laid out

const main = byId("text");
/** @type {Map<Block, {element: HTMLElement, painted: string}>} */
const views = new Map();
/** @type {Map<Element, Block[]>} */
const sheets = new Map();
/** @type {Set<Element>} */
const nearSheets = new Set();
/** @type {WeakMap<Element, Block>} */
export const checkboxes = new WeakMap();

/** @param {Block} block */
const viewOf = (block) => /** @type {{element: HTMLElement, painted: string}} */ (views.get(block));

export function startReader() {
  main.querySelector("noscript")?.remove();
  const sections = new Map(
    data.files.map((f) => [f, make("section", "", make("h2", "", f.heading))]),
  );
  let [sheet, size] = [make("div"), 0];
  for (const block of blocks) {
    if (size >= SHEET || sheets.get(sheet)?.[0].file !== block.file) {
      [sheet, size] = [Object.assign(make("div", "sheet"), { lang: "lzh-Hant" }), 0];
      sheets.set(sheet, []);
      sections.get(block.file)?.append(sheet);
    }
    sheets.get(sheet)?.push(block);
    sheet.append(plainBlock(block));
    size += LINE * linesOf(block);
  }
  for (const [element, own] of sheets) {
    const lines = own.reduce((sum, block) => sum + linesOf(block), 0);
    element.setAttribute("style", `contain-intrinsic-block-size: auto ${38 * lines}px`);
  }
  for (const section of sections.values()) main.append(section);
  watchSheets();
  on("entities", showEntities);
  on("current", showCurrent);
  addEventListener("beforeprint", () => blocks.forEach(paint));
}

/** @param {Block} block */
function linesOf({ pieces }) {
  return Math.ceil(pieces.reduce((sum, { start, end }) => sum + end - start, 0) / LINE);
}

/** @param {Block} block */
function plainBlock(block) {
  const row = paintRow(block, { side: "", marks: [] }, { hit: [], deleted: [] });
  const element = make("div", block.continues ? "block continues" : "block", row);
  if (block.pieces.every((piece) => piece.isNote)) element.classList.add("only-notes");
  views.set(block, { element, painted: "" });
  return element;
}

function watchSheets() {
  const all = [...sheets.keys()];
  for (const sheet of textLength <= SHORT_TEXT ? all : all.slice(0, 2)) nearSheets.add(sheet);
  if (textLength <= SHORT_TEXT) return;
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) nearSheets.add(target);
        else nearSheets.delete(target);
      }
      paintNearSheets();
    },
    { root: main, rootMargin: "150% 0px" },
  );
  for (const sheet of all) observer.observe(sheet);
}

function paintNearSheets() {
  for (const sheet of nearSheets) sheets.get(sheet)?.forEach(paint);
}

/** A block whose look has not changed is left alone, with any selection in it. @param {Block} block */
function paint(block) {
  const view = viewOf(block);
  const rows = rowsOf(block);
  const hit = state.hit && !rows.some(({ marks }) => marks.some(isHit)) ? [state.hit] : [];
  const signs = { hit: inBlock(hit, block), deleted: inBlock(state.deleted, block) };
  const look = JSON.stringify([rows, signs]);
  if (look !== view.painted) {
    const hadFocus = view.element.querySelector(".row :focus");
    view.painted = look;
    for (const row of view.element.querySelectorAll(".row")) row.remove();
    view.element.prepend(...rows.map((row) => paintRow(block, row, signs)));
    if (hadFocus) main.focus({ preventScroll: true });
  }
  for (const element of view.element.querySelectorAll("mark")) {
    const mark = markElements.get(element);
    element.classList.toggle("current", mark !== undefined && isCurrent(mark));
  }
  if (!data.comparison) showChecked(block, view.element);
}

/** @param {import("./rows.js").Mark} mark */
const isHit = ({ target }) => state.hit !== null && sameEdges(target, state.hit);

/** A search may have found a part of it, or it and more. @param {import("./rows.js").Mark} mark */
function isCurrent(mark) {
  if (!state.hit || state.selection.length) return false;
  return currentEntity() ? isHit(mark) : anyOverlaps([state.hit], mark);
}

/** The pieces that the reader sees. @param {Block} block */
export function visiblePieces(block) {
  return block.pieces.filter((piece) => state.filters.showNotes || !piece.isNote);
}

/** @param {Block} block @param {Stretch[]} checked */
export function isChecked(block, checked = state.checked) {
  return visiblePieces(block).every((piece) => !without(piece, checked).length);
}

/** @param {Block} block @param {HTMLElement} element */
function showChecked(block, element) {
  let box = element.querySelector("input");
  if (!box) {
    box = checkbox(false);
    box.setAttribute("aria-label", "Mark passage as checked");
    checkboxes.set(box, block);
    element.append(Object.assign(make("label", "check", box), { lang: "en" }));
  }
  box.checked = isChecked(block);
  box.disabled = isChecked(block, givenChecked);
  box.title = box.disabled
    ? "A person checked this before the page was made"
    : "Checked: every name in this passage is right, and none is missing (C)";
}

function showEntities() {
  keepingPlace(() => {
    main.classList.toggle("without-notes", !state.filters.showNotes);
    main.classList.toggle("only-differences", state.filters.onlyDifferences);
    if (data.comparison) {
      divideIntoSides();
      for (const [block, { element }] of views) {
        element.classList.toggle("differs", differingBlocks.has(block));
      }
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
  [...before, ...blocksOfHit].forEach(paint);
}

/** The element that shows where the user was last taken. */
function hitElement() {
  if (!state.hit) return null;
  const { element } = viewOf(pieceAt(state.hit.start).block);
  return /** @type {HTMLElement} */ (element.querySelector(".current, .hit") ?? element);
}

/** Scrolls to the current stretch, unless it is in plain view. */
export function reveal() {
  const aim = () => {
    const element = hitElement();
    const [box, frame] = [element?.getBoundingClientRect(), main.getBoundingClientRect()];
    if (box && (box.top < frame.top + 8 || box.bottom > frame.bottom - 8)) {
      element?.scrollIntoView({ block: "center" });
    }
  };
  aim();
  // Sheets are laid out as they come into view, which moves the target, so aim again.
  requestAnimationFrame(() => {
    aim();
    requestAnimationFrame(aim);
  });
}

export function focusCurrent() {
  const element = hitElement();
  (element?.hasAttribute("tabindex") ? element : main).focus({ preventScroll: true });
}

/** The first block on screen, if the text has been scrolled to. */
export function topBlock() {
  const { top, bottom } = main.getBoundingClientRect();
  const laidOut = [...sheets.keys()].filter((sheet) => sheet.getClientRects().length);
  const sheet = laidOut[firstIndex(laidOut, (each) => each.getBoundingClientRect().bottom > top)];
  return sheets.get(sheet)?.find((block) => {
    const box = viewOf(block).element.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  });
}

/** Keeps what is being read where it is on screen. @param {() => void} change */
function keepingPlace(change) {
  const block = main.scrollTop > 0 && topBlock();
  if (!block) return change();
  const [frame, hitBox] = [main.getBoundingClientRect(), hitElement()?.getBoundingClientRect()];
  const holdsHit =
    hitBox && hitBox.height > 0 && hitBox.top >= frame.top && hitBox.top < frame.bottom;
  const blockTop = viewOf(block).element.getBoundingClientRect().top;
  change();
  const hitNow = hitElement();
  if (holdsHit && hitNow?.matches(".current, .hit") && hitNow.getClientRects().length) {
    main.scrollTop += hitNow.getBoundingClientRect().top - hitBox.top;
    return;
  }
  // The filter may have hidden the block itself, and then the next that is left takes its place.
  const isLeft = (/** @type {Block} */ each) =>
    visiblePieces(each).length && (!state.filters.onlyDifferences || differingBlocks.has(each));
  const anchor = blocks.slice(blocks.indexOf(block)).find(isLeft);
  if (!anchor) return;
  const wanted = anchor === block ? blockTop : frame.top;
  main.scrollTop += viewOf(anchor).element.getBoundingClientRect().top - wanted;
}
