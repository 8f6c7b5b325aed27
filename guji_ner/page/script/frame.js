// The theme, the help, and folding the index and the options away.
import { byId, dialog, onClick } from "./dom.js";
import { focusCurrent } from "./scrolling.js";

const THEME_KEY = "guji-ner theme";
const narrow = matchMedia("(max-width: 45rem)");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** At its title, or a small screen would scroll down to the first button. */
export function openHelp() {
  dialog("help").showModal();
  // Not by `autofocus`: the browser also tries that while loading, and warns if a key came first.
  byId("help-title").focus();
}

/** @param {string} buttonId @param {boolean} isOpen */
function unfold(buttonId, isOpen) {
  const button = byId(buttonId);
  button.setAttribute("aria-expanded", String(isOpen));
  byId(button.getAttribute("aria-controls") ?? "").hidden = !isOpen;
}

export const showIndexPanel = () => unfold("fold-index", true);

/** On a phone the index and the details share one place. */
export function makeRoomForDetails() {
  if (!narrow.matches) return;
  unfold("fold-index", false);
  unfold("fold-options", false);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", String(isDark));
}

function followTheme() {
  let chosen = null;
  try {
    chosen = localStorage.getItem(THEME_KEY);
  } catch {
    // Without storage, the system's theme is the only one known.
  }
  setTheme(chosen ? chosen === "dark" : prefersDark.matches);
}

function switchTheme() {
  const isDark = document.documentElement.dataset.theme !== "dark";
  setTheme(isDark);
  try {
    if (isDark === prefersDark.matches) localStorage.removeItem(THEME_KEY);
    else localStorage.setItem(THEME_KEY, isDark ? "dark" : "light");
  } catch {
    // The choice then lasts until the page is closed.
  }
}

export function startFrame() {
  document.body.classList.remove("without-script");
  for (const id of ["fold-index", "fold-options"]) {
    const isShort = id === "fold-options" && innerHeight < 480;
    unfold(id, !narrow.matches && !isShort);
    narrow.addEventListener("change", () => unfold(id, !narrow.matches));
    onClick(id, () => {
      const wasOpen = byId(id).getAttribute("aria-expanded") === "true";
      makeRoomForDetails();
      unfold(id, !wasOpen);
    });
  }
  followTheme();
  prefersDark.addEventListener("change", followTheme);
  onClick("theme", switchTheme);
  onClick("skip", focusCurrent);
  onClick("open-help", openHelp);
  onClick("close-help", () => dialog("help").close());
}
