// Reading the parts of a text's record in a corrections file. A fault is worded for the user.
/** @import { TextFile } from "./data.js" */
import { nameOf } from "./text.js";

/** @param {TextFile} file @param {string} problem */
export const fault = (file, problem) => new Error(`in ${file.name}, ${problem}`);

/** @param {any} record @param {string} key @param {TextFile} file @returns {any[]} */
export function listIn(record, key, file) {
  if (!Array.isArray(record[key] ?? [])) throw fault(file, `"${key}" is not a list`);
  return record[key] ?? [];
}

/** By its positions on the page. @param {any} item @param {TextFile} file */
export function stretchIn(item, file) {
  const { start, end } = item ?? {};
  const areWhole = Number.isInteger(start) && Number.isInteger(end);
  if (!areWhole || start < 0 || start >= end || file.start + end > file.end) {
    throw fault(file, `${start}–${end} is not a stretch of the text`);
  }
  return { start: file.start + start, end: file.start + end };
}

/** @param {any} item @param {unknown} words What it says is there. @param {TextFile} file */
export function namedStretchIn(item, words, file) {
  const stretch = stretchIn(item, file);
  if (nameOf(stretch) !== words) throw fault(file, `${item.start}–${item.end} is not ${words}`);
  return stretch;
}
