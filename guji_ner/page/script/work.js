// The decisions that were made or loaded in this browser. With those that came with the page, they
// are all that there are. Every tab and every page of the same text shares them through the store.
/** @import { Decision } from "./decisions.js" */
import { signature, standing } from "./decisions.js";
import { givenDecisions } from "./entities.js";
import { settled } from "./settling.js";
import { announce, refresh, state } from "./state.js";
import { ANOTHER_TAB, readChanges, store } from "./storage.js";
import { overlap } from "./stretches.js";

export const work = {
  /** @type {Decision[]} */
  decisions: [],
  isStored: true,
};

/**
 * Takes in what has been stored since this tab last looked.
 * @param {string} origin For the decisions that do not say where they came from.
 */
function takeFromStore(origin) {
  const { changes, unreadable, works } = readChanges(origin);
  work.isStored &&= works;
  let lacksSome = false;
  for (const { file, decisions, hasForgotten, isMigrated } of changes) {
    const stored = new Set(decisions.map(signature));
    const isUnstored = (/** @type {Decision} */ d) => overlap(d, file) && !stored.has(signature(d));
    const isForgotten = (/** @type {Decision} */ d) =>
      hasForgotten && work.isStored && isUnstored(d);
    work.decisions = standing([...work.decisions.filter((d) => !isForgotten(d)), ...decisions]);
    lacksSome ||= isMigrated || work.decisions.some(isUnstored);
  }
  return { hasChanged: changes.length > 0, lacksSome, unreadable };
}

function show() {
  state.outcome = settled(standing([...givenDecisions, ...work.decisions]));
  refresh();
  announce("decisions");
}

/** @param {string} origin @returns {string[]} The files whose stored work cannot be read. */
export function followStore(origin) {
  const { hasChanged, lacksSome, unreadable } = takeFromStore(origin);
  if (lacksSome) work.isStored = store(work.decisions, []);
  if (hasChanged) show();
  return unreadable;
}

/** @param {Decision[]} put @param {Decision[]} taken These are forgotten, and not withdrawn. */
export function amend(put, taken = []) {
  takeFromStore(ANOTHER_TAB); // a tab in the background may not have been told
  const gone = new Set(taken.map(signature));
  const left = gone.size ? work.decisions.filter((d) => !gone.has(signature(d))) : work.decisions;
  work.decisions = standing([...left, ...put]);
  work.isStored = store(work.decisions, taken);
  show();
}
