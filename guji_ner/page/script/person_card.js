// A person's card: names, native place, dates, kin and career. Each line leads to its words.
/** @import { Entity, Fact } from "./data.js" */
import { byId, chinese, counted, make, onClick, scrollWithin } from "./dom.js";
import { personKeys } from "./entities.js";
import { editFact } from "./fact_editor.js";
import { allFacts, boundsOf, dateOf } from "./facts.js";
import { hasRoomForPerson, setCorrecting, showPanel } from "./frame.js";
import { listMentions } from "./index_panel.js";
import { fileTitle, shortCitation } from "./places.js";
import { focusCurrent } from "./scrolling.js";
import { currentEntity, on, setCurrent, state } from "./state.js";
import { sameEdges } from "./stretches.js";
import { fileAt } from "./text.js";
import { goTo } from "./trail.js";
import { typeOf } from "./types.js";

/** @typedef {{identity: string, scope?: string, position: number}} Person */

/** @type {Record<string, string>} The kinds of fact that come first, in this order. */
const PARTICULARS = {
  courtesy: "Courtesy name",
  alias: "Also called",
  origin: "Native place",
  born: "Born",
  died: "Died",
  age: "Age at death",
  buried: "Buried",
};

/** @type {Person | undefined} */
let shown;
/** @type {Map<HTMLElement, Fact>} */
const lines = new Map();

/** @param {Entity | undefined} entity @returns {Person | undefined} */
export function personOf(entity) {
  if (!entity || entity.pair || typeOf(entity.label).kind !== "person") return undefined;
  const { identity = entity.name, scope } = entity.keys;
  return { identity, scope, position: entity.start };
}

/** @param {Person} person */
const factsOf = ({ identity, scope }) =>
  allFacts().filter((fact) => fact.person === identity && (!scope || fact.scope === scope));

/** @param {Person} person */
const mentionsOf = ({ identity, scope }) =>
  state.entities.filter(
    (each) => (each.keys.identity ?? each.name) === identity && personOf(each)?.scope === scope,
  );

/** @param {Fact} fact @param {string} term @param {...(Node | string)} parts */
function line(fact, term, ...parts) {
  const button = make("button", "", make("span", "term", term), " ", make("span", "", ...parts));
  button.title = [
    fact.not_before || fact.not_after ? boundsOf(fact) : "",
    fact.basis,
    shortCitation(fact),
  ]
    .filter(Boolean)
    .join(" · ");
  button.addEventListener("click", () => goTo(fact, fact));
  const edit = make("button", "edit if-correcting", "✎");
  edit.title = "Change or reject";
  edit.setAttribute("aria-label", `Change or reject ${fact.value}`);
  edit.addEventListener("click", () => editFact(fact));
  lines.set(button, fact);
  return make("li", fact.isRejected ? "rejected" : fact.decided ? "decided" : "", button, edit);
}

/** @param {...(string | false | undefined)} remarks */
const aside = (...remarks) => make("span", "hint", ` ${remarks.filter(Boolean).join(", ")}`);

/** @param {Fact} fact */
function particular(fact) {
  const term = PARTICULARS[fact.kind];
  if (fact.kind !== "born" && fact.kind !== "died")
    return line(fact, term, chinese("", fact.value));
  if (fact.from_age) return line(fact, term, dateOf(fact), aside("from the age"));
  return line(fact, term, dateOf(fact) || boundsOf(fact), " ", chinese("hint", fact.value));
}

/** @param {Fact} fact */
function relationOf({ relation = "relative", term }) {
  return relation === "other" ? (term ?? "relative") : relation;
}

/** @param {Fact} fact @param {string} term @param {string} relative */
function kinLine(fact, term, relative) {
  const item = line(fact, term[0].toUpperCase() + term.slice(1), chinese("", relative));
  const { scope } = personKeys(relative, fact.start);
  const person = { identity: relative, scope, position: fact.start };
  const onward = make("button", "onward", "›");
  onward.setAttribute("aria-label", (onward.title = `Card of ${relative}`));
  onward.addEventListener("click", () => openCard(person, true));
  item.firstChild?.after(onward);
  return item;
}

/** An undated post keeps its order, and is given no year. @param {Fact} fact */
function careerLine(fact) {
  const dated = dateOf(fact);
  const kind =
    fact.kind === "honour" ? "after death, or declined" : fact.kind !== "office" && fact.kind;
  const verb = fact.verb ? [chinese("hint", fact.verb), " "] : [];
  const remarks = aside(kind, fact.manner);
  const item = line(
    fact,
    dated.replace(/^(\d+) to (\d+)$/, "$1–$2"),
    ...verb,
    chinese("", fact.value),
    remarks,
  );
  item.classList.toggle("dated", Boolean(dated));
  return item;
}

