// The characters at each position. JavaScript counts a rare character as two, and positions pass
// over whitespace and variation selectors, so no other module indexes the text.
/** @import { Stretch } from "./data.js" */
import { data } from "./data.js";
import { byEdges, itemAt, overlapping } from "./stretches.js";

const SKIPPED = new RegExp(data.skipped, "u");
const ALL_SKIPPED = new RegExp(data.skipped, "gu");
const SELECTOR = /\p{Variation_Selector}/u;

export const textLength = data.files.at(-1)?.end ?? 0;
const passageTexts = data.files.flatMap((file) => file.passages);
const source = passageTexts.join("");
// Where each position starts and ends in `source`. It ends after its variation selectors.
const starts = new Uint32Array(textLength);
const ends = new Uint32Array(textLength);
const passages = measure();

/** Fills `starts` and `ends`. @returns {Stretch[]} The passages. */
function measure() {
  let [offset, position] = [0, 0];
  return passageTexts.map((text) => {
    const start = position;
    for (const character of text) {
      const next = offset + character.length;
      if (!SKIPPED.test(character)) {
        starts[position] = offset;
        ends[position++] = next;
      } else if (position > start && ends[position - 1] === offset && SELECTOR.test(character)) {
        ends[position - 1] = next;
      }
      offset = next;
    }
    return { start, end: position };
  });
}

/** As the source has it, with any spaces within. @param {Stretch} stretch */
export const written = ({ start, end }) =>
  start < end ? source.slice(starts[start], ends[end - 1]) : "";

const glyphs = data.files
  .flatMap((file) => file.glyphs)
  .map(([start, spelling]) => ({ start, end: start + 1, spelling }))
  .sort(byEdges);

/** The source's own codes for the characters that are shown as 〓. @param {Stretch} stretch */
export const glyphsIn = (stretch) => overlapping(glyphs, stretch);

/** As `written`, with those codes. @param {Stretch} stretch */
export function spelt({ start, end }) {
  let [text, offset] = ["", starts[start]];
  for (const glyph of glyphsIn({ start, end })) {
    text += source.slice(offset, starts[glyph.start]) + glyph.spelling;
    offset = ends[glyph.start];
  }
  return start < end ? text + source.slice(offset, ends[end - 1]) : "";
}

/** @param {number} position */
export const spaceBefore = (position) => source.slice(ends[position - 1] ?? 0, starts[position]);

/** One character for each position. @param {string} text */
export const visible = (text) => text.replace(ALL_SKIPPED, "");

/** @param {Stretch} stretch */
export const nameOf = (stretch) => visible(written(stretch));

/** @param {string} text */
export const positionsIn = (text) => [...visible(text)].length;

/** @param {number} position */
export const passageAt = (position) => itemAt(passages, position);

/** @param {number} position */
export const fileAt = (position) => itemAt(data.files, position);

/** Whether an entity could have these edges. @param {Stretch} stretch */
export function isInOnePassage({ start, end }) {
  return 0 <= start && start < end && end <= textLength && end <= passageAt(start).end;
}

/** The part of a stretch that is in each passage. @param {Stretch} stretch */
export function byPassage({ start, end }) {
  return overlapping(passages, { start, end }).map((passage) => ({
    start: Math.max(start, passage.start),
    end: Math.min(end, passage.end),
  }));
}

/** The few characters of its passage on each side, as stretches. @param {Stretch} stretch */
export function surroundings({ start, end }, width = 8) {
  return {
    before: { start: Math.max(passageAt(start).start, start - width), end: start },
    after: { start: end, end: Math.min(passageAt(end - 1).end, end + width) },
  };
}
