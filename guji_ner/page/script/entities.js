// The entities that came with the page, and what the user's corrections make of them.
/** @import { Entity, Keys, Row, Stretch } from "./data.js" */
/** @import { Corrections, Decision } from "./corrections.js" */
import { data } from "./data.js";
import { pieceAt, rankOf } from "./layout.js";
import { anyOverlaps, byEdges, united, withEdges } from "./stretches.js";
import { fileAt, nameOf } from "./text.js";

/**
 * @param {Stretch} stretch
 * @param {string} label
 * @param {number | null} score
 * @param {Keys} keys
 * @returns {Entity}
 */
function entity(stretch, label, score, keys) {
  const { start, end } = stretch;
  const name = nameOf(stretch);
  const [rank, inNote] = [rankOf(start), pieceAt(start).isNote];
  return { start, end, label, name, score, keys, rank, inNote, group: groupOf(label, name, keys) };
}

/** @param {string} label @param {string} name @param {Keys} keys */
function groupOf(label, name, { id, identity, scope, from, to }) {
  if (from || to) return `${label} ${name} from ${from} to ${to}`;
  if (id) return `${label} id ${id}`;
  return scope ? `${label} ${identity} in ${scope}` : `${label} ${identity ?? name}`;
}

/** @param {Row} row */
const fromRow = ([start, end, label, score, keys]) =>
  entity({ start, end }, label, score, data.keys[keys]);

export const given = data.entities.map(fromRow);
export const gold = data.gold.map(fromRow);

/** What a person had said of the text before the page was made. */
export const givenRejected = data.rejected.map(([start, end]) => ({ start, end }));
export const givenChecked = united(data.checked.map(([start, end]) => ({ start, end })));

/** @type {Map<string, Entity[]> | undefined} */
let bearers;

/**
 * The keys that join a mention to the other mentions of this person in its file.
 * @param {string} identity
 * @param {number} position
 * @returns {Keys}
 */
function personKeys(identity, position) {
  if (!bearers) {
    bearers = new Map();
    for (const each of given) {
      if (!each.keys.identity) continue;
      if (!bearers.has(each.keys.identity)) bearers.set(each.keys.identity, []);
      bearers.get(each.keys.identity)?.push(each);
    }
  }
  const all = bearers.get(identity) ?? [];
  const file = fileAt(position);
  const here = all.filter(({ start }) => file.start <= start && start < file.end);
  const nearest = here.findLast(({ start }) => start <= position) ?? here[0];
  const bearer = nearest ?? all.find(({ keys }) => !keys.scope);
  return { identity, id: bearer?.keys.id, scope: bearer?.keys.scope };
}

/** @type {WeakMap<Decision, Entity>} */
const decidedEntities = new WeakMap();

/** What was resolved holds only while edges, type and person stay. @param {Decision} decision */
function fromDecision(decision) {
  const known = decidedEntities.get(decision);
  if (known) return known;
  const before = withEdges(given, decision);
  const { identity, label } = decision;
  const isSamePerson = identity === undefined || identity === before?.keys.identity;
  const { ref, chapter, heading } = before?.keys ?? {};
  const person = identity ? personKeys(identity, decision.start) : {};
  const keys =
    before?.label === label && isSamePerson ? before.keys : { ref, chapter, heading, ...person };
  const made = entity(decision, label, null, { ...keys, decided: true });
  decidedEntities.set(decision, made);
  return made;
}

/** In the order of their positions. @param {Corrections} corrections */
export function corrected({ entities, rejected, checked }) {
  const standing = given.filter(
    (each) =>
      !anyOverlaps(entities, each) && !anyOverlaps(checked, each) && !withEdges(rejected, each),
  );
  return [...standing, ...entities.map(fromDecision)].sort(byEdges);
}
