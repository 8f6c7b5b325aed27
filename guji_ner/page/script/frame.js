// The panels around the text, the help, and the switch from reading to correcting.
import { data } from "./data.js";
import { byId, dialog, onClick } from "./dom.js";
import { focusCurrent, keepingPlace } from "./scrolling.js";
import { announce } from "./state.js";

// page.css has the same two widths.
const narrow = matchMedia("(max-width: 45rem)");
const wide = matchMedia("(min-width: 70rem)");

const ON_THE_LEFT = ["contents", "life"];
const PANELS = [...ON_THE_LEFT, "index-panel", "options"];

/** @param {string} id */
const buttonOf = (id) => document.querySelector(`header [aria-controls="${id}"]:not([hidden])`);

/** @param {string} id @param {boolean} isOpen */
function unfold(id, isOpen) {
  buttonOf(id)?.setAttribute("aria-expanded", String(isOpen));
  byId(id).hidden = !isOpen;
}

/** A phone has room for one panel, and a narrow window for one side. @param {string} id */
function displacedBy(id) {
  if (narrow.matches) return PANELS;
  if (wide.matches || id === "options") return [];
  return id === "index-panel" ? ON_THE_LEFT : ["index-panel"];
}

/** @param {string} id @param {boolean} isOpen */
export function showPanel(id, isOpen) {
  if (byId(id).hidden !== isOpen) return;
  keepingPlace(() => {
    if (isOpen) for (const other of displacedBy(id)) unfold(other, false);
    unfold(id, isOpen);
  });
  announce("place");
}

/** Whether a card can open unasked, without taking the place of anything else. */
export const hasRoomForPerson = () => wide.matches || !byId("life").hidden;

/** On a phone the panels and the details share one place. */
export function makeRoomForDetails() {
  if (narrow.matches) for (const id of PANELS) unfold(id, false);
}

/** For a text that has no parts to list. */
export function withoutContents() {
  unfold("contents", false);
  byId("fold-contents").hidden = true;
}

function arrange() {
  unfold("contents", wide.matches && buttonOf("contents") !== null);
  unfold("life", false);
  unfold("index-panel", !narrow.matches);
  unfold("options", !narrow.matches && innerHeight >= 480);
}

export const isCorrecting = () => document.body.classList.contains("correcting");

/** @param {boolean} isOn */
export function setCorrecting(isOn) {
  if (isOn === isCorrecting() || data.comparison) return;
  keepingPlace(() => document.body.classList.toggle("correcting", isOn));
  byId("correct").setAttribute("aria-pressed", String(isOn));
  announce("mode");
}

/** At its title, or a small screen would scroll down to the first button. */
export function openHelp() {
  dialog("help").showModal();
  // Not by `autofocus`: the browser also tries that while loading, and warns if a key came first.
  byId("help-title").focus();
}

export function startFrame() {
  document.body.classList.remove("without-script");
  arrange();
  for (const width of [narrow, wide]) width.addEventListener("change", arrange);
  for (const id of PANELS) {
    buttonOf(id)?.addEventListener("click", () => showPanel(id, byId(id).hidden));
  }
  if (!data.comparison) onClick("correct", () => setCorrecting(!isCorrecting()));
  onClick("skip", focusCurrent);
  onClick("open-help", openHelp);
  onClick("close-help", () => dialog("help").close());
  byId("text").focus({ preventScroll: true }); // so that the keys for scrolling work at once
}
