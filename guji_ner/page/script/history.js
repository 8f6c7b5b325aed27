// Every change of the corrections goes through here, so that it can be undone.
/** @import { Stretch } from "./data.js" */
/** @import { Corrections } from "./corrections.js" */
import { control, onClick, say } from "./dom.js";
import { announce, refresh, setCurrent, state } from "./state.js";
import { goTo } from "./trail.js";

const MOST_STEPS = 500;

/**
 * @typedef {object} Step
 * @property {string} summary
 * @property {Corrections} before
 * @property {Corrections} after
 * @property {Stretch | null} placeBefore
 * @property {Stretch | null} placeAfter
 */

/** @type {Step[]} */
let done = [];
/** @type {Step[]} */
let undone = [];

/** @param {Corrections} corrections */
function adopt(corrections) {
  state.corrections = corrections;
  control("undo").disabled = !done.length;
  control("redo").disabled = !undone.length;
  refresh();
  announce("corrections");
}

/**
 * @param {string} summary What was done, for the user to read.
 * @param {Corrections} after
 * @param {Stretch | null} place What is current afterwards, if the change is at one place.
 */
export function commit(summary, after, place) {
  const placeBefore = place && state.current;
  done.push({ summary, before: state.corrections, after, placeBefore, placeAfter: place });
  [done, undone] = [done.slice(-MOST_STEPS), []];
  getSelection()?.removeAllRanges();
  say(`${summary}.`);
  adopt(after);
  if (place || state.selection.length) setCurrent(place);
}

export function undo() {
  const step = done.pop();
  if (!step) return say("There is nothing to undo.");
  undone.push(step);
  say(`Undone: ${step.summary}.`);
  adopt(step.before);
  if (step.placeBefore) goTo(step.placeBefore);
}

export function redo() {
  const step = undone.pop();
  if (!step) return say("There is nothing to redo.");
  done.push(step);
  say(`${step.summary}.`);
  adopt(step.after);
  if (step.placeAfter) goTo(step.placeAfter);
}

/** Takes these as they are, with nothing to undo. @param {Corrections} corrections */
export function beginWith(corrections) {
  [done, undone] = [[], []];
  adopt(corrections);
}

export function startHistory() {
  onClick("undo", undo);
  onClick("redo", redo);
}
