// The details of the current entity, or of any other text that was found or selected.
/** @import { Entity, Fact, Stretch } from "./data.js" */
import { copyTextOf } from "./copying.js";
import { byId, make, onClick, say, warn } from "./dom.js";
import { boundsOf, dateOf } from "./facts.js";
import { yearText } from "./groups.js";
import { listMentions } from "./index_panel.js";
import { sideText } from "./pairs.js";
import { personOf } from "./person_card.js";
import { citation, turnsPage } from "./places.js";
import { focusCurrent } from "./scrolling.js";
import { currentEntity, isShown, on, setCurrent, state } from "./state.js";
import { anyOverlaps, overlapping } from "./stretches.js";
import { glyphsIn, nameOf, spelt } from "./text.js";
import { ALL_NAMES, follow } from "./trail.js";
import { colourClass, typeName } from "./types.js";

/** @typedef {[term: string, value: string | undefined][]} Details */

/** A selection can be a whole chapter. @param {Stretch} stretch */
export const shortName = (stretch) => shortened(stretch, nameOf);

/** @param {Stretch} stretch @param {(part: Stretch) => string} textOf */
function shortened({ start, end }, textOf) {
  return textOf({ start, end: Math.min(end, start + 24) }) + (end > start + 24 ? "…" : "");
}

/** @param {Entity} entity @returns {Details} */
function detailsOfEntity(entity) {
  const { keys, pair } = entity;
  const days = [...new Set([keys.from, keys.to])].filter(Boolean).join(" to ");
  const mentions = state.shown.filter(({ group }) => group === entity.group);
  const number = mentions.indexOf(entity) + 1;
  return [
    ["Type", typeName(entity.label)],
    ["Score", entity.score?.toFixed(2)],
    ["Decided", keys.decided ? "by a person" : undefined],
    ["Result", pair?.kind],
    ["Gold", pair && sideText(pair.gold)],
    ["Predicted", pair && sideText(pair.predicted)],
    ["In training", keys.seen === undefined ? undefined : keys.seen ? "seen" : "unseen"],
    ["Person", keys.identity],
    ["Id", keys.id],
    ["Date", days && `${yearText(keys)} (${days})`],
    ["Reign", keys.reign],
    ["Basis", keys.basis],
    ["Mention", isShown(entity) ? `${number} of ${mentions.length}` : "hidden by a filter"],
  ];
}

/** @param {Stretch} stretch @returns {Details} */
function detailsOfText(stretch) {
  const others = overlapping(state.entities, stretch).map(sideText);
  const isDeleted = anyOverlaps(state.outcome.deleted, stretch) && !others.length;
  return [
    [state.selection.length ? "Selected" : "Untagged", "no entity has these edges"],
    ["Decided", isDeleted ? "deleted by a person" : undefined],
    ["Overlaps", others.length > 4 ? `${others.length} entities` : others.join(", ")],
  ];
}

/** @param {Fact} fact @returns {Details} */
function detailsOfFact(fact) {
  const isBounded = fact.not_before || fact.not_after;
  return [
    ["Fact", `${fact.kind} ${fact.value}`],
    ["Of", fact.person],
    ["Decided", fact.isRejected ? "rejected" : fact.decided ? "by a person" : undefined],
    ["Date", dateOf(fact) || (isBounded && boundsOf(fact))],
    ["Basis", fact.basis],
  ];
}

/** A selection is cited to its end, and a name only if the page turns in it. @param {Stretch} s */
function citationOf(s) {
  const entity = currentEntity();
  const end = state.selection.at(-1)?.end ?? (!entity?.pair && turnsPage(s) && s.end);
  const words = shortened(s, (part) => (glyphsIn(part).length ? spelt(part) : nameOf(part)));
  return `${words}: ${citation(entity ?? s, end ? end - 1 : undefined)}`;
}

function showCard() {
  const [stretch, entity] = [state.current, currentEntity()];
  byId("card").hidden = !stretch;
  if (!stretch) return;
  byId("card-name").textContent = shortName(stretch);
  byId("card-name").className = entity ? `name ${colourClass(entity.label)}` : "name";
  const own = entity ? detailsOfEntity(entity) : detailsOfText(stretch);
  const glyphs = glyphsIn(stretch)
    .slice(0, 3)
    .map(({ spelling }) => spelling);
  /** @type {Details} */
  const details = [...(state.fact ? detailsOfFact(state.fact) : own), ["〓", glyphs.join(" ")]];
  byId("facts").replaceChildren(
    ...details
      .filter(([, value]) => value)
      .flatMap(([term, value]) => [
        make("div", "", make("dt", "", `${term} `), make("dd", "", `${value}`)),
        " ",
      ]),
  );
  byId("citation").textContent = citationOf(stretch);
  byId("open-life").hidden = !personOf(entity);
  byId("list-mentions").hidden = !entity || !isShown(entity);
}

export function closeCard() {
  const hadFocus = byId("card").matches(":focus-within");
  follow(ALL_NAMES);
  getSelection()?.removeAllRanges();
  if (hadFocus) focusCurrent();
  setCurrent(null);
}

async function copyCitation() {
  if (await copyTextOf(byId("citation"))) say("The citation is copied.");
  else warn("This browser does not let the page copy. The citation is selected: press Ctrl+C.");
}

export function startCard() {
  on("current", showCard);
  on("entities", showCard);
  onClick("close-card", closeCard);
  onClick("copy-citation", copyCitation);
  onClick("list-mentions", () => {
    const entity = currentEntity();
    if (entity) listMentions(entity);
  });
}
