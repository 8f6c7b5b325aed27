// What a person decides about a fact. documents/fact_decisions.py explains these rules.
/** @import { Decision } from "./decisions.js" */
import { data } from "./data.js";

export const VALUE = "value";
export const AS_SEEN = "seen";

/** @param {string} kind @param {string} key */
export const aboutFact = (kind, key) => (key === VALUE ? `fact ${kind}` : `fact ${kind} ${key}`);

/** @param {{about: string}} decision */
export const isOnFact = ({ about }) => about.startsWith("fact ");

/** @param {{about: string}} decision */
export function kindAndKey({ about }) {
  const [, kind, key = VALUE] = about.split(" ");
  return { kind, key };
}

/** @param {Pick<Decision, "about" | "value">} decision */
export const rejectsFact = (decision) => !decision.value && kindAndKey(decision).key === VALUE;

/**
 * For two on facts that overlap. A fact that is rejected takes its changes with it.
 * @param {Pick<Decision, "about" | "value">} a
 * @param {Pick<Decision, "about" | "value">} b
 */
export const areRivalsOnFact = (a, b) =>
  kindAndKey(a).kind === kindAndKey(b).kind &&
  (a.about === b.about || rejectsFact(a) || rejectsFact(b));

/** Whether it says something that a fact can have. @param {string} about @param {string?} value */
export function isStatementOnFact(about, value) {
  const { kind, key } = kindAndKey({ about });
  const { kinds, keys, relations } = data.vocabulary;
  const isKnown = kinds.includes(kind) && [VALUE, AS_SEEN, ...keys].includes(key);
  if (!isKnown || about !== aboutFact(kind, key)) return false;
  if (key === AS_SEEN) return readSeen(value) !== undefined;
  if (key === "person") return Boolean(value);
  if (key === "relation") return relations.includes(value ?? "");
  return !(kind === "age" && key === VALUE && value && !/^\d+$/.test(value));
}

/** @param {string?} value @returns {Record<string, string> | undefined} */
export function readSeen(value) {
  try {
    const fact = JSON.parse(value ?? "");
    return typeof fact.person === "string" && /string|number/.test(typeof fact.value)
      ? fact
      : undefined;
  } catch {
    return undefined;
  }
}
