// From what was found and what was decided to what the page shows, as in documents/settling.py.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Conflict, Decision, Typed } from "./decisions.js" */
import {
  CHECKED,
  conflicts,
  decidedEntities,
  heir,
  isRejection,
  setsKey,
  WITHDRAWN,
} from "./decisions.js";
import { decidedEntity, givenDecisions, overruled, undecided } from "./entities.js";
import {
  anyOverlaps,
  byEdges,
  overlapping,
  overlapsAmong,
  united,
  withEdges,
} from "./stretches.js";

/**
 * @typedef {object} Outcome
 * @property {Decision[]} decisions All that stand, with both sides of any conflict.
 * @property {Decision[]} inForce The same without the sides that are not shown.
 * @property {(stretch: Stretch) => Decision[]} decisionsAt But for checks and withdrawals.
 * @property {Conflict[]} conflicts The side that is shown meanwhile comes first.
 * @property {Entity[]} entities By position.
 * @property {Stretch[]} deleted Where a person has deleted an entity, and there is now none.
 * @property {Stretch[]} checked
 *
 * @typedef {Record<string, string | null>} DecidedKeys Null is for one that a person has cleared.
 */

/**
 * Until the user settles a conflict, the side that was here first is shown.
 * @param {Decision[]} decisions In the order in which they came.
 */
function withoutLaterSides(decisions) {
  /** @type {Conflict[]} */
  let first = [];
  for (let found = conflicts(decisions); found.length; found = conflicts(decisions)) {
    const arrivals = new Map(decisions.map((decision, number) => [decision, number]));
    for (const pair of found)
      pair.sort((a, b) => Number(arrivals.get(a)) - Number(arrivals.get(b)));
    const later = new Set(found.map((pair) => pair[1]));
    decisions = decisions.filter((decision) => !later.has(decision));
    if (!first.length) first = found.sort((a, b) => byEdges(a[0], b[0]));
  }
  return { inForce: decisions, conflicts: first };
}

/** Each entity that decisions call for, with the keys that they give it. @param {Decision[]} all */
function withKeys(all) {
  const entities = decidedEntities(all);
  /** @type {Map<Typed, DecidedKeys>} */
  const keys = new Map();
  for (const decision of all.filter(setsKey)) {
    const entity = heir(decision, overlapping(entities, decision));
    if (entity) keys.set(entity, { ...keys.get(entity), [decision.about]: decision.value });
  }
  return { entities, keys };
}

const atFirst = withKeys(givenDecisions);

/** @param {Decision[]} decisions Standing ones. @returns {Outcome} */
export function settled(decisions) {
  const { inForce, conflicts } = withoutLaterSides(decisions);
  const { entities: decided, keys } = withKeys(inForce);
  const rejected = inForce.filter(isRejection).sort(byEdges);
  const checked = united(inForce.filter(({ about }) => about === CHECKED));

  /** Checking does not outrank the edition's markup, which has no score. @param {Entity} found */
  const isLeft = (found) =>
    !anyOverlaps(decided, found) &&
    !withEdges(rejected, found) &&
    (found.score === null || !anyOverlaps(checked, found));
  const left = decisions.length ? undecided.filter(isLeft) : undecided;
  /** @type {Entity[]} */
  const returned = [];
  for (const found of overruled.filter(isLeft)) {
    if (!anyOverlaps(left, found) && !anyOverlaps(returned, found)) returned.push(found);
  }
  const made = decided.map((entity) => {
    const earlier = withEdges(atFirst.entities, entity);
    return decidedEntity(
      entity,
      keys.get(entity) ?? {},
      (earlier && atFirst.keys.get(earlier)) ?? {},
    );
  });

  const entities = [...left, ...returned, ...made].sort(byEdges);
  return {
    decisions,
    inForce,
    decisionsAt: overlapsAmong(
      decisions.filter((d) => d.about !== CHECKED && d.about !== WITHDRAWN),
    ),
    conflicts,
    entities,
    deleted: united(rejected.filter((stretch) => !anyOverlaps(entities, stretch))),
    checked,
  };
}
