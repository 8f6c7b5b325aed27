// Making an entity current by a click, a tap or the focus, and any other text by selecting it.
import { byId } from "./dom.js";
import { makeRoomForDetails } from "./frame.js";
import { markElements, textNodes } from "./painting.js";
import { reveal } from "./scrolling.js";
import { selectedRuns } from "./selection.js";
import { setCurrent, state } from "./state.js";
import { overlapping, sameEdges } from "./stretches.js";
import { passageAt } from "./text.js";
import { pick } from "./trail.js";

// Details that opened under a pressed button would move the text that is being selected.
let isPressed = false;

/** @param {EventTarget | null} target */
function pickMark(target) {
  const mark = target instanceof Element && markElements.get(target);
  if (!mark) return;
  pick(mark.target);
  reveal();
}

/** Whether there is a selection in the text. */
function takeSelection() {
  const runs = selectedRuns();
  if (!runs.length) return false;
  const isTaken =
    runs.length === state.selection.length &&
    runs.every((run, index) => sameEdges(run, state.selection[index]));
  if (isTaken) return true;
  // A name passes over the notes that interrupt it, and over one that the selection ends in.
  const lead = runs.find((run) => !run.piece.isNote) ?? runs[0];
  const passage = passageAt(lead.start);
  const own = runs.filter((run) => passageAt(run.start) === passage);
  makeRoomForDetails();
  setCurrent({ start: lead.start, end: own[own.length - 1].end }, runs);
  return true;
}

export function startPointing() {
  const main = byId("text");
  main.addEventListener("mousedown", () => (isPressed = true));
  addEventListener("mouseup", () => {
    if (isPressed) takeSelection();
    isPressed = false;
  });
  addEventListener("dragend", () => (isPressed = false));
  main.addEventListener("contextmenu", () => (isPressed = false));

  main.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || target.closest("button, label, summary")) return;
    if (takeSelection()) return;
    if (markElements.has(target)) {
      makeRoomForDetails();
      pickMark(target);
    } else if (target.matches(".deleted")) {
      const part = target.firstChild && textNodes.get(target.firstChild);
      makeRoomForDetails();
      if (part) pick(overlapping(state.outcome.deleted, part)[0]);
    } else if (state.selection.length) {
      setCurrent(null);
    }
  });
  main.addEventListener("focusin", ({ target }) => {
    // The page itself focuses the mark that it has made current.
    if (!isPressed && target instanceof Element && !target.matches(".current")) pickMark(target);
  });

  // A finger's handles and the keyboard change a selection without any mouse button.
  let timer = 0;
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(() => isPressed || takeSelection(), 120);
  });
}
