// The list of chapters, headings and lives, which follows the reader.
/** @import { TextFile } from "./data.js" */
/** @import { Block } from "./layout.js" */
import { readingPosition, scrollTo } from "./bookmark.js";
import { data } from "./data.js";
import { byId, chinese, make, scrollWithin } from "./dom.js";
import { makeRoomForDetails, withoutContents } from "./frame.js";
import { blocks, rankOf } from "./layout.js";
import { folded } from "./occurrences.js";
import { fileTitle } from "./places.js";
import { on } from "./state.js";
import { firstIndex } from "./stretches.js";
import { fileAt, nameOf } from "./text.js";

const MOST_AT_ONCE = 300; // in a longer list, only the file that is being read shows its parts
const LINE_PIXELS = 60; // shown above a life that begins within a paragraph

/** @typedef {{start: number, title: string, kind: string, button?: HTMLElement}} Entry */

/** @type {Map<TextFile, {entries: Entry[], item: HTMLElement}>} The file's own entry is the first. */
const listed = new Map();
let showsAll = true;
/** @type {Entry | undefined} The one that was last chosen. The text may be too short to top it. */
let chosen;
let chosenAt = 0;

/** @param {Block} block */
const mainText = ({ pieces }) =>
  pieces.map((piece) => (piece.isNote ? "" : nameOf(piece))).join("");

/**
 * One with nothing beneath it is left out, as are the lines of a book's own table of contents.
 * @param {Block[]} own
 * @returns {Entry[]}
 */
function headings(own) {
  const titles = own.map((block) => (block.level ? mainText(block) : ""));
  const last = new Map(titles.map((title, number) => [title, number]));
  return own.flatMap(({ level, pieces, continues }, number) => {
    const [title, next] = [titles[number], own[number + 1]];
    const leadsOn = next?.level === 0 || (next?.level > level && last.get(title) === number);
    return title && leadsOn && !continues ? { start: pieces[0].start, title, kind: "heading" } : [];
  });
}

/** @param {TextFile} file @param {Block[]} own @returns {Entry[]} */
function entriesOf(file, own) {
  const whole = { start: file.start, title: fileTitle(file), kind: "file" };
  const chapters = file.chapters
    .slice(1)
    .map(([start, title]) => ({ start, title, kind: "chapter" }));
  const lives = file.lives.map(([start, title]) => ({ start, title, kind: "life" }));
  // A print repeats the name of the book and the chapter as a heading.
  const named = [whole, ...chapters].flatMap(({ title }) =>
    [title, file.title + title].map(folded),
  );
  const isRepeated = (/** @type {Entry} */ { title }) => named.includes(folded(title));
  const parts = [...chapters, ...headings(own).filter((each) => !isRepeated(each)), ...lives];
  return [whole, ...parts.sort((a, b) => rankOf(a.start) - rankOf(b.start))];
}

/** @param {Entry} entry */
function entryItem(entry) {
  entry.button = make("button", entry.kind, chinese("", entry.title));
  entry.button.addEventListener("click", () => {
    makeRoomForDetails();
    scrollTo(entry.start, LINE_PIXELS);
    [chosen, chosenAt] = [entry, performance.now()];
    showPlace();
    byId("text").focus({ preventScroll: true });
  });
  return make("li", "", entry.button);
}

/** @param {{entries: Entry[], item: HTMLElement}} file */
function showParts({ entries, item }) {
  if (!item.querySelector("ol")) item.append(make("ol", "", ...entries.slice(1).map(entryItem)));
}

function showPlace() {
  if (performance.now() - chosenAt > 1000) chosen = undefined;
  const position = chosen?.start ?? readingPosition();
  const file = listed.get(fileAt(position));
  if (!file) return;
  if (!showsAll) {
    for (const list of byId("chapters").querySelectorAll("ol")) {
      if (list.parentElement !== file.item) list.remove();
    }
    showParts(file);
  }
  const passed = firstIndex(file.entries, ({ start }) => rankOf(start) > rankOf(position));
  const { button } = chosen ?? file.entries[Math.max(passed - 1, 0)];
  byId("chapters").querySelector("[aria-current]")?.removeAttribute("aria-current");
  button?.setAttribute("aria-current", "true");
  if (button) scrollWithin(byId("contents"), button);
}

export function startContents() {
  const byFile = new Map(data.files.map((file) => [file, /** @type {Block[]} */ ([])]));
  for (const block of blocks) byFile.get(block.file)?.push(block);
  for (const [file, own] of byFile) {
    if (!own.length) continue;
    const entries = entriesOf(file, own);
    listed.set(file, { entries, item: byId("chapters").appendChild(entryItem(entries[0])) });
  }
  const count = [...listed.values()].reduce((sum, { entries }) => sum + entries.length, 0);
  if (count < 2 || data.comparison) return withoutContents();
  showsAll = count <= MOST_AT_ONCE;
  if (showsAll) listed.forEach(showParts);
  on("place", showPlace);
  requestAnimationFrame(showPlace);
}
