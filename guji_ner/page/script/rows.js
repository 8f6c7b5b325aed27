// What a block should look like: one row of text with marks, or on the score page, where gold and
// prediction differ, a row for each.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Block } from "./layout.js" */
import { data } from "./data.js";
import { blocksOf } from "./layout.js";
import { isMistake } from "./pairs.js";
import { isShown, state } from "./state.js";
import { byEdges, edgesOf, overlapping, without } from "./stretches.js";
import { colourClass, typeName } from "./types.js";

/**
 * @typedef {object} Mark
 * @property {number} start
 * @property {number} end
 * @property {string} className
 * @property {string} title
 * @property {Stretch} target What a click on it makes current.
 *
 * @typedef {{side: string, marks: Mark[]}} MarkedRow
 */

/** @type {Record<"gold" | "predicted", (Stretch & {own: Entity, whole: Entity})[]>} */
const sides = { gold: [], predicted: [] };
/** @type {Set<Block>} */
export const differingBlocks = new Set();

/** To be called on the score page when the pairs or the filters have changed. */
export function divideIntoSides() {
  differingBlocks.clear();
  for (const side of /** @type {const} */ (["gold", "predicted"])) {
    sides[side] = [];
    for (const whole of state.shown) {
      const own = whole.pair?.[side];
      if (!own) continue;
      sides[side].push({ start: own.start, end: own.end, own, whole });
      if (isMistake(whole)) for (const block of blocksOf(own)) differingBlocks.add(block);
    }
    sides[side].sort(byEdges);
  }
}

/** @param {Entity} own @param {Entity} whole The pair that it is in, or itself. @returns {Mark} */
function markOf(own, whole) {
  const standing = isMistake(whole) ? " wrong" : own.keys.decided ? " decided" : "";
  const certainty = own.keys.decided ? "decided by a person" : own.score?.toFixed(2);
  return {
    ...edgesOf(own),
    className: colourClass(own.label) + standing,
    title: [typeName(own.label), certainty].filter(Boolean).join(" · "),
    target: edgesOf(whole),
  };
}

/**
 * @template {Stretch} Item
 * @param {Item[]} items
 * @param {Block} block
 */
export function inBlock(items, block) {
  return [...new Set(block.pieces.flatMap((piece) => overlapping(items, piece)))].sort(byEdges);
}

/** @param {Block} block @returns {MarkedRow[]} */
export function rowsOf(block) {
  if (!data.comparison) {
    const shown = inBlock(state.entities, block).filter(isShown);
    return [{ side: "", marks: shown.map((entity) => markOf(entity, entity)) }];
  }
  /** @param {"gold" | "predicted"} side */
  const marks = (side) => inBlock(sides[side], block).map(({ own, whole }) => markOf(own, whole));
  if (!differingBlocks.has(block)) return [{ side: "", marks: marks("predicted") }];
  return [
    { side: "gold", marks: marks("gold") },
    { side: "predicted", marks: marks("predicted") },
  ];
}

/** The pieces that the reader sees. @param {Block} block */
export function visiblePieces(block) {
  return block.pieces.filter((piece) => state.filters.showNotes || !piece.isNote);
}

/** @param {Block} block */
export function isChecked(block) {
  return visiblePieces(block).every((piece) => !without(piece, state.outcome.checked).length);
}
