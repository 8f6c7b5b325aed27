// What the user has decided. Each function gives new corrections and changes none, so that undoing
// is going back to earlier ones.
/** @import { Stretch } from "./data.js" */
import {
  anyOverlaps,
  byEdges,
  edgesOf,
  sameEdges,
  united,
  withEdges,
  without,
} from "./stretches.js";

/**
 * @typedef {object} Decision An entity that the user added, changed or confirmed.
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string | null} [identity] Only if the user set it, or null if they cleared it.
 * @property {boolean} [byChecking] It was confirmed only by checking its passage.
 *
 * @typedef {object} Corrections Each list is in order.
 * @property {Decision[]} entities They displace whatever they overlap, and never overlap.
 * @property {Stretch[]} rejected No entity has just these edges.
 * @property {Stretch[]} checked These have no entities but those decided. They do not overlap.
 */

/** @type {Corrections} */
export const NO_CORRECTIONS = { entities: [], rejected: [], checked: [] };

/** @param {Corrections} corrections @param {Decision[]} decisions @returns {Corrections} */
export function withEntities({ entities, rejected, checked }, decisions) {
  const added = [...decisions].sort(byEdges);
  return {
    entities: [...entities.filter((old) => !anyOverlaps(added, old)), ...added].sort(byEdges),
    rejected: rejected.filter((stretch) => !withEdges(added, stretch)),
    checked,
  };
}

/** @param {Corrections} corrections @param {Stretch[]} stretches @returns {Corrections} */
export function withRejected({ entities, rejected, checked }, stretches) {
  const all = [...rejected, ...stretches.map(edgesOf)].sort(byEdges);
  return {
    entities: entities.filter((entity) => !withEdges(all, entity)),
    rejected: all.filter((stretch, index) => !index || !sameEdges(stretch, all[index - 1])),
    checked,
  };
}

/** @param {Corrections} corrections @param {Stretch[]} stretches @returns {Corrections} */
export function withChecked(corrections, stretches) {
  return { ...corrections, checked: united([...corrections.checked, ...stretches]) };
}

/** @param {Corrections} corrections @param {Stretch[]} stretches @returns {Corrections} */
export function withoutChecked({ entities, rejected, checked }, stretches) {
  const holes = united(stretches);
  const left = checked.flatMap((stretch) => without(stretch, holes));
  return {
    entities: entities.filter((entity) => !entity.byChecking || anyOverlaps(left, entity)),
    rejected,
    checked: left,
  };
}

/** @param {Corrections} corrections @param {Stretch} stretch @returns {Corrections} */
export function withoutDecisionsOn({ entities, rejected, checked }, stretch) {
  /** @param {Stretch} other */
  const isElsewhere = (other) => !anyOverlaps([stretch], other);
  return {
    entities: entities.filter(isElsewhere),
    rejected: rejected.filter(isElsewhere),
    checked,
  };
}

/**
 * Where the two disagree, the later wins.
 * @param {Corrections} earlier
 * @param {Corrections} later
 */
export function combined(earlier, later) {
  const decided = withEntities(withRejected(earlier, later.rejected), later.entities);
  return withChecked(decided, later.checked);
}

/** A rejection that an entity overlaps says nothing more. @param {Corrections} corrections */
export function deletions({ entities, rejected }) {
  return rejected.filter((stretch) => !anyOverlaps(entities, stretch));
}
