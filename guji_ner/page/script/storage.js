// Keeping corrections in the browser, text by text, so that they are there after a reload, and on
// another page of the same text.
/** @import { Corrections } from "./corrections.js" */
import { combined, NO_CORRECTIONS } from "./corrections.js";
import { parseRecord, recordOf } from "./corrections_file.js";
import { data } from "./data.js";

/** @type {Map<string, number>} */
const copies = new Map();
const slots = data.files.map((file) => {
  // Two files of a page may have the same text.
  const copy = (copies.get(file.fingerprint) ?? 0) + 1;
  copies.set(file.fingerprint, copy);
  const key = `guji-ner corrections 1 ${file.fingerprint}${copy > 1 ? ` ${copy}` : ""}`;
  return { file, key, content: /** @type {string | null} */ (null) };
});

/** @param {string | null} key */
export const isOwnKey = (key) => slots.some((slot) => slot.key === key);

/** @returns {{corrections: Corrections, works: boolean, unreadable: string[]}} */
export function restore() {
  let corrections = NO_CORRECTIONS;
  const unreadable = [];
  try {
    for (const slot of slots) slot.content = localStorage.getItem(slot.key);
  } catch {
    return { corrections, works: false, unreadable: [] };
  }
  for (const slot of slots) {
    try {
      if (slot.content) {
        corrections = combined(corrections, parseRecord(JSON.parse(slot.content), slot.file));
      }
    } catch {
      unreadable.push(slot.file.name);
      slot.content = null; // so that it is left where it is until this text is corrected
    }
  }
  return { corrections, works: true, unreadable };
}

/**
 * Whether it could be done: storage may be turned off, or full.
 * @param {Corrections} corrections
 */
export function store(corrections) {
  try {
    for (const slot of slots) {
      const record = recordOf(corrections, slot.file);
      const content = record && JSON.stringify(record);
      if (content === slot.content) continue;
      if (content) localStorage.setItem(slot.key, content);
      else localStorage.removeItem(slot.key);
      slot.content = content;
    }
    return true;
  } catch {
    return false;
  }
}
