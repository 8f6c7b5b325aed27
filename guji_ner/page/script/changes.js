// The new decisions that each thing a user does comes to. Nothing here changes the state.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Decision } from "./decisions.js" */
import {
  areRivals,
  callsForEntity,
  CHECKED,
  decide,
  ENTITY,
  heir,
  isRejection,
  restated,
  SEEN,
  setsKey,
  withdrawal,
} from "./decisions.js";
import { foundAt } from "./entities.js";
import { state } from "./state.js";
import {
  anyOverlaps,
  contains,
  overlap,
  overlapping,
  sameEdges,
  united,
  withEdges,
  without,
} from "./stretches.js";
import { byPassage } from "./text.js";
import { typeOf } from "./types.js";

// The id of one person says nothing of another, nor the coordinates of one place.
const OUTDATED_BY_IDENTITY = ["identity", "id", "latitude", "longitude"];

/** @param {Stretch} stretch */
const decisionsAt = (stretch) => state.outcome.decisionsAt(stretch);

/** The entity that a decision on a key holds for. @param {Decision} decision */
const holderOf = (decision) => heir(decision, overlapping(state.entities, decision));

/** The decisions on an entity's keys. @param {Entity} entity */
const keysOf = (entity) => decisionsAt(entity).filter((d) => setsKey(d) && holderOf(d) === entity);

/** Those that call for an entity with just these edges. @param {Stretch} stretch */
const callsFor = (stretch) =>
  decisionsAt(stretch).filter((each) => callsForEntity(each) && sameEdges(each, stretch));

/** Whom a person has named for an entity, or null for nobody. @param {Stretch} stretch */
export function decidedIdentity(stretch) {
  const entity = withEdges(state.entities, stretch);
  return entity && keysOf(entity).find(({ about }) => about === "identity")?.value;
}

/** @param {Stretch} stretch @param {string | null} label @param {Decision[]} alsoReplaced */
function onEntity(stretch, label, alsoReplaced = []) {
  const said = { start: stretch.start, end: stretch.end, value: label };
  const rivals = decisionsAt(stretch).filter((old) => old.about === ENTITY && areRivals(said, old));
  return decide(stretch, ENTITY, label, [...rivals, ...alsoReplaced]);
}

/** @param {Entity | undefined} entity @param {string | null} identity */
function outdatedBy(entity, identity) {
  const outdated = identity === entity?.keys.identity ? ["identity"] : OUTDATED_BY_IDENTITY;
  return entity ? keysOf(entity).filter(({ about }) => outdated.includes(about)) : [];
}

/** @param {Entity} entity @param {string | null} identity */
export function naming(entity, identity) {
  const named = decide(entity, "identity", identity, outdatedBy(entity, identity));
  return [decide(entity, SEEN, entity.label), named];
}

/** The entity that a new one confirms, retypes or redraws. @param {Stretch} s @param {string} label */
function ancestorOf(s, label) {
  const alike = overlapping(state.entities, s).filter((e) => e.label === label && heir(e, [s]));
  return withEdges(state.entities, s) ?? (alike.length === 1 ? alike[0] : undefined);
}

/**
 * An entity in place of whatever it overlaps. It keeps the person or date that its ancestor was given.
 * @param {Stretch} stretch
 * @param {string} label
 * @param {string | null} [identity] Left out, it says nothing of who this is.
 */
export function tagging(stretch, label, identity, ancestor = ancestorOf(stretch, label)) {
  const made = [onEntity(stretch, label, ancestor && callsFor(ancestor))];
  const outdated = identity === undefined ? [] : outdatedBy(ancestor, identity);
  if (identity !== undefined) made.push(decide(stretch, "identity", identity, outdated));

  const isAlike = ancestor && typeOf(ancestor.label).kind === typeOf(label).kind;
  const keys = [...decisionsAt(stretch).filter(setsKey), ...(ancestor ? keysOf(ancestor) : [])];
  for (const key of new Set(keys)) {
    if (outdated.includes(key)) continue;
    const holder = holderOf(key);
    const stays = holder === ancestor ? isAlike : holder && !overlap(holder, stretch);
    const edges = holder === ancestor ? stretch : (holder ?? key);
    if (!stays) made.push(withdrawal(key));
    else if (!sameEdges(key, edges)) made.push(restated(key, edges));
  }
  return made;
}

/**
 * @type {Map<string, {neighbour: Entity, decisions: Decision[]}[]>} By the edges of a moved entity,
 *   what had been decided of the neighbours that it covers. They return with it when it draws back.
 */
const swallowed = new Map();

