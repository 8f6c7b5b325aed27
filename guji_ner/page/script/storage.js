// The browser's store. It has a record for each text, under the text's fingerprint.
/** @import { TextFile } from "./data.js" */
/** @import { Decision } from "./decisions.js" */
import { inText, readDecision } from "./corrections_file.js";
import { data } from "./data.js";
import { ofFirstVersion } from "./first_version.js";
import { fileAt } from "./text.js";

/**
 * @typedef {object} Stored
 * @property {number} round It rises when decisions are forgotten, so that other tabs forget them
 *   too. Otherwise a tab keeps what the store lacks, and puts it back.
 * @property {string | null} migrated The record of version 1 that has been taken in. That stays
 *   where it is, since the pages that wrote it still read it.
 * @property {[number, number, string, string | null, string, string[], string][]} decisions
 *
 * @typedef {{file: TextFile, decisions: Decision[], hasForgotten: boolean, isMigrated: boolean}} Change
 */

// Where a stored decision came from, unless it was a file. That depends on who asks, and when.
export const EARLIER_VISIT = "earlier work in this browser";
export const ANOTHER_TAB = "another tab";

/** @type {Map<string, number>} */
const copies = new Map();
const slots = data.files.map((file) => {
  // Two files of a page may have the same text.
  const copy = (copies.get(file.fingerprint) ?? 0) + 1;
  copies.set(file.fingerprint, copy);
  const name = `${file.fingerprint}${copy > 1 ? ` ${copy}` : ""}`;
  return {
    file,
    key: `guji-ner corrections 2 ${name}`,
    firstKey: `guji-ner corrections 1 ${name}`,
    content: /** @type {string | null} */ (null),
    migrated: /** @type {string | null} */ (null),
    round: 0,
  };
});

/**
 * The texts whose records have changed since they were last read or written.
 * @param {string} origin For the decisions that do not say where they came from.
 */
export function readChanges(origin) {
  /** @type {Change[]} */
  const changes = [];
  /** @type {string[]} */
  const unreadable = [];
  for (const slot of slots) {
    let content, first;
    try {
      [content, first] = [slot.key, slot.firstKey].map((key) => localStorage.getItem(key));
    } catch {
      return { changes, unreadable, works: false };
    }
    if (content === slot.content && (!first || first === slot.migrated)) continue;
    const { file } = slot;
    /** @type {Change} */
    const change = { file, decisions: [], hasForgotten: false, isMigrated: false };
    changes.push(change);
    try {
      slot.content = content;
      /** @type {Stored} */
      const stored = content ? JSON.parse(content) : { round: 0, migrated: null, decisions: [] };
      change.decisions = stored.decisions.flatMap(
        ([start, end, about, value, id, replaces, from]) =>
          readDecision({ start, end, about, value, id, replaces }, file, from || origin),
      );
      change.hasForgotten = stored.round > slot.round;
      slot.round = Math.max(slot.round, stored.round);
      slot.migrated = first;
      if (first && first !== stored.migrated) {
        const older = ofFirstVersion(
          JSON.parse(first),
          file,
          "an older page in this browser",
          true,
        );
        [change.decisions, change.isMigrated] = [[...change.decisions, ...older], true];
      }
    } catch {
      unreadable.push(file.name);
    }
  }
  return { changes, unreadable, works: true };
}

/**
 * Whether it could be done: storage may be turned off, or full.
 * @param {Decision[]} decisions
 * @param {Decision[]} forgotten
 */
export function store(decisions, forgotten) {
  const rows = new Map(slots.map(({ file }) => [file, /** @type {Stored["decisions"]} */ ([])]));
  for (const decision of decisions) {
    const file = fileAt(decision.start);
    const { start, end } = inText(decision, file);
    const { about, value, id, replaces, origin } = decision;
    const from = origin === EARLIER_VISIT || origin === ANOTHER_TAB ? "" : (origin ?? "");
    rows.get(file)?.push([start, end, about, value, id, replaces, from]);
  }
  const withLosses = new Set(forgotten.map(({ start }) => fileAt(start)));
  try {
    for (const slot of slots) {
      const own = rows.get(slot.file) ?? [];
      if (!own.length && !withLosses.has(slot.file)) continue;
      if (withLosses.has(slot.file)) slot.round++;
      const content = JSON.stringify({
        round: slot.round,
        migrated: slot.migrated,
        decisions: own,
      });
      if (content !== slot.content) localStorage.setItem(slot.key, content);
      slot.content = content;
    }
    return true;
  } catch {
    return false;
  }
}
