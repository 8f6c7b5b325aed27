// From the browser's selection to positions.
/** @import { Piece } from "./layout.js" */
import { textNodes } from "./painting.js";
import { differingBlocks } from "./rows.js";
import { state } from "./state.js";
import { positionsIn } from "./text.js";

/** @typedef {{start: number, end: number, piece: Piece}} Run What is selected of one piece. */

/** In the order of reading, each character once, and nothing that is hidden. @returns {Run[]} */
export function selectedRuns() {
  const selection = getSelection();
  /** @type {Map<Piece, Run>} The two rows of a comparison have the same pieces. */
  const runs = new Map();
  // Firefox divides a selection into several ranges around what cannot be selected.
  for (let number = 0; selection && number < selection.rangeCount; number++) {
    for (const { start, end, piece } of partsOf(selection.getRangeAt(number))) {
      if (start === end || isHidden(piece)) continue;
      const other = runs.get(piece) ?? { start, end };
      runs.set(piece, {
        start: Math.min(start, other.start),
        end: Math.max(end, other.end),
        piece,
      });
    }
  }
  return [...runs.values()].sort((a, b) => a.piece.rank - b.piece.rank);
}

/** @param {Range} range @returns {Generator<Run>} */
function* partsOf(range) {
  if (range.collapsed) return;
  const { startContainer, startOffset, endContainer, endOffset } = range;
  // Asking the range about each node would take seconds when a whole book is selected.
  const first =
    startContainer instanceof Text ? startContainer : after(startContainer, startOffset);
  const pastLast = after(endContainer, endOffset);
  const walker = document.createTreeWalker(document);
  if (first) walker.currentNode = first;
  for (let node = first; node && node !== pastLast; node = walker.nextNode()) {
    const whole = textNodes.get(node);
    if (!whole) continue;
    const text = node.textContent ?? "";
    /** @param {number} offset */
    const positionAt = (offset) => whole.start + positionsIn(text.slice(0, offset));
    yield {
      start: node === startContainer ? positionAt(startOffset) : whole.start,
      end: node === endContainer ? positionAt(endOffset) : whole.end,
      piece: whole.piece,
    };
  }
}

/** The first node that begins after a point. @param {Node} container @param {number} offset */
function after(container, offset) {
  let next = /** @type {Node | null} */ (container.childNodes[offset] ?? null);
  let ancestor = /** @type {Node | null} */ (container);
  for (; !next && ancestor; ancestor = ancestor.parentNode) next = ancestor.nextSibling;
  return next;
}

/** @param {Piece} piece */
function isHidden({ isNote, block }) {
  const { showNotes, onlyDifferences } = state.filters;
  return (isNote && !showNotes) || (onlyDifferences && !differingBlocks.has(block));
}
