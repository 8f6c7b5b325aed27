// What a decision is, and how those of several files or people go together. These are the rules of
// documents/decisions.py, which explains them. tests/corrections/cases.json tests both.
/** @import { Stretch } from "./data.js" */
import { areRivalsOnFact, AS_SEEN, isOnFact, kindAndKey } from "./fact_decisions.js";
import { byEdges, overlap, overlapsAmong, sameEdges } from "./stretches.js";
import { fileAt } from "./text.js";

/**
 * @typedef {object} Decision One small statement. It is never changed, only replaced by another.
 * @property {number} start
 * @property {number} end
 * @property {string} about
 * @property {string | null} value
 * @property {string} id
 * @property {string[]} replaces The ids of those that it replaces, and of all that they replaced.
 * @property {string} [origin] Where it came from, for the user, unless it was made in this tab.
 *
 * @typedef {[Decision, Decision]} Conflict
 * @typedef {Stretch & {label: string}} Typed
 */

export const ENTITY = "entity";
export const SEEN = "seen";
export const CHECKED = "checked";
export const WITHDRAWN = "withdrawn";
export const SETTABLE_KEYS = ["identity", "id", "from", "to", "latitude", "longitude"];

/** @param {Decision} decision */
export const setsKey = ({ about }) => SETTABLE_KEYS.includes(about);

/** Whether it says that there is an entity with its edges. @param {Decision} decision */
export const callsForEntity = ({ about, value }) => about === SEEN || (about === ENTITY && !!value);

/** @param {Decision} decision */
export const isRejection = ({ about, value }) => about === ENTITY && !value;

/** The same for all copies of one decision. @param {Decision} decision */
export const signature = ({ start, end, id }) => `${start} ${end} ${id}`;

/** @param {string} about @param {string | null} value */
const content = (about, value) => `:${about}:${value ?? ""}`;

function randomMaker() {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (n) => n.toString(36)).join("");
}

/**
 * A new decision.
 * @param {Stretch} stretch
 * @param {string} about
 * @param {string | null} value
 * @param {Decision[]} replaced
 * @returns {Decision}
 */
export function decide({ start, end }, about, value, replaced = [], maker = randomMaker()) {
  const replaces = [...new Set(replaced.flatMap((old) => [old.id, ...old.replaces]))].sort();
  return { start, end, about, value, id: maker + content(about, value), replaces };
}

/** @param {Decision} decision */
export const withdrawal = (decision) => decide(decision, WITHDRAWN, null, [decision]);

/** It says the same anew, perhaps of other edges. @param {Decision} old @param {Stretch} edges */
export const restated = (old, edges = old) => decide(edges, old.about, old.value, [old]);

/** One whose value was edited after it got its id replaces the old. @param {Decision} decision */
export function asItNowReads(decision) {
  const { about, value, id } = decision;
  if (id.endsWith(content(about, value))) return decision;
  const replaced = [...new Set([id, ...decision.replaces])].sort().join(" ");
  return decide(decision, about, value, [decision], `${id.split(/[:+]/)[0]}+${checksum(replaced)}`);
}

/** The first three bytes of its CRC-32, as in documents/keys.py. @param {string} text */
function checksum(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text.replace(/\.0$/, ""))) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return (~sum >>> 8).toString(16).padStart(6, "0");
}

/** Those that none replaces, each once and in the given order. @param {Decision[]} decisions */
export function standing(decisions) {
  // An id is one decision's only within its text.
  const inText = (/** @type {Decision} */ { start }, /** @type {string} */ id) =>
    `${fileAt(start).start} ${id}`;
  const replaced = new Set(
    decisions.flatMap((each) => each.replaces.map((id) => inText(each, id))),
  );
  const met = new Set();
  return decisions.filter((each) => {
    const before = met.size;
    return met.add(signature(each)).size > before && !replaced.has(inText(each, each.id));
  });
}

/**
 * Whether two overlapping decisions on entities answer the same question.
 * @param {Stretch & {value: string | null}} a
 * @param {Stretch & {value: string | null}} b
 */
export const areRivals = (a, b) => sameEdges(a, b) || Boolean(a.value && b.value);

/** Those about entities, and those `SEEN` that none of them outranks. @param {Decision[]} all */
function onEntities(all) {
  const stated = all.filter(({ about }) => about === ENTITY);
  const statedAt = overlapsAmong(stated);
  const seen = all.filter(
    (each) => each.about === SEEN && !statedAt(each).some((other) => areRivals(each, other)),
  );
  return { stated, statedAt, seen };
}

/** The edges and types that standing decisions call for, in order. @param {Decision[]} all */
export function decidedEntities(all) {
  const { stated, seen } = onEntities(all);
  /** @type {Typed[]} */
  const entities = [];
  for (const { start, end, value } of [...stated, ...seen].sort(byEdges)) {
    const last = entities.at(-1);
    const isRepeated = last?.start === start && last.end === end && last.label === value;
    if (value && !isRepeated) entities.push({ start, end, label: value });
  }
  return entities;
}

/**
 * The entity that what was said of a stretch now holds for, if its edges have been moved.
 * @template {Stretch} Item
 * @param {Stretch} stretch
 * @param {Item[]} entities Any that may overlap it.
 */
export function heir(stretch, entities) {
  const holdingHalf = entities.filter(
    (e) => 2 * overlap(e, stretch) >= stretch.end - stretch.start,
  );
  return holdingHalf.length === 1 ? holdingHalf[0] : undefined;
}

/** The pairs of standing decisions that cannot both hold. @param {Decision[]} all */
export function conflicts(all) {
  const onFacts = all.filter((each) => isOnFact(each) && kindAndKey(each).key !== AS_SEEN);
  const ofFacts = [...overlappingPairs(onFacts)].filter(
    ([a, b]) => areRivalsOnFact(a, b) && (a.about !== b.about || a.value !== b.value),
  );
  return [...conflictsOnSpans(all), ...ofFacts];
}

/** @param {Decision[]} all */
function conflictsOnSpans(all) {
  const { stated, statedAt, seen } = onEntities(all);
  const found = [...overlappingPairs(stated), ...overlappingPairs(seen)].filter(
    ([a, b]) => areRivals(a, b) && (!sameEdges(a, b) || a.value !== b.value),
  );
  const keys = all.filter(setsKey);
  // Which entity a key is for is known only once the entities are.
  if (found.length || !keys.length) return found;

  const entitiesAt = overlapsAmong(decidedEntities(all));
  /** @type {Map<Typed, Decision[]>} */
  const said = new Map();
  for (const decision of keys) {
    const entity = heir(decision, entitiesAt(decision));
    const earlier = (entity && said.get(entity)) ?? [];
    const others = entity
      ? earlier.filter(({ about, value }) => about === decision.about && value !== decision.value)
      : statedAt(decision).filter(() => decision.value); // its entity was deleted or split
    for (const other of others) found.push([other, decision]);
    if (entity) said.set(entity, [...earlier, decision]);
  }
  return found;
}

/** @param {Decision[]} decisions @returns {Generator<Conflict>} */
function* overlappingPairs(decisions) {
  const inOrder = [...decisions].sort(byEdges);
  for (const [number, first] of inOrder.entries()) {
    for (let next = number + 1; inOrder[next]?.start < first.end; next++) {
      yield [first, inOrder[next]];
    }
  }
}
