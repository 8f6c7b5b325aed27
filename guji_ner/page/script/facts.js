// The facts of people's lives, under the decisions on them, as in documents/fact_decisions.py.
/** @import { Fact, Stretch } from "./data.js" */
/** @import { Decision } from "./decisions.js" */
import { data } from "./data.js";
import { decide, withdrawal } from "./decisions.js";
import { personKeys } from "./entities.js";
import {
  aboutFact,
  areRivalsOnFact,
  AS_SEEN,
  isOnFact,
  kindAndKey,
  readSeen,
  rejectsFact,
  VALUE,
} from "./fact_decisions.js";
import { state } from "./state.js";
import { byEdges, overlap, overlapsAmong } from "./stretches.js";

/** @type {Fact[]} */
const given = data.facts.map(([start, end, person, kind, value, keys]) => {
  return { ...keys, start, end, person, kind, value: String(value) };
});
const givenAt = overlapsAmong(given);

/** @param {Stretch & {kind: string}} fact */
export const decisionsOn = (fact) =>
  state.outcome.decisionsAt(fact).filter((d) => isOnFact(d) && kindAndKey(d).kind === fact.kind);

/**
 * One that is rejected stays, marked as such, so that it can be restored.
 * @param {Fact | undefined} found
 * @param {Decision[]} decisions
 * @returns {Fact[]}
 */
function changed(found, decisions) {
  const said = Object.fromEntries(decisions.map((d) => [kindAndKey(d).key, d.value ?? undefined]));
  const before = found ?? readSeen(said[AS_SEEN] ?? null);
  if (!before) return [];
  const { start, end } = found ?? decisions[0];
  const [{ kind }, isRejected] = [kindAndKey(decisions[0]), decisions.some(rejectsFact)];
  const fact = /** @type {Fact} */ ({ ...before, ...said, start, end, kind, isRejected });
  [fact.value, fact.decided] = [String(fact.value ?? before.value), true];
  if (fact.person !== found?.person) fact.scope = personKeys(fact.person, start).scope;
  if (fact.relation !== before.relation) fact.term = undefined;
  if (fact.from !== before.from || fact.to !== before.to) {
    fact.when = [...new Set([fact.from, fact.to])].filter(Boolean).join(" to ");
    fact.not_before = fact.not_after = fact.precision = undefined;
  }
  return [fact];
}

/** @type {{outcome: unknown, facts: Fact[]}} */
let latest = { outcome: null, facts: [] };

/** In the order of their positions. */
export function allFacts() {
  if (latest.outcome === state.outcome) return latest.facts;
  const onFacts = state.outcome.inForce.filter(isOnFact);
  const inForce = new Set(onFacts);
  const [replaced, done] = [new Set(), new Set()];
  const decided = onFacts.flatMap((decision) => {
    const { kind } = kindAndKey(decision);
    const alike = givenAt(decision).filter((fact) => fact.kind === kind);
    const together = decisionsOn({ ...decision, kind }).filter((each) => inForce.has(each));
    const isNew = !together.some((each) => done.has(each));
    for (const each of together) done.add(each);
    for (const each of alike) replaced.add(each);
    const [nearest] = alike.sort((a, b) => overlap(b, decision) - overlap(a, decision));
    return isNew ? changed(nearest, together) : [];
  });
  const facts = [...given.filter((fact) => !replaced.has(fact)), ...decided].sort(byEdges);
  latest = { outcome: state.outcome, facts };
  return facts;
}

/**
 * The decisions that give a fact these values. A null as its `VALUE` rejects it.
 * @param {Fact} fact
 * @param {Record<string, string | null>} values
 */
export function changingFact(fact, values) {
  const { person, value, relation } = fact;
  const seen = { person, value: fact.kind === "age" ? Number(value) : value, relation };
  return Object.entries({ ...values, [AS_SEEN]: JSON.stringify(seen) }).map(([key, value]) => {
    const said = { about: aboutFact(fact.kind, key), value };
    const rivals = decisionsOn(fact).filter((old) => areRivalsOnFact(said, old));
    return decide(fact, said.about, value, rivals);
  });
}

/** Back to what the rules found. @param {Fact} fact */
export function restoringFact(fact) {
  // A page that was made after the rejection lacks the fact, and knows it only as it was seen.
  const isOnlySeen = fact.isRejected && !givenAt(fact).some(({ kind }) => kind === fact.kind);
  const taken = decisionsOn(fact).filter((each) => !isOnlySeen || kindAndKey(each).key === VALUE);
  return taken.map(withdrawal);
}

/** Such as "831", "0831-09-06" or "about 1573 to 1577". Empty if it is undated. @param {Fact} fact */
export function dateOf({ when = "", precision }) {
  const dated = when.replace(/(^| )(-?\d+)(?= |$)/g, (_, space, year) => space + yearName(year));
  return dated && precision === "about" ? `about ${dated}` : dated;
}

/** Between which years an undated fact lies, as far as that is known. @param {Fact} fact */
export function boundsOf({ not_before, not_after }) {
  const [first, last] = [not_before, not_after].map((day) => day && yearName(day));
  if (first && last)
    return first === last ? `undated, in ${first}` : `undated, ${first} to ${last}`;
  return first ? `undated, ${first} or later` : last ? `undated, ${last} or earlier` : "undated";
}

/** Year 0 is 1 BC. @param {string} iso */
function yearName(iso) {
  const year = parseInt(iso, 10);
  return year > 0 ? String(year) : `${1 - year} BC`;
}
