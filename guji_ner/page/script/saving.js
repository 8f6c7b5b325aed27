// Saving and loading the corrections file, and telling the user where their work is kept.
import { combined, deletions, NO_CORRECTIONS } from "./corrections.js";
import { fileContent, parseFile } from "./corrections_file.js";
import { data } from "./data.js";
import { byId, control, counted, dialog, make, onClick, say, warn } from "./dom.js";
import { beginWith, commit } from "./history.js";
import { on, state } from "./state.js";
import { isOwnKey, restore, store } from "./storage.js";
import { textLength } from "./text.js";

let isStored = true;
let savedToFile = NO_CORRECTIONS;

/** After the page itself, which the user named. */
function downloadName() {
  let name = location.protocol === "data:" ? "" : (location.pathname.split("/").pop() ?? "");
  try {
    name = decodeURIComponent(name);
  } catch {
    // A % that escapes nothing is part of the name.
  }
  const isPage = /.\.html?$/i.test(name);
  const stem = (isPage ? name : (data.files[0]?.name ?? "")).replace(/^.*[/\\]|\.\w+$/gs, "");
  return `${stem.replace(/[^\p{L}\p{N}._-]+/gu, "_") || "text"}.corrections.json`;
}

const nextStep = () => `guji-ner correct TAGGED ${downloadName()} --output CORRECTED`;

/** @param {import("./corrections.js").Corrections} corrections */
function summaryOf(corrections) {
  const { entities, checked } = corrections;
  const characters = checked.reduce((sum, { start, end }) => sum + end - start, 0);
  const parts = [counted(entities.length + deletions(corrections).length, "decision")];
  if (characters) parts.push(`${characters} of ${textLength} characters checked`);
  return parts.join(", ");
}

function isEmpty({ entities, rejected, checked } = state.corrections) {
  return !entities.length && !rejected.length && !checked.length;
}

const isAtRisk = () => !isStored && !isEmpty() && state.corrections !== savedToFile;

function showProgress() {
  const kept = state.corrections === savedToFile ? "saved to a file" : "kept in this browser";
  const work = isEmpty()
    ? "Select text to add an entity. Click one to change it. Tick a passage once it is right."
    : `${summaryOf(state.corrections)}${isStored ? `, ${kept}` : ""}.`;
  const warning =
    " This browser cannot store your work, so it is lost on a reload unless you save it.";
  byId("progress").replaceChildren(work, isStored ? "" : make("strong", "warning", warning));
}

export function save() {
  if (isEmpty()) return say("There are no corrections to save yet.");
  const blob = new Blob([fileContent(state.corrections)], { type: "application/json" });
  const link = Object.assign(make("a"), {
    href: URL.createObjectURL(blob),
    download: downloadName(),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  savedToFile = state.corrections;
  say("Saved. Next, with the file that this page was made from: ", make("code", "", nextStep()));
  showProgress();
}

/** @param {File} file */
async function load(file) {
  let loaded;
  try {
    loaded = parseFile(await file.text());
  } catch (error) {
    return warn(`${file.name} is not loaded: ${error instanceof Error ? error.message : error}.`);
  }
  const { corrections, refused } = loaded;
  const summary = `Loaded ${summaryOf(corrections)} from ${file.name}`;
  if (!isEmpty(corrections)) commit(summary, combined(state.corrections, corrections), null);
  else say(`${file.name} has no corrections.`);
  if (refused.length) {
    const outcome = isEmpty(corrections) ? `${file.name} is not loaded` : `${summary}, but not all`;
    const files = refused.join(", ");
    warn(`${outcome}: the corrections to ${files} were made on another text, and are refused.`);
  }
}

function takeFromStorage() {
  const { corrections, works, unreadable } = restore();
  beginWith(corrections);
  isStored &&= works;
  showProgress();
  if (!isEmpty()) say("Your earlier corrections are restored from this browser.");
  if (unreadable.length)
    warn(`What this browser kept for ${unreadable.join(", ")} cannot be read.`);
}

export function startSaving() {
  byId("next-step").textContent = nextStep();
  onClick("save", save);
  onClick("load", () => control("corrections-file").click());
  control("corrections-file").addEventListener("change", async () => {
    const input = control("corrections-file");
    for (const file of [...(input.files ?? [])]) await load(file);
    input.value = ""; // so that the same file can be chosen again
  });
  onClick("discard", () => {
    dialog("help").close();
    if (!isEmpty())
      commit("Discarded all corrections, which Undo brings back", NO_CORRECTIONS, null);
  });
  addEventListener("beforeunload", (event) => isAtRisk() && event.preventDefault());
  // Another tab has corrected the same text. Without this, each would overwrite the other's work.
  addEventListener("storage", ({ key }) => isOwnKey(key) && !isAtRisk() && takeFromStorage());
  takeFromStorage();
  on("corrections", () => {
    isStored = store(state.corrections);
    showProgress();
  });
}
