// What the page now shows. Views read `state`, and are told of each change by an event.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Run } from "./selection.js" */
import { NO_CORRECTIONS } from "./corrections.js";
import { data } from "./data.js";
import { corrected, given, givenChecked, givenRejected, gold } from "./entities.js";
import { isMistake, paired } from "./pairs.js";
import { anyOverlaps, united, withEdges } from "./stretches.js";

/** @typedef {"corrections" | "entities" | "current"} Change */

export const state = {
  corrections: NO_CORRECTIONS,
  filters: {
    threshold: 0,
    /** @type {Set<string>} */
    hiddenTypes: new Set(),
    showNotes: true,
    onlyDifferences: false,
  },
  /** @type {Entity[]} All that there are, by position. */
  entities: [],
  /** @type {Entity[]} Those that pass the filters, in the order of reading. */
  shown: [],
  /** @type {Stretch[]} Where a person has deleted an entity, and there is now none. */
  deleted: [],
  /** @type {Stretch[]} */
  checked: [],
  /** @type {Stretch | null} What the details are about: an entity, or any other text. */
  current: null,
  /** @type {Run[]} All that is selected, if `current` came from a selection. */
  selection: [],
  /** @type {Stretch | null} Where the user was last taken. A selection leaves it as it is. */
  hit: null,
};

const events = new EventTarget();

/** @param {Change} change @param {() => void} listener */
export const on = (change, listener) => events.addEventListener(change, listener);

/** @param {Change} change */
export const announce = (change) => events.dispatchEvent(new Event(change));

/** At 0 all are, even if another tool gave scores below that. @param {Entity} entity */
export const isSureEnough = ({ score }) =>
  score === null || state.filters.threshold === 0 || score >= state.filters.threshold;

/** Whether it passes every filter but the legend's. @param {Entity} entity */
export function isCounted(entity) {
  const { showNotes, onlyDifferences } = state.filters;
  if (entity.inNote && !showNotes) return false;
  return isSureEnough(entity) && (!onlyDifferences || isMistake(entity));
}

/** @param {Entity} entity */
export function isShown(entity) {
  const { hiddenTypes } = state.filters;
  const answer = entity.pair?.predicted ?? entity;
  return isCounted(entity) && !(hiddenTypes.has(entity.label) && hiddenTypes.has(answer.label));
}

/** To be called when the corrections or the filters have changed. */
export function refresh() {
  const { corrections } = state;
  const entities = data.comparison
    ? paired(gold, given.filter(isSureEnough))
    : corrected(corrections);
  const rejected = [...givenRejected, ...corrections.rejected];
  state.entities = entities;
  state.shown = entities.filter(isShown).sort((a, b) => a.rank - b.rank);
  state.deleted = united(rejected.filter((stretch) => !anyOverlaps(entities, stretch)));
  state.checked = united([...givenChecked, ...corrections.checked]);
  announce("entities");
}

/** @param {Stretch | null} stretch @param {Run[]} selection */
export function setCurrent(stretch, selection = []) {
  state.current = stretch && { start: stretch.start, end: stretch.end };
  state.selection = selection;
  if (!selection.length) state.hit = state.current;
  announce("current");
}

export const currentEntity = () =>
  (state.current && withEdges(state.entities, state.current)) ?? undefined;
