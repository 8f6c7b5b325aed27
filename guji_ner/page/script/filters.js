// The legend, the slider, and the switches for notes, pauses and differences.
import { data } from "./data.js";
import { byId, checkbox, control, make } from "./dom.js";
import { given } from "./entities.js";
import { hasNotes } from "./layout.js";
import { hasPauses } from "./pauses.js";
import { isCounted, on, refresh, state } from "./state.js";
import { allTypes, colourClass, typeName, typeOf } from "./types.js";

/** @type {Map<string, {box: HTMLInputElement, count: HTMLElement}>} */
const chips = new Map();

/** @param {string} label */
function addChip(label) {
  const box = Object.assign(checkbox(true), { value: label });
  const count = make("span", "count");
  box.addEventListener("change", readControls);
  byId("legend").append(
    make("label", `chip ${colourClass(label)}`, box, `${typeName(label)} `, count),
  );
  chips.set(label, { box, count });
  typeOf(label).isPresent = true;
}

/** @param {(string | undefined)[]} labels */
function tally(labels) {
  /** @type {Map<string | undefined, number>} */
  const counts = new Map();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

function showLegend() {
  for (const { label } of state.outcome.entities) if (!chips.has(label)) addChip(label);
  const entities = state.entities.filter(isCounted);
  const found = tally(entities.map(({ pair, label }) => (pair ? pair.predicted?.label : label)));
  const wanted = tally(data.comparison ? entities.map(({ pair }) => pair?.gold?.label) : []);
  for (const [label, { count }] of chips) {
    const number = found.get(label) ?? 0;
    count.textContent = data.comparison
      ? `${wanted.get(label) ?? 0} gold, ${number} predicted`
      : String(number);
  }
}

function readControls() {
  state.filters = {
    threshold: Number(control("threshold").value),
    hiddenTypes: new Set([...chips].filter(([, { box }]) => !box.checked).map(([label]) => label)),
    showNotes: control("show-notes").checked,
    showPauses: control("show-pauses").checked,
    onlyDifferences: data.comparison !== null && control("differences").checked,
  };
  control("copy-pauses").disabled = !state.filters.showPauses;
  byId("threshold-value").textContent = state.filters.threshold.toFixed(2);
  refresh();
}

/** Turns off the slider and the legend's filter. */
export function showAllEntities() {
  control("threshold").value = "0";
  for (const { box } of chips.values()) box.checked = true;
  readControls();
}

/** So that a name does not vanish as the user gives it this type. @param {string} label */
export function showType(label) {
  const box = chips.get(label)?.box;
  if (box) box.checked = true;
  state.filters.hiddenTypes.delete(label);
}

export function startFilters() {
  for (const { label, isPresent } of allTypes()) if (isPresent) addChip(label);
  byId("scores").hidden = given.every(({ score }) => score === null);
  byId("notes").hidden = !hasNotes;
  byId("pauses").hidden = !hasPauses;
  byId("show-pauses").addEventListener("change", readControls);
  byId("threshold").addEventListener("input", readControls);
  byId("show-notes").addEventListener("change", readControls);
  if (data.comparison) byId("differences").addEventListener("change", readControls);
  on("entities", showLegend);
}
