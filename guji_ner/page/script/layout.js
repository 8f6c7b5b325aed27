// The order of reading. By position a note follows its whole paragraph, but it is read where it
// stands, so a paragraph is shown as pieces of main text and notes in turn.
/** @import { Stretch, TextFile } from "./data.js" */
import { data } from "./data.js";
import { itemAt, overlapping } from "./stretches.js";

/**
 * @typedef {{start: number, end: number, isNote: boolean, rank: number, block: Block}} Piece
 * @typedef {{file: TextFile, pieces: Piece[], level: number, continues: boolean}} Block
 *   `level` is that of a heading, or 0.
 */

let charactersRead = 0;

export const blocks = data.files.flatMap((file) =>
  file.blocks.map(([rows, level, continues]) => {
    /** @type {Block} */
    const block = { file, pieces: [], level, continues };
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

/** The position of the character that is read after so many. @param {Block} b @param {number} n */
export function positionAt(b, n) {
  const rank = b.pieces[0].rank + n;
  const piece = b.pieces.findLast((each) => each.rank <= rank) ?? b.pieces[0];
  return Math.min(piece.start + rank - piece.rank, piece.end - 1);
}

/** @param {Stretch} stretch */
export function blocksOf(stretch) {
  return [...new Set(overlapping(pieces, stretch).map((piece) => piece.block))];
}
