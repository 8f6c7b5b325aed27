// What the user can decide about the current entity or text.
import { shortName } from "./card.js";
import { moving, naming, rejecting, revertible, reverting, tagging } from "./changes.js";
import { say } from "./dom.js";
import { foundAt } from "./entities.js";
import { showType } from "./filters.js";
import { commit } from "./history.js";
import { currentEntity, state } from "./state.js";
import { overlapping } from "./stretches.js";
import { isInOnePassage, passageAt } from "./text.js";
import { typeName } from "./types.js";

/** Whether what is current could be an entity: a selection may run on into other paragraphs. */
export function canBeEntity() {
  const { current, selection } = state;
  if (!current) return false;
  const passage = passageAt(current.start);
  return selection.every((run) => passageAt(run.start) === passage || run.piece.isNote);
}

/**
 * Makes the current text an entity of this type, or confirms that it is.
 * @param {string} label
 * @param {string | null} [identity] If the user has also said who it is.
 */
export function setType(label, identity) {
  const [stretch, entity] = [state.current, currentEntity()];
  if (!stretch) return;
  if (!canBeEntity()) return say("An entity lies within one paragraph or note.");
  const verb = !entity ? "Added" : entity.label === label ? "Confirmed" : "Changed";
  const person = identity === undefined ? "" : `, person ${identity ?? "none"}`;
  showType(label);
  const summary = `${verb} ${shortName(stretch)}: ${typeName(label)}${person}`;
  commit(summary, tagging(stretch, label, identity), stretch);
}

export function deleteEntity() {
  const entity = currentEntity();
  if (entity) commit(`Deleted ${shortName(entity)}`, rejecting(entity), entity);
}

/** @param {string} typed Empty to say that it is nobody known. */
export function setIdentity(typed) {
  const entity = currentEntity();
  const identity = typed.trim() || null;
  if (!entity || (!identity && !entity.keys.identity)) return;
  const summary = `Set the person of ${shortName(entity)} to ${identity ?? "none"}`;
  commit(summary, naming(entity, identity), entity);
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
  const others = overlapping(state.entities, moved).filter((other) => other !== entity);
  const loss = others.length ? `, in place of ${others.map(shortName).join(", ")}` : "";
  const summary = `Changed ${shortName(entity)} to ${shortName(moved)}${loss}`;
  commit(summary, moving(entity, moved), moved);
}

export const canRevert = () => state.current !== null && revertible(state.current).length > 0;

export function revert() {
  const stretch = state.current;
  if (!stretch || !canRevert()) return;
  commit(`Reverted ${shortName(stretch)}`, reverting(stretch), foundAt(stretch)[0] ?? stretch);
}
