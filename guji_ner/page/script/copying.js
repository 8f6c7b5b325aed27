// A copy is the source's text, with notes in brackets where they stand, and nothing of the layout.
// It has the model's pauses only if the user has asked for them.
/** @import { Run } from "./selection.js" */
import { control } from "./dom.js";
import { blocks } from "./layout.js";
import { withPauses } from "./pauses.js";
import { selectedRuns } from "./selection.js";
import { fillAllSheets } from "./sheets.js";
import { passageAt, spaceBefore, spelt } from "./text.js";

export function startCopying() {
  document.addEventListener("copy", (event) => {
    fillAllSheets(); // in case everything is selected just after a long book has opened
    const isInField = document.activeElement?.matches("#search, input:not([type])");
    const runs = isInField ? [] : selectedRuns();
    if (!runs.length) return;
    event.clipboardData?.setData("text/plain", textOf(runs));
    event.preventDefault();
  });
}

/** @param {Run[]} runs */
function textOf(runs) {
  const numbers = new Map(blocks.map((block, number) => [block, number]));
  const passages = runs.map((run) => passageAt(run.start));
  const isOnePassage = passages.every((passage) => passage === passages[0]);
  return runs
    .map((run, index) => {
      const { block, isNote } = run.piece;
      const previous = runs[index - 1]?.piece.block ?? block;
      const goesOn = block.continues && blocks[Number(numbers.get(block)) - 1] === previous;
      const lineBreak = block === previous || goesOn ? "" : "\n";
      // Words taken from within one note are wanted as they are.
      const needsBrackets = isNote && !isOnePassage;
      const opening = needsBrackets && passages[index - 1] !== passages[index] ? "(" : "";
      const closing = needsBrackets && passages[index + 1] !== passages[index] ? ")" : "";
      const space = index ? spaceBefore(run.start) : "";
      return lineBreak + opening + space + wordsOf(run) + closing;
    })
    .join("");
}

/** @param {Run} run */
function wordsOf(run) {
  if (!control("copy-pauses").checked) return spelt(run);
  const part = (/** @type {import("./data.js").Stretch} */ each) =>
    (run.start < each.start && each.start < run.end ? spaceBefore(each.start) : "") + spelt(each);
  return withPauses(run, part, ({ mark }) => mark).join("");
}

/** Whether it could be done. @param {HTMLElement} element */
export async function copyTextOf(element) {
  try {
    await navigator.clipboard.writeText(element.textContent ?? "");
    return true;
  } catch {
    // A page that is served without HTTPS has only the older way.
    getSelection()?.selectAllChildren(element);
    return document.execCommand("copy");
  }
}
