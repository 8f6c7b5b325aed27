// The elements that hold the text. Blocks are gathered into sheets, which the browser lays out only
// near the screen. A long book opens with empty sheets, and they are filled in the next moments, so
// that the browser's own search and selection have the whole text.
/** @import { TextFile } from "./data.js" */
/** @import { Block } from "./layout.js" */
import { data } from "./data.js";
import { byId, make } from "./dom.js";
import { blocks } from "./layout.js";
import { paintRow } from "./painting.js";
import { fileTitle } from "./places.js";
import { differingBlocks } from "./rows.js";

const SHEET_LINES = 50;
// These two are guesses, for the height of a sheet that has not been laid out.
const LINE_CHARACTERS = 40;
const LINE_PIXELS = 40;
const SLICE_MILLISECONDS = 12;

/** @typedef {{element: HTMLElement, blocks: Block[], lines: number}} Sheet */

/** @type {Sheet[]} */
export const sheets = [];
/** @type {Map<Block, Sheet>} */
const sheetOf = new Map();
/** @type {Map<Block, HTMLElement>} Only those of sheets that are filled. */
const blockElements = new Map();
const lives = new Map(data.files.flatMap((file) => file.lives));

export function makeSheets() {
  for (const block of blocks) {
    let sheet = sheets.at(-1);
    if (!sheet || sheet.lines >= SHEET_LINES || sheet.blocks[0].file !== block.file) {
      sheet = { element: make("div", "sheet"), blocks: [], lines: 0 };
      sheets.push(sheet);
    }
    const characters = block.pieces.reduce((sum, { start, end }) => sum + end - start, 0);
    sheet.lines += Math.ceil(characters / LINE_CHARACTERS);
    sheet.blocks.push(block);
    sheetOf.set(block, sheet);
  }
  const sections = new Map(data.files.map((file) => [file, make("section", "", ...titleOf(file))]));
  for (const { element, blocks, lines } of sheets) {
    element.lang = "lzh-Hant";
    element.style.containIntrinsicBlockSize = `auto ${LINE_PIXELS * lines}px`;
    sections.get(blocks[0].file)?.append(element);
  }
  byId("text").querySelector("noscript")?.remove();
  for (const section of sections.values()) byId("text").append(section);
  setTimeout(fillInSlices, 0, 0);
}

/** @param {TextFile} file */
function titleOf(file) {
  if (data.comparison || !file.title) return [make("h2", "", file.heading)];
  const heading = Object.assign(make("h2", "title", fileTitle(file)), { lang: "lzh-Hant" });
  return [heading, make("p", "file", file.name)];
}

/** With text that has no marks yet. @param {Sheet} sheet */
function fill(sheet) {
  if (blockElements.has(sheet.blocks[0])) return;
  for (const block of sheet.blocks) {
    const row = paintRow(block, { side: "", marks: [] }, { hit: [], deleted: [], pauses: [] });
    const element = make("div", block.continues ? "block continues" : "block", row);
    if (block.pieces.every((piece) => piece.isNote)) element.classList.add("only-notes");
    const life = lives.get(block.pieces[0].start);
    if (life && !block.level) element.dataset.life = life;
    if (differingBlocks.has(block)) element.classList.add("differs");
    blockElements.set(block, element);
    sheet.element.append(element);
  }
}

/** @param {number} next The first sheet that may still be empty. */
function fillInSlices(next) {
  const deadline = performance.now() + SLICE_MILLISECONDS;
  while (next < sheets.length && performance.now() < deadline) fill(sheets[next++]);
  if (next < sheets.length) setTimeout(fillInSlices, 0, next);
}

/** @param {Block} block */
export const sheetWith = (block) => /** @type {Sheet} */ (sheetOf.get(block));

export const fillAllSheets = () => sheets.forEach(fill);

/** @param {Block} block */
export function elementOf(block) {
  if (!blockElements.has(block)) {
    const sheet = sheetWith(block);
    fill(sheet);
    // Until its style is worked out again it counts as hidden, and measuring in it draws a warning.
    getComputedStyle(sheet.element).contentVisibility;
  }
  return /** @type {HTMLElement} */ (blockElements.get(block));
}

/** On the score page, for the style to set these apart and to hide the others. */
export function markDifferences() {
  for (const [block, element] of blockElements) {
    element.classList.toggle("differs", differingBlocks.has(block));
  }
  for (const { element, blocks } of sheets) {
    element.classList.toggle("agrees", !blocks.some((block) => differingBlocks.has(block)));
  }
}
