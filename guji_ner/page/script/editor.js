// The controls for correcting, among the details.
import { checkCurrent } from "./checking.js";
import {
  canBeEntity,
  canWithdraw,
  confirmEntity,
  deleteEntity,
  movedEdges,
  moveEdges,
  setIdentity,
  setType,
  withdraw,
} from "./decisions.js";
import { byId, control, isEnter, onClick, warn } from "./dom.js";
import { openPreview } from "./everywhere.js";
import { thenGoOn } from "./review.js";
import { focusCurrent } from "./scrolling.js";
import { shownGroups } from "./search.js";
import { currentEntity, on, state } from "./state.js";
import { overlapping } from "./stretches.js";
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
  if (!stretch) return;
  const focused = document.activeElement;
  const isPerson = entity && (typeOf(entity.label).kind === "person" || entity.keys.identity);
  const isOffered = {
    deciding: canBeEntity(),
    "new-type": false,
    add: !entity,
    confirm: entity,
    delete: entity,
    edges: entity,
    person: isPerson,
    everywhere: canBeEntity(),
    withdraw: canWithdraw(),
    "check-selection": state.selection.length && !entity,
  };
  for (const [id, offered] of Object.entries(isOffered)) byId(id).hidden = !offered;
  for (const [id, move] of Object.entries(MOVES)) control(id).disabled = !movedEdges(...move);
  showTypes();
  control("type").value = (entity ?? overlapping(state.entities, stretch)[0])?.label ?? lastAdded;
  control("identity").value = entity?.keys.identity ?? "";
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
  thenGoOn(() => setType(label));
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
  const label = canBeEntity() && chosenType();
  if (label) openPreview(label);
}

function typeChosen() {
  const isNew = control("type").value === NEW_TYPE;
  byId("new-type").hidden = !isNew;
  if (isNew) byId("new-type-name").focus();
  // The arrow keys change a list at every press, so this does not move a review on.
  else if (currentEntity()) setType(control("type").value);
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
  onClick("use-new-type", useChosenType);
  onEnter("new-type-name", useChosenType);
  onClick("add", useChosenType);
  onClick("confirm", () => thenGoOn(confirmEntity));
  onClick("delete", () => thenGoOn(deleteEntity));
  for (const [id, move] of Object.entries(MOVES)) onClick(id, () => moveEdges(...move));
  byId("identity").addEventListener("focus", offerIdentities);
  onClick("set-identity", () => setIdentity(control("identity").value));
  onEnter("identity", () => {
    setIdentity(control("identity").value);
    focusCurrent();
  });
  onClick("everywhere", previewEverywhere);
  onClick("withdraw", withdraw);
  onClick("check-selection", checkCurrent);
}
