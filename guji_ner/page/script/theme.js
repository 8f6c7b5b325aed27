// The light and the dark theme.
import { byId, onClick } from "./dom.js";

const THEME_KEY = "guji-ner theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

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

export function startTheme() {
  followTheme();
  prefersDark.addEventListener("change", followTheme);
  onClick("theme", switchTheme);
}
