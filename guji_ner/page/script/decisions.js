// What the user can decide about the current entity or text.
/** @import { Stretch } from "./data.js" */
/** @import { Decision } from "./corrections.js" */
import { shortName } from "./card.js";
import { withEntities, withoutDecisionsOn, withRejected } from "./corrections.js";
import { say } from "./dom.js";
import { given } from "./entities.js";
import { showType } from "./filters.js";
import { commit } from "./history.js";
import { currentEntity, state } from "./state.js";
import { anyOverlaps, edgesOf, overlapping, sameEdges, withEdges } from "./stretches.js";
import { isInOnePassage, passageAt } from "./text.js";
import { typeName, typeOf } from "./types.js";

/** The person whom the user named for these edges, if they did. @param {Stretch} stretch */
export const ownIdentity = (stretch) => withEdges(state.corrections.entities, stretch)?.identity;

/**
 * The present corrections with these entities. Those that they displace stay away for good, even
 * if the new ones are later moved or deleted.
 * @param {Decision[]} decisions
 * @param {Stretch[]} replaced
 */
export function deciding(decisions, replaced = []) {
  const displaced = [...replaced, ...decisions].flatMap((stretch) => overlapping(given, stretch));
  for (const label of new Set(decisions.map((decision) => decision.label))) showType(label);
  const own = replaced.flatMap((stretch) => withEdges(state.corrections.entities, stretch) ?? []);
  const entities = state.corrections.entities.filter((entity) => !own.includes(entity));
  return withEntities(withRejected({ ...state.corrections, entities }, displaced), decisions);
}

/**
 * The present corrections without these entities, or any that they hid.
 * @param {Stretch[]} stretches
 */
export function rejecting(stretches) {
  const entities = stretches.filter((stretch) => withEdges(state.entities, stretch));
  const beneath = entities.flatMap((stretch) => overlapping(given, stretch));
  return withRejected(state.corrections, [...stretches, ...beneath]);
}

/** Whether what is current could be an entity: a selection may run on into other paragraphs. */
export function canBeEntity() {
  const { current, selection } = state;
  if (!current) return false;
  const passage = passageAt(current.start);
  return selection.every((run) => passageAt(run.start) === passage || run.piece.isNote);
}

/** Makes the current text an entity of this type, or confirms that it is. @param {string} label */
export function setType(label) {
  const [stretch, entity] = [state.current, currentEntity()];
  if (!stretch) return;
  if (!canBeEntity()) return say("An entity lies within one paragraph or note.");
  const identity = typeOf(label).kind === "person" ? ownIdentity(stretch) : undefined;
  const verb = !entity ? "Added" : entity.label === label ? "Confirmed" : "Changed";
  const summary = `${verb} ${shortName(stretch)}: ${typeName(label)}`;
  commit(summary, deciding([{ ...edgesOf(stretch), label, identity }]), stretch);
}

export function confirmEntity() {
  const entity = currentEntity();
  if (entity) setType(entity.label);
}

export function deleteEntity() {
  const entity = currentEntity();
  if (entity) commit(`Deleted ${shortName(entity)}`, rejecting([entity]), entity);
}

/** @param {string} typed Empty to say that it is nobody known. */
export function setIdentity(typed) {
  const entity = currentEntity();
  const identity = typed.trim() || null;
  if (!entity || (!identity && !entity.keys.identity)) return;
  const summary = `Set the person of ${shortName(entity)} to ${identity ?? "none"}`;
  commit(summary, deciding([{ ...edgesOf(entity), label: entity.label, identity }]), entity);
}

/**
 * The current entity's edges after a move, if it can have them.
 * @param {number} start
 * @param {number} end
 */
export function movedEdges(start, end) {
  const entity = currentEntity();
  const moved = entity && { start: entity.start + start, end: entity.end + end };
  return moved && isInOnePassage(moved) ? moved : undefined;
}

/** @param {number} start @param {number} end Characters to move each edge by. */
export function moveEdges(start, end) {
  const [entity, moved] = [currentEntity(), movedEdges(start, end)];
  if (!entity || !moved) return;
  const others = overlapping(state.entities, moved).filter((other) => !sameEdges(other, entity));
  const loss = others.length ? `, in place of ${others.map(shortName).join(", ")}` : "";
  const decision = { ...moved, label: entity.label, identity: ownIdentity(entity) };
  commit(
    `Changed ${shortName(entity)} to ${shortName(moved)}${loss}`,
    deciding([decision], [entity]),
    moved,
  );
}

/** In a checked passage there is no going back to the model's answer, short of unchecking it. */
export function canWithdraw() {
  const { current, corrections } = state;
  if (!current || anyOverlaps(corrections.checked, current)) return false;
  return [corrections.entities, corrections.rejected].some((list) => withEdges(list, current));
}

export function withdraw() {
  const stretch = state.current;
  if (!stretch || !canWithdraw()) return;
  const original = overlapping(given, stretch)[0] ?? stretch;
  commit(
    `Reverted ${shortName(stretch)}`,
    withoutDecisionsOn(state.corrections, stretch),
    original,
  );
}
