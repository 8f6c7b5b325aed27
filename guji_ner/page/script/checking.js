// Marking text as checked, which confirms its entities and says that it has no others.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Block } from "./layout.js" */
import { checking, rejecting, unchecking } from "./changes.js";
import { byId, counted, dialog, onClick } from "./dom.js";
import { showAllEntities } from "./filters.js";
import { commit } from "./history.js";
import { pieceAt } from "./layout.js";
import { sideText } from "./pairs.js";
import { checkboxes } from "./reader.js";
import { isChecked, visiblePieces } from "./rows.js";
import { isShown, state } from "./state.js";
import { overlapping, united } from "./stretches.js";

/** @type {{stretches: Stretch[], unseen: Entity[]}} What the dialog is asking about. */
let waiting = { stretches: [], unseen: [] };

/** @param {Stretch[]} stretches */
function entitiesIn(stretches) {
  return [...new Set(stretches.flatMap((stretch) => overlapping(state.entities, stretch)))];
}

/** @param {Stretch[]} stretches @param {Entity[]} deleted */
function check(stretches, deleted) {
  const gone = new Set(deleted);
  const kept = entitiesIn(stretches).filter((entity) => !gone.has(entity));
  const summary = `Marked as checked, with ${counted(kept.length, "entity", "entities")}`;
  commit(summary, [...deleted.flatMap(rejecting), ...checking(stretches, kept)], null);
}

/** Nobody confirms what they cannot see without being asked. @param {Stretch[]} stretches */
export function askAndCheck(stretches) {
  const unseen = entitiesIn(united(stretches)).filter((entity) => !isShown(entity));
  if (!unseen.length) return check(stretches, []);
  waiting = { stretches, unseen };
  byId("unseen-title").textContent =
    `${counted(unseen.length, "entity is", "entities are")} hidden here`;
  const names = unseen.slice(0, 50).map(sideText).join(", ");
  byId("unseen-names").textContent = unseen.length > 50 ? `${names}, …` : names;
  dialog("unseen").showModal();
}

/** Hidden notes are left as they are. @param {Block} block */
function toggle(block) {
  const pieces = visiblePieces(block);
  if (!isChecked(block)) return askAndCheck(pieces);
  commit("Marked as not checked", unchecking(pieces), null);
}

export function checkCurrent() {
  if (state.selection.length) askAndCheck(state.selection);
  else if (state.current) toggle(pieceAt(state.current.start).block);
}

export function startChecking() {
  byId("text").addEventListener("change", ({ target }) => {
    const block = target instanceof HTMLInputElement && checkboxes.get(target);
    if (!block) return;
    target.checked = isChecked(block); // it follows the decisions, and the user may yet cancel
    toggle(block);
  });
  const answers = {
    "unseen-show": showAllEntities,
    "unseen-confirm": () => check(waiting.stretches, []),
    "unseen-delete": () => check(waiting.stretches, waiting.unseen),
  };
  for (const [id, action] of Object.entries(answers)) {
    onClick(id, () => {
      dialog("unseen").close();
      action();
    });
  }
  onClick("unseen-cancel", () => dialog("unseen").close());
}