/** @param {string} title @param {string} className @param {HTMLElement[]} items */
function part(title, className, items) {
  const heading = title ? [make("h3", "", title)] : [];
  return items.length ? [...heading, make("ol", className, ...items)] : [];
}

/** @param {Fact[]} facts Those of one file. @param {string} identity */
function account(facts, identity) {
  const own = facts.filter((fact) => fact.person === identity);
  const particulars = Object.keys(PARTICULARS).flatMap((kind) =>
    own.filter((f) => f.kind === kind),
  );
  const kin = own.filter(({ kind }) => kind === "kin");
  const career = own.filter(({ kind }) => kind !== "kin" && !(kind in PARTICULARS));
  const asRelative = facts.filter((fact) => fact.person !== identity);
  return [
    ...part("", "", particulars.map(particular)),
    ...part("Kin", "", [
      ...kin.map((fact) => kinLine(fact, relationOf(fact), fact.value)),
      ...asRelative.map((fact) => kinLine(fact, `${relationOf(fact)} of`, fact.person)),
    ]),
    ...part("Career", "timeline", career.map(careerLine)),
  ];
}

/** Two chapters may tell of namesakes, so what each says is kept apart. @param {Person} person */
function accounts(person) {
  const { identity, scope, position } = person;
  const here = fileAt(position);
  const namingThem = allFacts().filter(
    ({ kind, value, start }) =>
      kind === "kin" && value === identity && personKeys(value, start).scope === scope,
  );
  const byFile = new Map([[here, /** @type {Fact[]} */ ([])]]);
  for (const fact of new Set([...factsOf(person), ...namingThem])) {
    const file = fileAt(fact.start);
    if (!byFile.has(file)) byFile.set(file, []);
    byFile.get(file)?.push(fact);
  }
  return [...byFile].flatMap(([file, facts]) => {
    const title = `Under this name in ${fileTitle(file)}`;
    return [
      ...(file === here ? [] : [make("h3", "elsewhere", title)]),
      ...account(facts, identity),
    ];
  });
}

function showCard() {
  if (!shown || byId("life").hidden) return;
  const { identity } = shown;
  const mentions = mentionsOf(shown);
  const forms = [...new Set(mentions.map(({ name }) => name))].filter((name) => name !== identity);
  const id = mentions.find(({ keys }) => keys.id)?.keys.id;
  byId("life-name").textContent = identity;
  byId("life-forms").textContent = [forms.slice(0, 8).join(" "), id].filter(Boolean).join(" · ");
  byId("life-mentions").textContent = counted(mentions.length, "mention");
  byId("life-mentions").hidden = !mentions.length;
  const hadFocus = byId("life-facts").matches(":focus-within");
  lines.clear();
  byId("life-facts").replaceChildren(...accounts(shown));
  byId("life-empty").hidden = lines.size > 0;
  byId("life-correct").hidden = !lines.size;
  markCurrentLine();
  if (hadFocus) byId("life").focus();
}

function markCurrentLine() {
  for (const [button, fact] of lines) {
    const isCurrent = state.fact?.kind === fact.kind && sameEdges(fact, state.fact);
    button.setAttribute("aria-current", String(isCurrent));
  }
}

/** @param {Person} person @param {boolean} takesFocus */
export function openCard(person, takesFocus) {
  const isAnother = person.identity !== shown?.identity;
  shown = person;
  showPanel("life", true);
  showCard();
  if (isAnother) byId("life").scrollTop = 0;
  if (takesFocus) byId("life").focus();
  const place = byId("chapters").querySelector("[aria-current]");
  if (place) scrollWithin(byId("contents"), place);
}

/** The card stays while the reader goes on to other words, until they pick another with facts. */
function followCurrent() {
  const person = state.fact ? undefined : personOf(currentEntity());
  if (person && hasRoomForPerson() && factsOf(person).length) openCard(person, false);
  else markCurrentLine();
}

/** The details of a fact follow a change to it. */
function renewCurrentFact() {
  const { fact } = state;
  const now = fact && allFacts().find((each) => each.kind === fact.kind && sameEdges(each, fact));
  if (now !== fact) setCurrent(now ?? null, [], now);
}

export function startPersonCard() {
  on("decisions", renewCurrentFact);
  on("current", followCurrent);
  on("decisions", showCard);
  onClick("life-correct", () => setCorrecting(true));
  onClick("life-mentions", () => shown && listMentions(mentionsOf(shown)[0]));
  onClick("close-life", () => {
    showPanel("life", false);
    focusCurrent();
  });
  onClick("open-life", () => {
    const person = personOf(currentEntity());
    if (person) openCard(person, true);
  });
}
