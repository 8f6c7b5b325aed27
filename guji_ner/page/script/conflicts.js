// Decisions that cannot both hold. Both sides are kept and shown, and only the user settles them.
/** @import { Stretch } from "./data.js" */
/** @import { Conflict, Decision } from "./decisions.js" */
import { shortName } from "./card.js";
import { preferring } from "./changes.js";
import { setsKey } from "./decisions.js";
import { byId, counted, dialog, fillList, make, onClick } from "./dom.js";
import { isOnFact, kindAndKey, rejectsFact } from "./fact_decisions.js";
import { commit } from "./history.js";
import { inContext } from "./index_panel.js";
import { citation } from "./places.js";
import { on, state } from "./state.js";
import { overlap } from "./stretches.js";
import { typeName } from "./types.js";

/** @param {Stretch} stretch */
export const isInConflict = (stretch) =>
  state.outcome.conflicts.some((pair) => pair.some((side) => overlap(side, stretch)));

/** @param {Decision} decision */
function statement(decision) {
  const { about, value } = decision;
  const name = shortName(decision);
  if (isOnFact(decision)) {
    const { kind, key } = kindAndKey(decision);
    if (rejectsFact(decision)) return `${name} states no fact of the kind "${kind}"`;
    return `the ${kind} in ${name} has ${value ? `the ${key} ${value}` : `no ${key}`}`;
  }
  if (!setsKey(decision)) return `${name} is ${value ? typeName(value) : "no entity"}`;
  if (about === "identity") return `${name} is ${value ? `the person ${value}` : "nobody known"}`;
  return value ? `${name} has "${about}" ${value}` : `${name} has no "${about}"`;
}

/** @param {Decision} side */
function sideButton(side) {
  const origin = make("span", "ref", `From ${side.origin ?? "this tab"}`);
  const button = make("button", "", `Keep: ${statement(side)} `, origin);
  button.addEventListener("click", () => {
    commit(`Settled that ${statement(side)}`, preferring(side), null);
    if (dialog("conflicts").open) byId("conflicts-title").focus();
  });
  return button;
}

/** @param {Conflict} conflict */
function conflictItem(conflict) {
  const place = make("span", "ref", citation(conflict[0]));
  const sides = make("div", "sides", ...conflict.map(sideButton));
  return make("li", "", inContext(conflict[0]), place, sides);
}

function showConflicts() {
  const { conflicts } = state.outcome;
  byId("open-conflicts").hidden = !conflicts.length;
  byId("open-conflicts").textContent = `Settle ${counted(conflicts.length, "conflict")}`;
  byId("conflicts-title").textContent = counted(conflicts.length, "conflict");
  fillList(byId("conflicts-list"), conflicts, conflictItem, 50);
  if (!conflicts.length) dialog("conflicts").close();
}

export function openConflicts() {
  if (!state.outcome.conflicts.length) return;
  dialog("conflicts").showModal();
  byId("conflicts-title").focus(); // and not a button, which a stray Enter would press
}

export function startConflicts() {
  on("decisions", showConflicts);
  onClick("open-conflicts", openConflicts);
  onClick("close-conflicts", () => dialog("conflicts").close());
}
