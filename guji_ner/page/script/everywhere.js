// Applying a decision to every occurrence of a string, after a preview.
/** @import { Stretch } from "./data.js" */
import { shortName } from "./card.js";
import { decidedIdentity, rejecting, tagging } from "./changes.js";
import { isInConflict } from "./conflicts.js";
import { byId, checkbox, control, counted, dialog, fillList, make, onClick } from "./dom.js";
import { personKeys } from "./entities.js";
import { showType } from "./filters.js";
import { commit } from "./history.js";
import { inContext } from "./index_panel.js";
import { occurrences } from "./occurrences.js";
import { sideText } from "./pairs.js";
import { shortCitation } from "./places.js";
import { currentEntity, state } from "./state.js";
import { anyOverlaps, contains, edgesOf, overlapping, sameEdges, withEdges } from "./stretches.js";
import { nameOf } from "./text.js";
import { typeName } from "./types.js";

/** @typedef {{stretch: Stretch, standing: string, isTicked: boolean}} Choice */

/** @type {{origin: Stretch, label: string, identity?: string | null}} */
let decision;
/** @type {Choice[]} */
let choices = [];

const isRejecting = () => control("preview-reject").checked;

/** @param {Stretch} stretch @returns {Choice} */
function choiceFor(stretch) {
  const { origin, label, identity } = decision;
  const exact = withEdges(state.entities, stretch);
  const others = overlapping(state.entities, stretch).filter((other) => other !== exact);
  const isSettled =
    anyOverlaps(state.outcome.deleted, stretch) || anyOverlaps(state.outcome.checked, stretch);

  let standing = isSettled ? "untagged, as a person decided" : "untagged";
  let isTicked = isRejecting() || !isSettled;
  if (exact) {
    const person = exact.keys.identity ? `, ${exact.keys.identity}` : "";
    standing = `now ${exact.label}${person}${exact.keys.decided ? ", as a person decided" : ""}`;
    const own = decidedIdentity(exact);
    const isOtherPerson = identity !== undefined && own !== undefined && own !== identity;
    const disagrees = isRejecting() || exact.label !== label || isOtherPerson;
    // The edition's own id says who someone is as surely as a decision does.
    const id = exact.score === null && identity !== exact.keys.identity && exact.keys.id;
    const hasOtherId = id && identity && id !== personKeys(identity, stretch.start).id;
    isTicked = !(exact.keys.decided && disagrees) && !hasOtherId;
  } else if (others.length) {
    standing = `overlaps ${others.map(sideText).join(", ")}`;
    isTicked = !isRejecting() && others.every((o) => contains(stretch, o) && !o.keys.decided);
  }
  if (isInConflict(stretch)) [standing, isTicked] = [`${standing}, in conflict`, false];
  // A single character in another form is often another word, as 后 is beside 後.
  const isDoubtful = stretch.end - stretch.start === 1 && nameOf(stretch) !== nameOf(origin);
  return { stretch, standing, isTicked: sameEdges(stretch, origin) || (isTicked && !isDoubtful) };
}

/** @param {Choice} choice */
function choiceItem(choice) {
  const box = checkbox(choice.isTicked);
  box.addEventListener("change", () => {
    choice.isTicked = box.checked;
    showCount();
  });
  const place = make("span", "ref", `${choice.standing} · ${shortCitation(choice.stretch)}`);
  return make("li", "", make("label", "", box, make("span", "", inContext(choice.stretch), place)));
}

function showCount() {
  const count = choices.filter((choice) => choice.isTicked).length;
  byId("preview-apply").textContent = `Apply to ${counted(count, "occurrence")}`;
  control("preview-apply").disabled = !count;
}

function showChoices() {
  fillList(byId("preview-list"), choices, choiceItem, 200);
  showCount();
}

function choose() {
  const { origin } = decision;
  // In 之之之, the occurrence that the user means may not be the one that a search comes to first.
  const found = occurrences(nameOf(origin));
  const all = found.some((stretch) => sameEdges(stretch, origin))
    ? found
    : [origin, ...found.filter((stretch) => !anyOverlaps([origin], stretch))];
  choices = all.map(choiceFor);
  byId("preview-title").textContent =
    `${counted(all.length, "occurrence")} of ${shortName(origin)}`;
  showChoices();
}

/** @param {string} label The type to offer, if the current text is no entity. */
export function openPreview(label) {
  const [origin, entity] = [state.current, currentEntity()];
  if (!origin) return;
  decision = { origin, label: entity?.label ?? label, identity: decidedIdentity(origin) };
  const person = decision.identity === undefined ? "" : `, person ${decision.identity ?? "none"}`;
  byId("preview-decision").textContent = `Tag as ${typeName(decision.label)}${person}`;
  const wasDeleted = !entity && anyOverlaps(state.outcome.deleted, origin);
  control(wasDeleted ? "preview-reject" : "preview-tag").checked = true;
  choose();
  dialog("preview").showModal();
  byId("preview-apply").focus();
}

function apply() {
  const { origin, label, identity } = decision;
  const stretches = choices
    .filter((choice) => choice.isTicked)
    .map(({ stretch }) => edgesOf(stretch));
  const what = `${counted(stretches.length, "occurrence")} of ${shortName(origin)}`;
  dialog("preview").close();
  if (isRejecting()) {
    return commit(`Marked ${what} as no entity`, stretches.flatMap(rejecting), origin);
  }
  showType(label);
  const decisions = stretches.flatMap((stretch) => tagging(stretch, label, identity));
  commit(`Tagged ${what} as ${typeName(label)}`, decisions, origin);
}

/** @param {boolean} isTicked */
function tickAll(isTicked) {
  for (const choice of choices) choice.isTicked = isTicked;
  showChoices();
}

export function startEverywhere() {
  byId("preview-tag").addEventListener("change", choose);
  byId("preview-reject").addEventListener("change", choose);
  onClick("preview-apply", apply);
  onClick("preview-cancel", () => dialog("preview").close());
  onClick("preview-all", () => tickAll(true));
  onClick("preview-none", () => tickAll(false));
}
