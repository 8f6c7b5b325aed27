// The entities and decisions that came with the page, and the entities that decisions call for.
/** @import { Entity, Keys, Row, Stretch } from "./data.js" */
/** @import { Decision, Typed } from "./decisions.js" */
/** @import { DecidedKeys } from "./settling.js" */
import { data } from "./data.js";
import { heir } from "./decisions.js";
import { pieceAt, rankOf } from "./layout.js";
import { overlapping, overlapsAmong, withEdges } from "./stretches.js";
import { fileAt, nameOf } from "./text.js";
import { typeOf } from "./types.js";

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

export const undecided = given.filter(({ keys }) => !keys.decided);
/** What was found, and hidden by a decision before the page was made. These may overlap. */
export const overruled = data.overruled.map(fromRow);
const overruledAt = overlapsAmong(overruled);

/** What a model or the edition marked here, whatever was decided. @param {Stretch} stretch */
export const foundAt = (stretch) => [...overlapping(undecided, stretch), ...overruledAt(stretch)];

/** @type {Decision[]} */
export const givenDecisions = data.decisions.map(([start, end, about, value, id, replaces]) => {
  return { start, end, about, value, id, replaces, origin: "the file of this page" };
});

/** @type {Map<string, Entity[]> | undefined} */
let bearers;

/**
 * The keys that join a mention to the other mentions of this person in its file.
 * @param {string} identity
 * @param {number} position
 * @returns {Keys}
 */
export function personKeys(identity, position) {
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

/** @type {Map<string, Entity>} */
const made = new Map();

/**
 * @param {Typed} typed
 * @param {DecidedKeys} decided
 * @param {DecidedKeys} atFirst Those that these edges had when the page was made.
 */
export function decidedEntity(typed, decided, atFirst) {
  const key = `${typed.start} ${typed.end} ${typed.label} ${JSON.stringify(decided)}`;
  let known = made.get(key);
  if (!known) {
    known = entity(typed, typed.label, null, { ...keysOf(typed, decided, atFirst), decided: true });
    made.set(key, known);
  }
  return known;
}

/**
 * What was resolved holds only while the edges, the type and what a person gave stay the same.
 * @param {Typed} typed
 * @param {DecidedKeys} decided
 * @param {DecidedKeys} atFirst
 * @returns {Keys}
 */
function keysOf(typed, decided, atFirst) {
  const before = withEdges(given, typed);
  /** @type {Record<string, unknown>} */
  const shown = before?.keys ?? {};
  const isUnchanged = Object.keys({ ...atFirst, ...decided }).every(
    (key) => decided[key] === atFirst[key] || decided[key] === (shown[key] ?? null),
  );
  if (before?.label === typed.label && isUnchanged) return before.keys;

  const { ref, chapter, heading } = before?.keys ?? {};
  // A name of the edition's own keeps the edition's id when its edges are moved.
  const { kind } = typeOf(typed.label);
  const marked = foundAt(typed).filter(
    (found) => typeOf(found.label).kind === kind && found.score === null && heir(found, [typed]),
  );
  const { identity, id } = marked.length === 1 ? marked[0].keys : {};
  const person = decided.identity ? personKeys(decided.identity, typed.start) : {};
  const own = Object.entries(decided).map(([key, value]) => [key, value ?? undefined]);
  const who = "identity" in decided ? person : id ? { identity, id } : {};
  return { ref, chapter, heading, ...who, ...Object.fromEntries(own) };
}
