// What the page now shows. Views read `state`, and are told of each change by an event.
/** @import { Entity, Fact, Stretch } from "./data.js" */
/** @import { Run } from "./selection.js" */
import { data } from "./data.js";
import { given, givenDecisions, gold } from "./entities.js";
import { isMistake, paired } from "./pairs.js";
import { settled } from "./settling.js";
import { withEdges } from "./stretches.js";

/** @typedef {"decisions" | "entities" | "current" | "place" | "mode"} Change */

export const state = {
  /** What the decisions come to. It is replaced whole at each change. */
  outcome: settled(givenDecisions),
  filters: {
    threshold: 0,
    /** @type {Set<string>} */
    hiddenTypes: new Set(),
    showNotes: true,
    showPauses: true,
    onlyDifferences: false,
  },
  /** @type {Entity[]} All that there are, by position. */
  entities: [],
  /** @type {Entity[]} Those that pass the filters, in the order of reading. */
  shown: [],
  /** @type {Stretch | null} What the details are about: an entity, or any other text. */
  current: null,
  /** @type {Fact | undefined} Set if `current` is the words of a fact. */
  fact: undefined,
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

/** To be called when the decisions or the filters have changed. */
export function refresh() {
  const entities = data.comparison
    ? paired(gold, given.filter(isSureEnough))
    : state.outcome.entities;
  state.entities = entities;
  state.shown = entities.filter(isShown).sort((a, b) => a.rank - b.rank);
  announce("entities");
}

/** @param {Stretch | null} stretch @param {Run[]} selection @param {Fact} [fact] */
export function setCurrent(stretch, selection = [], fact = undefined) {
  state.fact = fact;
  state.current = stretch && { start: stretch.start, end: stretch.end };
  state.selection = selection;
  if (!selection.length) state.hit = state.current;
  announce("current");
}

export const currentEntity = () =>
  (state.current && withEdges(state.entities, state.current)) ?? undefined;
