// Every change of the decisions goes through here, so that it can be undone.
/** @import { Stretch } from "./data.js" */
/** @import { Decision } from "./decisions.js" */
import { restated, signature, withdrawal, WITHDRAWN } from "./decisions.js";
import { control, onClick, say } from "./dom.js";
import { setCurrent, state } from "./state.js";
import { goTo } from "./trail.js";
import { amend, work } from "./work.js";

const MOST_STEPS = 500;

/**
 * @typedef {object} Step
 * @property {string} summary
 * @property {Decision[]} added
 * @property {Decision[]} removed
 * @property {(taken: Decision[], put: Decision[]) => void} exchange How it is undone and redone.
 * @property {Stretch | null} placeBefore
 * @property {Stretch | null} placeAfter
 */

/** @type {Step[]} */
let done = [];
/** @type {Step[]} */
let undone = [];
/** @type {Map<string, Decision>} For a decision that undoing brought back, the one that says it. */
const successors = new Map();

/** @param {Decision} decision */
function latest(decision) {
  for (let next; (next = successors.get(signature(decision)));) decision = next;
  return decision;
}

/**
 * A decision may already be in a saved file, which would bring it back if it were only dropped. So
 * it is withdrawn, and what it replaced is said anew.
 * @param {Decision[]} taken
 * @param {Decision[]} put
 */
function byReplacing(taken, put) {
  const saySomething = (/** @type {Decision[]} */ all) => all.filter((d) => d.about !== WITHDRAWN);
  const withdrawals = saySomething(taken).map(latest).map(withdrawal);
  const again = saySomething(put).map((decision) => {
    const old = latest(decision);
    const anew = { ...restated(old), origin: old.origin };
    successors.set(signature(old), anew);
    return anew;
  });
  amend([...withdrawals, ...again]);
}

/**
 * Loading and discarding decide nothing. To withdraw a colleague's decisions because their file was
 * taken out again would cancel them wherever the two files are later merged.
 * @param {Decision[]} taken
 * @param {Decision[]} put
 */
const byForgetting = (taken, put) => amend(put.map(latest), taken.map(latest));

/** @param {Decision[]} all @param {Decision[]} others */
function difference(all, others) {
  const known = new Set(others.map(signature));
  return all.filter((decision) => !known.has(signature(decision)));
}

/** @param {Step} step */
function record(step) {
  [done, undone] = [[...done, step].slice(-MOST_STEPS), []];
  showSteps(`${step.summary}.`);
}

/** @param {string} message */
function showSteps(message) {
  control("undo").disabled = !done.length;
  control("redo").disabled = !undone.length;
  say(message);
}

/**
 * @param {string} summary What was done, for the user to read.
 * @param {Decision[]} added
 * @param {Stretch | null} place What is current afterwards, if the change is at one place.
 */
export function commit(summary, added, place) {
  const [before, placeBefore] = [state.outcome.decisions, place && state.current];
  getSelection()?.removeAllRanges();
  amend(added);
  const replaced = new Set(added.flatMap(({ replaces }) => replaces));
  const removed = difference(
    before.filter(({ id }) => replaced.has(id)),
    state.outcome.decisions,
  );
  record({ summary, added, removed, exchange: byReplacing, placeBefore, placeAfter: place });
  if (place || state.selection.length) setCurrent(place);
}

/**
 * Changes which decisions this browser keeps, without deciding anything.
 * @param {string} summary
 * @param {Decision[]} put
 * @param {Decision[]} taken
 */
export function transfer(summary, put, taken = []) {
  const before = work.decisions;
  amend(put, taken);
  const [added, removed] = [difference(work.decisions, before), difference(before, work.decisions)];
  record({ summary, added, removed, exchange: byForgetting, placeBefore: null, placeAfter: null });
}

export function undo() {
  const step = done.pop();
  if (!step) return say("There is nothing to undo.");
  undone.push(step);
  step.exchange(step.added, step.removed);
  showSteps(`Undone: ${step.summary}.`);
  if (step.placeBefore) goTo(step.placeBefore);
}

export function redo() {
  const step = undone.pop();
  if (!step) return say("There is nothing to redo.");
  done.push(step);
  step.exchange(step.removed, step.added);
  showSteps(`${step.summary}.`);
  if (step.placeAfter) goTo(step.placeAfter);
}

export function startHistory() {
  onClick("undo", undo);
  onClick("redo", redo);
  showSteps("");
}
