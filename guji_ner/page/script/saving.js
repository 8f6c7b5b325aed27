// Saving and loading the corrections file, and telling the user where their work is kept.
/** @import { Decision } from "./decisions.js" */
import { openConflicts } from "./conflicts.js";
import { fileContent, parseFile } from "./corrections_file.js";
import { data } from "./data.js";
import { CHECKED, isRejection, signature, standing, WITHDRAWN } from "./decisions.js";
import { byId, control, counted, dialog, make, onClick, say, warn } from "./dom.js";
import { takeTypedPerson } from "./editor.js";
import { givenDecisions } from "./entities.js";
import { setCorrecting } from "./frame.js";
import { transfer } from "./history.js";
import { on, refresh, state } from "./state.js";
import { ANOTHER_TAB, EARLIER_VISIT } from "./storage.js";
import { anyOverlaps, united } from "./stretches.js";
import { textLength } from "./text.js";
import { followStore, work } from "./work.js";

/** @type {Decision[] | null} */
let savedToFile = null;
const givenIds = new Set(givenDecisions.map(({ id }) => id));

/** That of the page itself, which the user named, if it is known. */
function pageName() {
  let name = location.protocol === "data:" ? "" : (location.pathname.split("/").pop() ?? "");
  try {
    name = decodeURIComponent(name);
  } catch {
    // A % that escapes nothing is part of the name.
  }
  return /.\.html?$/i.test(name) ? name : undefined;
}

/** @param {string} ending */
function fileName(ending) {
  const stem = (pageName() ?? data.files[0]?.name ?? "").replace(/^.*[/\\]|\.\w+$/gs, "");
  return `${stem.replace(/[^\p{L}\p{N}._-]+/gu, "_").replace(/^-/, "_") || "text"}.${ending}`;
}

/** The page holds its documents, so it is all that `correct` needs beside the saved file. */
function nextStep() {
  const name = pageName()?.replace(/^-/, "./-") ?? "PAGE.html";
  // In double quotes every shell leaves a name as it is, unless it has one of these.
  const quoted = /["$`\\!%]/.test(name) ? `'${name.replaceAll("'", "'\\''")}'` : `"${name}"`;
  const page = /^[\p{L}\p{N}./_-]+$/u.test(name) ? name : quoted;
  const [corrections, output] = ["corrections.json", "corrected.html"].map(fileName);
  return `guji-ner correct ${page} ${corrections} --output ${output}`;
}

/** Empty if they come to nothing. One name counts once. @param {Decision[]} decisions */
function summaryOf(decisions) {
  const checked = united(decisions.filter(({ about }) => about === CHECKED));
  const onNames = decisions.filter(({ about, replaces }) =>
    about === WITHDRAWN ? replaces.some((id) => givenIds.has(id)) : about !== CHECKED,
  );
  const stated = onNames.filter((decision) => !isRejection(decision));
  const taken = united(stated);
  const deletions = onNames.filter((each) => isRejection(each) && !anyOverlaps(taken, each));
  const names = new Set([...stated, ...deletions].map(({ start, end }) => `${start} ${end}`)).size;
  const characters = checked.reduce((sum, { start, end }) => sum + end - start, 0);
  if (!characters) return names ? counted(names, "decision") : "";
  return `${counted(names, "decision")}, ${characters} of ${textLength} characters checked`;
}

/** Those that stand and did not come with the page. */
function newDecisions() {
  const given = new Set(givenDecisions);
  return state.outcome.decisions.filter((decision) => !given.has(decision));
}

const isSaved = () => state.outcome.decisions === savedToFile;
const isAtRisk = () => !work.isStored && !isSaved() && newDecisions().length > 0;

function showProgress() {
  const summary = summaryOf(newDecisions());
  const kept = isSaved() ? ", saved to a file" : work.isStored ? ", kept in this browser" : "";
  const progress = summary
    ? `${summary}${kept}.`
    : "Select text to add an entity. Click one to change it. Tick a passage once it is right.";
  const warning =
    " This browser cannot store your work, so it is lost on a reload unless you save it.";
  byId("progress").replaceChildren(
    progress,
    work.isStored ? "" : make("strong", "warning", warning),
  );
}

export function save() {
  takeTypedPerson();
  followStore(ANOTHER_TAB);
  const { decisions, conflicts } = state.outcome;
  if (!decisions.length) return say("There are no corrections to save yet.");
  const blob = new Blob([fileContent(decisions)], { type: "application/json" });
  const link = Object.assign(make("a"), {
    href: URL.createObjectURL(blob),
    download: fileName("corrections.json"),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  savedToFile = decisions;
  showProgress();
  if (!conflicts.length) {
    return say("Saved. Put it beside this page, and run ", make("code", "", nextStep()));
  }
  warn(
    `Saved, with both sides of ${counted(conflicts.length, "conflict")}. Settle and save again.`,
  );
}

/** @param {File} file */
async function load(file) {
  setCorrecting(true);
  let loaded;
  try {
    loaded = parseFile(await file.text(), file.name);
  } catch (error) {
    return warn(`${file.name} is not loaded: ${error instanceof Error ? error.message : error}.`);
  }
  const { decisions, refused } = loaded;
  const present = state.outcome.decisions;
  const known = new Set(present.map(signature));
  const added = standing([...present, ...decisions]).filter((each) => !known.has(signature(each)));
  const summary = `Loaded ${summaryOf(added) || "only withdrawals"} from ${file.name}`;
  if (added.length) transfer(summary, added);
  else if (!decisions.length) say(`${file.name} has no corrections.`);
  else say(`${file.name} changes nothing: its decisions are here already, or have been replaced.`);
  if (refused.length) {
    warn(
      `${added.length ? `${summary}, but not all` : `${file.name} is not loaded`}: ` +
        `the corrections to ${refused.join(", ")} were made on another text, and are refused. ` +
        "If the text has only been emended since, `guji-ner correct` can find their places.",
    );
  }
  if (added.length) openConflicts();
}

/** @param {string} origin */
function restore(origin) {
  const unreadable = followStore(origin);
  if (unreadable.length)
    warn(`What this browser kept for ${unreadable.join(", ")} cannot be read.`);
  return !unreadable.length;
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
    if (!work.decisions.length) return;
    transfer("Discarded all corrections, which Undo brings back", [], work.decisions);
  });
  addEventListener("beforeunload", (event) => isAtRisk() && event.preventDefault());
  addEventListener("storage", ({ key }) => key?.includes("corrections") && restore(ANOTHER_TAB));
  on("decisions", showProgress);

  const atFirst = state.outcome;
  if (restore(EARLIER_VISIT) && summaryOf(newDecisions())) {
    setCorrecting(true);
    say("Your earlier corrections are restored from this browser.");
  }
  if (state.outcome !== atFirst) return;
  refresh();
  showProgress();
}
