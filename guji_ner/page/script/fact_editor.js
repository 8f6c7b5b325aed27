// The dialog in which a fact is changed, rejected or restored.
/** @import { Fact } from "./data.js" */
import { data } from "./data.js";
import { byId, control, dialog, onClick } from "./dom.js";
import { VALUE } from "./fact_decisions.js";
import { changingFact, decisionsOn, restoringFact } from "./facts.js";
import { setCorrecting } from "./frame.js";
import { commit } from "./history.js";
import { inContext } from "./index_panel.js";
import { citation } from "./places.js";
import { state } from "./state.js";

const OF_A_POST = ["office", "honour"];
/** @type {Record<string, string[] | null>} Each key that has a field, and its kinds. Null is all. */
const FIELDS = {
  [VALUE]: null,
  person: null,
  relation: ["kin"],
  verb: OF_A_POST,
  place: OF_A_POST,
  manner: OF_A_POST,
  from: [...OF_A_POST, "born", "died", "buried", "degree", "title"],
  to: [...OF_A_POST, "born", "died", "buried", "degree", "title"],
};

/** @type {Fact & Record<string, any>} */
let fact;

/** @param {string} key */
const field = (key) => control(`fact-${key}`);

/** @param {Fact} chosen */
export function editFact(chosen) {
  fact = chosen;
  setCorrecting(true);
  for (const [key, kinds] of Object.entries(FIELDS)) {
    field(key).value = fact[key] ?? "";
    const label = /** @type {HTMLElement} */ (field(key).parentElement);
    label.hidden = kinds !== null && !kinds.includes(fact.kind);
  }
  byId("fact-title").textContent =
    `${fact.person}: ${fact.kind}${fact.isRejected ? ", rejected" : ""}`;
  byId("fact-words").replaceChildren(inContext(fact));
  byId("fact-citation").textContent = citation(fact);
  byId("fact-problem").textContent = "";
  byId("fact-reject").hidden = Boolean(fact.isRejected);
  byId("fact-restore").hidden = !decisionsOn(fact).length;
  dialog("fact").showModal();
}

/** As ISO 8601, or undefined if there is no such year or day. @param {string} typed */
function isoDate(typed) {
  const [, sign, year, month, day] = /^(-?)(\d{1,4})(?:-(\d\d?)-(\d\d?))?$/.exec(typed) ?? [];
  if (!year) return undefined;
  if (!month) return sign + year.padStart(4, "0");
  const date = new Date(0);
  date.setUTCFullYear(Number(sign + year), Number(month) - 1, Number(day));
  const exists = date.getUTCMonth() === Number(month) - 1;
  const parts = [year.padStart(4, "0"), month.padStart(2, "0"), day.padStart(2, "0")];
  return exists ? sign + parts.join("-") : undefined;
}

/** Those that differ from the fact's. Throws an error that is worded for the user. */
function typedValues() {
  /** @type {Record<string, string | null>} */
  const values = {};
  for (const key of Object.keys(FIELDS)) {
    const typed = field(key).value.trim();
    // A list has no choice for a value that another tool wrote, which is then no change.
    const isUnlisted = key === "relation" && !typed;
    if (typed !== (fact[key] ?? "") && !isUnlisted) values[key] = typed || null;
  }
  if (values[VALUE] === null || values.person === null) {
    throw new Error("A fact needs a value and someone whose it is. To remove it, press Reject.");
  }
  if (fact.kind === "age" && values[VALUE]) {
    values[VALUE] = values[VALUE].normalize("NFKC"); // an input method may give wide digits
    if (!/^\d+$/.test(values[VALUE])) throw new Error("An age is a number, such as 53.");
  }
  if (!("from" in values || "to" in values)) return values;

  const [from, to] = ["from", "to"].map((key) => {
    const typed = field(key).value.normalize("NFKC").trim();
    const iso = typed ? isoDate(typed) : null;
    if (iso === undefined) throw new Error(`${typed} is no year or day. Write 831 or 0831-09-06.`);
    return iso;
  });
  if (from && to && isBefore(to, from)) throw new Error(`${to} is before ${from}.`);
  return { ...values, from: from ?? to, to: to ?? from };
}

/** @param {string} a @param {string} b */
function isBefore(a, b) {
  const years = parseInt(a, 10) - parseInt(b, 10);
  return years < 0 || (!years && a.length === b.length && a < b);
}

/** @param {string} summary @param {import("./decisions.js").Decision[]} decisions */
function finish(summary, decisions) {
  dialog("fact").close();
  commit(`${summary} the ${fact.kind} ${fact.value} of ${fact.person}`, decisions, null);
}

/** @param {Event} event */
function change(event) {
  event.preventDefault();
  let values;
  try {
    values = typedValues();
  } catch (error) {
    byId("fact-problem").textContent = /** @type {Error} */ (error).message;
    return;
  }
  if (Object.keys(values).length) finish("Changed", changingFact(fact, values));
  else dialog("fact").close();
}

export function startFactEditor() {
  field("relation").append(...data.vocabulary.relations.map((relation) => new Option(relation)));
  byId("fact-form").addEventListener("submit", change);
  onClick("fact-reject", () => finish("Rejected", changingFact(fact, { [VALUE]: null })));
  onClick("fact-restore", () => finish("Restored", restoringFact(fact)));
  onClick("edit-fact", () => state.fact && editFact(state.fact));
  onClick("fact-cancel", () => dialog("fact").close());
}
