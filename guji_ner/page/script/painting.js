// Making the elements of a row of text, and remembering where each text node stands.
/** @import { Stretch } from "./data.js" */
/** @import { Block, Piece } from "./layout.js" */
/** @import { Pause } from "./pauses.js" */
/** @import { Mark, MarkedRow } from "./rows.js" */
import { data } from "./data.js";
import { make } from "./dom.js";
import { pauseElement } from "./pauses.js";
import { overlapping, without } from "./stretches.js";
import { passageAt, spaceBefore, written } from "./text.js";

/** @typedef {{hit: Stretch[], deleted: Stretch[], pauses: Pause[]}} Signs All but entities. */

/** @type {WeakMap<Node, Stretch & {piece: Piece}>} Only the source's own text. */
export const textNodes = new WeakMap();
/** @type {WeakMap<Element, Mark>} */
export const markElements = new WeakMap();

const pages = data.files
  .flatMap((file) => file.pages)
  .map(([start, name]) => ({ start, end: start + 1, name }))
  .sort((a, b) => a.start - b.start);

/** @param {Block} block @param {MarkedRow} row @param {Signs} signs */
export function paintRow(block, { side, marks }, signs) {
  const row = make(block.level ? "h3" : "p", "row");
  if (side) row.append(Object.assign(make("span", "side", side), { lang: "en" }));
  for (const piece of block.pieces) {
    const holder = row.appendChild(make(piece.isNote ? "small" : "span"));
    const passage = passageAt(piece.start);
    if (piece.isNote && piece.start === passage.start) holder.append("(");
    paintPiece(holder, piece, marks, signs, side !== "predicted");
    if (piece.isNote && piece.end === passage.end) holder.append(")");
    // A page that turns within a note must still be marked when notes are hidden.
    if (piece.isNote) {
      for (const page of overlapping(pages, piece)) {
        if (side !== "predicted") row.append(pageMark(page.name, "page if-no-notes"));
      }
    }
  }
  return row;
}

/**
 * @param {HTMLElement} holder
 * @param {Piece} piece
 * @param {Mark[]} marks
 * @param {Signs} signs
 * @param {boolean} withPages
 */
function paintPiece(holder, piece, marks, signs, withPages) {
  const ownMarks = overlapping(marks, piece);
  const ownPages = withPages ? overlapping(pages, piece) : [];

  const ownPauses = signs.pauses.filter(({ end }) => piece.start < end && end <= piece.end);
  const pauses = new Map(ownPauses.map((pause) => [pause.end, pause]));

  /** @param {Stretch} part @param {HTMLElement | null} wrapper */
  function add(part, wrapper) {
    for (const page of overlapping(ownPages, part)) holder.append(pageMark(page.name, "page"));
    const space = spaceBefore(part.start);
    if (space) holder.append(space);
    const node = new Text(written(part));
    textNodes.set(node, { start: part.start, end: part.end, piece });
    wrapper?.append(node);
    holder.append(wrapper ?? node);
    const pause = pauses.get(part.end);
    if (pause) holder.append(pauseElement(pause));
  }

  /** @param {Stretch} gap */
  function addUntagged(gap) {
    const lists = [signs.hit, signs.deleted, ownPages];
    const edges = lists.flatMap((list) => overlapping(list, gap)).flatMap((s) => [s.start, s.end]);
    const inside = [...edges, ...pauses.keys()].filter(
      (edge) => gap.start < edge && edge < gap.end,
    );
    let start = gap.start;
    for (const end of [...new Set(inside)].sort((a, b) => a - b).concat(gap.end)) {
      add({ start, end }, signElement({ start, end }, signs));
      start = end;
    }
  }

  const gaps = without(piece, ownMarks);
  let nextGap = 0;
  for (const mark of ownMarks) {
    if (gaps[nextGap]?.start < mark.start) addUntagged(gaps[nextGap++]);
    const part = { start: Math.max(mark.start, piece.start), end: Math.min(mark.end, piece.end) };
    add(part, markElement(mark, part.start === mark.start));
  }
  gaps.slice(nextGap).forEach(addUntagged);
}

/** @param {Mark} mark @param {boolean} isFirstPart A note can cut a name in two. */
function markElement(mark, isFirstPart) {
  const element = make("mark", mark.className);
  element.title = mark.title;
  element.tabIndex = isFirstPart ? 0 : -1;
  element.setAttribute("role", "button");
  markElements.set(element, mark);
  return element;
}

/** @param {Stretch} part @param {Signs} signs */
function signElement(part, { hit, deleted }) {
  const [isHit, isDeleted] = [hit, deleted].map((list) => overlapping(list, part).length > 0);
  if (!isHit && !isDeleted) return null;
  const element = make("span");
  element.classList.toggle("hit", isHit);
  element.classList.toggle("deleted", isDeleted);
  if (isHit) element.tabIndex = -1;
  if (isDeleted) element.title = "No entity, as a person decided";
  return element;
}

/**
 * Kanripo's KR2a0007_WYG_056-1a is shown as 056-1a.
 * @param {string} name
 * @param {string} className
 */
function pageMark(name, className) {
  const element = make("span", className, name.replace(/^KR\w*_(?=.)/, ""));
  return Object.assign(element, { title: `page ${name}`, lang: "en" });
}