/** @param {Entity} entity @param {Stretch} edges */
export function moving(entity, edges) {
  const made = tagging(edges, entity.label, undefined, entity);
  if (foundAt(entity).some((found) => sameEdges(found, entity))) made.push(onEntity(entity, null));

  const neighbours = overlapping(state.entities, edges).filter((other) => other !== entity);
  const covered = neighbours.map((neighbour) => {
    const stated = callsFor(neighbour).filter(({ about }) => about === ENTITY);
    return { neighbour, decisions: [...stated, ...keysOf(neighbour)] };
  });
  for (const each of swallowed.get(`${entity.start} ${entity.end}`) ?? []) {
    const others = overlapping(state.entities, each.neighbour).filter((other) => other !== entity);
    if (overlap(each.neighbour, edges)) covered.push(each);
    else if (!others.some(({ keys }) => keys.decided)) {
      made.push(...each.decisions.map((decision) => restated(decision)));
    }
  }
  swallowed.set(`${edges.start} ${edges.end}`, covered);
  return made;
}

/** No entity has these edges. If one had, those that it hid stay away too. @param {Stretch} s */
export function rejecting(s) {
  const entity = withEdges(state.entities, s);
  if (!entity) return [onEntity(s, null)];
  const made = [onEntity(entity, null, [...callsFor(entity), ...keysOf(entity)])];
  const rejections = decisionsAt(entity).filter(isRejection);
  for (const hidden of [...foundAt(entity), ...decisionsAt(entity).filter(callsForEntity)]) {
    if (![...made, ...rejections].some((each) => sameEdges(each, hidden))) {
      made.push(onEntity(hidden, null));
    }
  }
  return made;
}

/** What taking back the decisions on an entity, or on deleted text, withdraws. @param {Stretch} s */
export function revertible(s) {
  const entity = withEdges(state.entities, s);
  const rejections = decisionsAt(s).filter(isRejection);
  if (!entity) {
    const isDeleted = anyOverlaps(state.outcome.deleted, s) && !anyOverlaps(state.entities, s);
    return isDeleted && rejections.some((each) => contains(s, each)) ? rejections : [];
  }
  const own = [...callsFor(entity), ...keysOf(entity)];
  // One that was only let stand goes when its passage is unchecked.
  const isOnlyChecked = anyOverlaps(state.outcome.checked, s) && own.every((d) => d.about === SEEN);
  return own.length && !isOnlyChecked ? [...own, ...rejections] : [];
}

/** Back to what was found, which in a checked passage is let stand. @param {Stretch} stretch */
export function reverting(stretch) {
  const taken = revertible(stretch);
  const made = taken.map(withdrawal);
  for (const found of foundAt(stretch)) {
    const left = [...decisionsAt(found).filter((each) => !taken.includes(each)), ...made];
    const isFree = !left.some((each) => callsForEntity(each) && overlap(each, found));
    if (isFree && anyOverlaps(state.outcome.checked, found)) {
      made.push(decide(found, SEEN, found.label));
    }
  }
  return made;
}

/** @param {Stretch[]} stretches @param {Entity[]} entities All that are to stand in them. */
export function checking(stretches, entities) {
  const unchecked = united([...stretches, ...entities]).flatMap((stretch) =>
    without(stretch, state.outcome.checked),
  );
  return [
    ...unchecked.flatMap(byPassage).map((stretch) => decide(stretch, CHECKED, null)),
    ...entities.map((entity) => decide(entity, SEEN, entity.label)),
  ];
}

/** What was only let stand there is undecided again. @param {Stretch[]} stretches */
export function unchecking(stretches) {
  const holes = united(stretches);
  const checks = state.outcome.decisions.filter(({ about }) => about === CHECKED);
  // A check that reached into several passages has a part in each, and they are replaced together.
  const ids = new Set(checks.filter((check) => anyOverlaps(holes, check)).map(({ id }) => id));
  const made = checks
    .filter(({ id }) => ids.has(id))
    .flatMap((check) => [
      withdrawal(check),
      ...without(check, holes).map((s) => restated(check, s)),
    ]);
  const left = state.outcome.checked.flatMap((stretch) => without(stretch, holes));
  const seen = [...new Set(holes.flatMap(decisionsAt))].filter(
    (each) => each.about === SEEN && !anyOverlaps(left, each) && !decisionsAt(each).some(setsKey),
  );
  return [...made, ...seen.map(withdrawal)];
}

/**
 * One side of a conflict, said anew in place of both. Had the other only been withdrawn, two people
 * who chose differently would lose both sides when their files met.
 * @param {Decision} side
 */
export function preferring(side) {
  const involved = state.outcome.conflicts.filter((pair) => pair.includes(side)).flat();
  return [decide(side, side.about, side.value, involved)];
}
