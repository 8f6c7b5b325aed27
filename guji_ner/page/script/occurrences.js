// Finding a string in any script or old form, so that 淮阴 and 淮陰 find an edition's 淮隂.
/** @import { Stretch } from "./data.js" */
import { data } from "./data.js";
import { rankOf } from "./layout.js";
import { firstIndex } from "./stretches.js";
import { isInOnePassage, nameOf, positionsIn, textLength, visible } from "./text.js";

const commonForms = new Map(Object.entries(data.forms));

/** Every character keeps its position. @param {string} text */
export function folded(text) {
  let common = "";
  for (const character of visible(text)) common += commonForms.get(character) ?? character;
  return common;
}

/** @type {{text: string, wide: number[]} | undefined} `wide` is where two units make one. */
let searchable;

/** Makes the folded text, which takes a moment in a long book, unless that has been done. */
export function prepareSearch() {
  if (searchable) return searchable;
  const text = folded(nameOf({ start: 0, end: textLength }));
  const wide = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
  return (searchable = { text, wide });
}

/**
 * Those within one passage, in the order of reading. They do not overlap.
 * @param {string} string
 * @returns {Stretch[]}
 */
export function occurrences(string) {
  const wanted = folded(string);
  if (!wanted) return [];
  const { text, wide } = prepareSearch();
  const length = positionsIn(wanted);
  const found = [];
  for (let index = text.indexOf(wanted); index >= 0;) {
    const start = index - firstIndex(wide, (at) => at >= index);
    const isWhole = isInOnePassage({ start, end: start + length });
    if (isWhole) found.push({ start, end: start + length, rank: rankOf(start) });
    index = text.indexOf(wanted, index + (isWhole ? wanted.length : 1));
  }
  return found.sort((a, b) => a.rank - b.rank);
}
