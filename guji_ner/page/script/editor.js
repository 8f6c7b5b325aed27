// The controls for correcting, among the details.
/** @import { Entity } from "./data.js" */
import { checkCurrent } from "./checking.js";
import {
  canBeEntity,
  canRevert,
  deleteEntity,
  movedEdges,
  moveEdges,
  setIdentity,
  setType,
  revert,
} from "./deciding.js";
import { byId, control, isEnter, onClick, say, warn } from "./dom.js";
import { openPreview } from "./everywhere.js";
import { setCorrecting } from "./frame.js";
import { thenGoOn } from "./review.js";
import { focusCurrent } from "./scrolling.js";
import { shownGroups } from "./search.js";
import { currentEntity, on, state } from "./state.js";
import { overlapping, sameEdges } from "./stretches.js";
import { allTypes, isLabel, typeName, typeOf } from "./types.js";

const NEW_TYPE = ""; // the value of that choice, which no label can have
/** @type {Record<string, [start: number, end: number]>} */
const MOVES = {
  "extend-start": [-1, 0],
  "shrink-start": [1, 0],
  "shrink-end": [0, -1],
  "extend-end": [0, 1],
};

let lastAdded = allTypes()[0].label;
/** @type {Entity | undefined} The one that the field Person is about. */
let named;

/** @param {Entity | undefined} entity */
const isPerson = (entity) =>
  entity !== undefined && (typeOf(entity.label).kind === "person" || !!entity.keys.identity);

/** What has been typed as the person and not yet set. Null if the field has been emptied. */
function typedPerson() {
  const typed = control("identity").value.trim();
  return !isPerson(named) || typed === (named?.keys.identity ?? "").trim()
    ? undefined
    : typed || null;
}

/** Before anything else is done with an entity, so that a typed name is not dropped. */
export function takeTypedPerson() {
  const typed = typedPerson();
  if (typed !== undefined && state.current) setIdentity(typed ?? "");
}

/** @param {Entity | undefined} entity */
function showPerson(entity) {
  const typed = typedPerson();
  const isTheSame = entity && named && sameEdges(entity, named);
  // A change elsewhere, as in another tab, leaves what is being typed.
  const isPending =
    isTheSame && typed !== undefined && entity.keys.identity === named?.keys.identity;
  if (!isPending) control("identity").value = entity?.keys.identity ?? "";
  if (typed && !isTheSame) say(`${typed} was typed, but not set as the person of ${named?.name}.`);
  control("identity").readOnly = !isPerson(entity);
  named = entity;
}

function showTypes() {
  const types = allTypes();
  if (byId("type").children.length === types.length + 1) return;
  const options = types.map(({ label }, index) => {
    return new Option(`${typeName(label)}${index < 9 ? ` (${index + 1})` : ""}`, label);
  });
  byId("type").replaceChildren(...options, new Option("New type…", NEW_TYPE));
}

function showEditor() {
  const [stretch, entity] = [state.current, currentEntity()];
  showPerson(entity);
  if (!stretch) return;
  const focused = document.activeElement;
  const isOffered = {
    editor: !state.fact,
    "correct-this": !state.fact,
    "edit-fact": state.fact,
    deciding: canBeEntity(),
    "new-type": false,
    add: !entity,
    confirm: entity,
    delete: entity,
    edges: entity,
    person: isPerson(entity),
    everywhere: canBeEntity(),
    withdraw: canRevert(),
    "check-selection": state.selection.length && !entity,
  };
  for (const [id, offered] of Object.entries(isOffered)) byId(id).hidden = !offered;
  for (const [id, by] of Object.entries(MOVES)) control(id).disabled = !movedEdges(...by);
  showTypes();
  control("type").value = (entity ?? overlapping(state.entities, stretch)[0])?.label ?? lastAdded;
  // The button that was just pressed may be gone, and the keyboard must not be left nowhere.
  if (focused?.matches("#editor :is([hidden], [hidden] *, :disabled)")) byId("card").focus();
}

function offerIdentities() {
  const people = shownGroups().filter(({ label }) => typeOf(label).kind === "person");
  people.sort((a, b) => b.mentions.length - a.mentions.length);
  const names = new Set(people.slice(0, 2000).map(({ name }) => name));
  byId("identities").replaceChildren(...[...names].map((name) => new Option(name)));
}

/** @param {string} label */
export function decideType(label) {
  if (!currentEntity()) lastAdded = label;
  const identity = typeOf(label).kind === "person" ? typedPerson() : undefined;
  thenGoOn(() => setType(label, identity));
}

export function confirmEntity() {
  const entity = currentEntity();
  if (control("type").value === NEW_TYPE) useChosenType();
  else if (entity) thenGoOn(() => setType(entity.label, typedPerson()));
}

/** @param {number} start @param {number} end */
export function move(start, end) {
  takeTypedPerson();
  moveEdges(start, end);
}

/** Whatever is typed next lands in a field, since as keys its letters would make decisions. */
export function editPerson() {
  if (!state.current || state.fact) return control("search").select();
  byId("person").hidden = false;
  control("identity").focus();
  control("identity").select();
  if (!isPerson(named))
    warn("Only a person can be given a name. Press Esc, and set the type first.");
}

/** The type that the list shows, or that was typed beside it. */
function chosenType() {
  if (control("type").value !== NEW_TYPE) return control("type").value;
  const typed = control("new-type-name").value.trim();
  if (isLabel(typed)) return typed;
  warn("A type is one word, other than O.");
  byId("new-type-name").focus();
  return null;
}

export function useChosenType() {
  const label = chosenType();
  if (label) decideType(label);
}

export function previewEverywhere() {
  takeTypedPerson();
  const label = canBeEntity() && chosenType();
  if (label) openPreview(label);
}

function typeChosen() {
  const isNew = control("type").value === NEW_TYPE;
  byId("new-type").hidden = !isNew;
  if (isNew) byId("new-type-name").focus();
  else if (currentEntity()) setType(control("type").value);
}

/**
 * A closed list changes its value at each arrow or letter, and every change would be a decision.
 * @param {KeyboardEvent} event
 */
function keyInTypeList(event) {
  if (!/^(Arrow|Page|Home|End)/.test(event.key) || event.altKey) return;
  event.preventDefault();
  control("type").showPicker?.();
}

/** @param {string} id @param {() => void} action */
function onEnter(id, action) {
  byId(id).addEventListener("keydown", (event) => {
    if (!isEnter(event)) return;
    event.preventDefault();
    action();
  });
}

export function startEditor() {
  on("current", showEditor);
  on("entities", showEditor);
  byId("type").addEventListener("change", typeChosen);
  byId("type").addEventListener("keydown", keyInTypeList);
  onClick("use-new-type", useChosenType);
  onEnter("new-type-name", useChosenType);
  onClick("add", useChosenType);
  onClick("confirm", confirmEntity);
  onClick("delete", () => thenGoOn(deleteEntity));
  for (const [id, by] of Object.entries(MOVES)) onClick(id, () => move(...by));
  byId("identity").addEventListener("focus", offerIdentities);
  const setPerson = () => isPerson(named) && setIdentity(control("identity").value);
  onClick("set-identity", setPerson);
  byId("identity").addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing) control("identity").value = named?.keys.identity ?? "";
  });
  onEnter("identity", () => {
    setPerson();
    focusCurrent();
  });
  onClick("everywhere", previewEverywhere);
  onClick("correct-this", () => {
    setCorrecting(true);
    byId("card").focus();
  });
  onClick("withdraw", revert);
  onClick("check-selection", checkCurrent);
}
