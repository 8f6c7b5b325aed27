// The order of reading. By position a note follows its whole paragraph, but it is read where it
// stands, so a paragraph is shown as pieces of main text and notes in turn.
/** @import { Stretch, TextFile } from "./data.js" */
import { data } from "./data.js";
import { itemAt, overlapping } from "./stretches.js";

/**
 * @typedef {{start: number, end: number, isNote: boolean, rank: number, block: Block}} Piece
 * @typedef {{file: TextFile, pieces: Piece[], isHeading: boolean, continues: boolean}} Block
 */

let charactersRead = 0;

export const blocks = data.files.flatMap((file) =>
  file.blocks.map(([rows, isHeading, continues]) => {
    /** @type {Block} */
    const block = { file, pieces: [], isHeading, continues };
    for (const [start, end, isNote] of rows) {
      block.pieces.push({ start, end, isNote, rank: charactersRead, block });
      charactersRead += end - start;
    }
    return block;
  }),
);

const pieces = blocks.flatMap((block) => block.pieces).sort((a, b) => a.start - b.start);

export const hasNotes = pieces.some((piece) => piece.isNote);

/** @param {number} position */
export const pieceAt = (position) => itemAt(pieces, position);

/** How many characters are read before this one. @param {number} position */
export function rankOf(position) {
  const piece = pieceAt(position);
  return piece.rank + position - piece.start;
}

/** @param {Stretch} stretch */
export function blocksOf(stretch) {
  return [...new Set(overlapping(pieces, stretch).map((piece) => piece.block))];
}
