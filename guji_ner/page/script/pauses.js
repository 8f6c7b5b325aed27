// The punctuation that a model proposes for text that has none. It stands beside the text: a pause
// has no position of its own, and its mark is drawn by the style and is in no text node.
/** @import { Stretch } from "./data.js" */
import { data } from "./data.js";
import { make } from "./dom.js";
import { pieceAt } from "./layout.js";
import { state } from "./state.js";
import { firstIndex, itemAt } from "./stretches.js";

/** @typedef {{end: number, mark: string}} Pause */

const { ends, marks } = data.pauses;

export const hasPauses = ends.length > 0;

/** Those on show that follow one of its characters. @param {Stretch} stretch */
export function pausesIn({ start, end }) {
  /** @type {Pause[]} */
  const pauses = [];
  if (!state.filters.showPauses) return pauses;
  for (let at = firstIndex(ends, (each) => each > start); ends[at] <= end; at++) {
    // An entity outranks a pause, also one that the user has just made.
    const isInName = itemAt(state.entities, ends[at] - 1)?.end > ends[at];
    const isInHeading = pieceAt(ends[at] - 1).block.level > 0;
    if (!isInName && !isInHeading) pauses.push({ end: ends[at], mark: marks[at] });
  }
  return pauses;
}

/** @param {Pause} pause */
export function pauseElement({ mark }) {
  const element = make("span", "pause");
  element.dataset.mark = mark;
  return element;
}

/**
 * The text of a stretch, with its pauses between the parts.
 * @template Part
 * @param {Stretch} stretch
 * @param {(part: Stretch) => Part} textOf
 * @param {(pause: Pause) => Part} markOf
 */
export function withPauses({ start, end }, textOf, markOf) {
  const parts = [];
  for (const pause of pausesIn({ start, end })) {
    parts.push(textOf({ start, end: pause.end }), markOf(pause));
    start = pause.end;
  }
  return [...parts, textOf({ start, end })];
}
