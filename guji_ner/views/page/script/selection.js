// From the browser's selection to positions.
/** @import { Piece } from "./layout.js" */
import { byId } from "./dom.js";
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
  const main = byId("text");
  if (range.collapsed || !range.intersectsNode(main)) return;
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  if (main.contains(range.startContainer)) walker.currentNode = range.startContainer;
  for (let /** @type {Node | null} */ node = walker.currentNode; node; node = walker.nextNode()) {
    const origin = textNodes.get(node);
    if (!origin) continue;
    if (range.comparePoint(node, 0) > 0) return;
    if (!range.intersectsNode(node)) continue;
    const text = node.textContent ?? "";
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : text.length;
    const [start, end] = [from, to].map((at) => origin.start + positionsIn(text.slice(0, at)));
    yield { start, end, piece: origin.piece };
  }
}

/** @param {Piece} piece */
function isHidden({ isNote, block }) {
  const { showNotes, onlyDifferences } = state.filters;
  return (isNote && !showNotes) || (onlyDifferences && !differingBlocks.has(block));
}
