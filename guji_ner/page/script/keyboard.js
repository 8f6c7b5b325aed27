// The keys. markup/dialogs.html.jinja lists them for the user.
import { closeCard } from "./card.js";
import { checkCurrent } from "./checking.js";
import { data } from "./data.js";
import { deleteEntity } from "./deciding.js";
import { byId, control } from "./dom.js";
import {
  confirmEntity,
  decideType,
  editPerson,
  move,
  previewEverywhere,
  useChosenType,
} from "./editor.js";
import { editFact } from "./fact_editor.js";
import { makeRoomForDetails, openHelp, setCorrecting } from "./frame.js";
import { redo, undo } from "./history.js";
import { markElements } from "./painting.js";
import { isReviewing, thenGoOn, toggleReview } from "./review.js";
import { save } from "./saving.js";
import { focusCurrent } from "./scrolling.js";
import { state } from "./state.js";
import { pick, step } from "./trail.js";
import { allTypes } from "./types.js";

/** @typedef {Record<string, () => void>} Actions By key, in lower case. */

/** @param {1 | -1} direction */
function walk(direction) {
  step(direction);
  focusCurrent();
}

/** @type {Actions} */
const READING = {
  "/": () => control("search").select(),
  "?": openHelp,
  n: () => walk(1),
  p: () => walk(-1),
};

/** @type {Actions} These need something to be current. */
const CORRECTING = {
  a: useChosenType,
  y: confirmEntity,
  delete: () => thenGoOn(deleteEntity),
  backspace: () => thenGoOn(deleteEntity),
  "[": () => move(-1, 0),
  "{": () => move(1, 0),
  "}": () => move(0, -1),
  "]": () => move(0, 1),
  e: previewEverywhere,
  c: checkCurrent,
};

/** A key that corrects brings up the controls. @param {(() => void) | undefined} action */
function correcting(action) {
  if (!action) return undefined;
  return () => {
    setCorrecting(true);
    action();
  };
}

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function commandOf({ key, shiftKey }) {
  if (data.comparison) return undefined;
  return correcting({ z: shiftKey ? redo : undo, y: redo, s: save }[key.toLowerCase()]);
}

/** @param {HTMLElement} target */
function openDetails(target) {
  const mark = markElements.get(target);
  if (mark) pick(mark.target);
  makeRoomForDetails();
  byId("card").focus();
}

/** @param {KeyboardEvent} event @param {HTMLElement} target @returns {(() => void) | undefined} */
function actionOf(event, target) {
  const key = event.key.toLowerCase();
  const isTyping = target.matches("#search, input:not([type])");
  // Some keyboards type brackets with AltGr, which reads as Ctrl and Alt together.
  const isAltGraph = event.getModifierState("AltGraph");
  if ((event.ctrlKey || event.metaKey) && !isAltGraph) {
    return isTyping && key !== "s" ? undefined : commandOf(event);
  }
  if (key === "escape" && target.id !== "search") {
    const goesBack = byId("card").contains(target) && (isTyping || !isReviewing());
    return goesBack ? focusCurrent : isReviewing() ? toggleReview : closeCard;
  }
  if (isTyping || target.matches("select:not(#type)") || (event.altKey && /^[a-z]/.test(key)))
    return undefined;

  const isOnText = target.matches("mark, .hit, main, body, #card");
  if (isOnText && state.current && !event.shiftKey) {
    if (key === "arrowright") return READING.n;
    if (key === "arrowleft") return READING.p;
  }
  if (key === "enter" && isOnText && isReviewing()) return CORRECTING.y;
  if ((key === "enter" || key === " ") && target.matches("mark, .hit")) {
    return () => openDetails(target);
  }
  if (data.comparison) return READING[key];
  if (key === "r") return correcting(toggleReview);
  if (key === "i") return correcting(editPerson);
  if (!state.current) return READING[key];
  const { fact } = state;
  if (fact) return key in CORRECTING ? () => editFact(fact) : READING[key];
  const type = /^[1-9]$/.test(key) && allTypes()[Number(key) - 1];
  return correcting(type ? () => decideType(type.label) : CORRECTING[key]) ?? READING[key];
}

export function startKeyboard() {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.defaultPrevented || event.isComposing || !(target instanceof HTMLElement)) return;
    if (document.querySelector("dialog[open]")) return;
    // These keys scroll whatever has the focus, and after a button has been pressed that is nothing.
    const scrolls = /^(Page|Arrow)(Up|Down)$/.test(event.key);
    if (scrolls && target.matches("body, header button"))
      byId("text").focus({ preventScroll: true });
    const action = actionOf(event, target);
    // In the list of types a letter would choose the type that begins with it.
    const wouldChoose = target.id === "type" && /^\S$/.test(event.key);
    if (action || (wouldChoose && !event.ctrlKey && !event.metaKey)) event.preventDefault();
    if (!action) return;
    // A key that is held a moment too long must not decide on entities that nobody has read.
    if (event.repeat && /^(Enter|Delete|Backspace|[yY1-9])$/.test(event.key)) return;
    action();
    // A mark that has been painted anew has lost the focus to the text as a whole.
    if (document.activeElement === byId("text")) focusCurrent();
  });
}
