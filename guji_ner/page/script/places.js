// Citing a stretch of the text.
/** @import { Keys, Pair, Stretch, TextFile } from "./data.js" */
import { data } from "./data.js";
import { pieceAt } from "./layout.js";
import { firstIndex } from "./stretches.js";
import { fileAt, written } from "./text.js";

/** @typedef {Stretch & {keys?: Keys, pair?: Pair}} Cited */

/** @param {Cited} cited */
function placeOf({ start, keys = {}, pair }) {
  start = Math.min(start, pair?.predicted?.start ?? start); // as `score --mistakes` cites it
  const file = fileAt(start);
  const [from, given, titles] = file.places[firstIndex(file.places, ([at]) => at > start) - 1];
  const reference = typeof given === "number" ? `line ${given + start - from}` : given;
  const ownTitles = [...new Set([keys.chapter, keys.heading])].filter(Boolean);
  return {
    file: file.name,
    titles: ownTitles.length ? ownTitles : data.titles[titles],
    reference: keys.ref ?? reference,
  };
}

/** @param {ReturnType<typeof placeOf>} place */
const partsOf = ({ file, titles, reference }) => [file, ...titles, ...reference.split(", ")];

/** @param {Cited} cited @param {number} [last] The position at which it ends, if that is wanted. */
export function citation(cited, last) {
  const first = partsOf(placeOf(cited));
  const final = last === undefined ? first : partsOf(placeOf({ start: last, end: last + 1 }));
  const differing = final.findIndex((part, number) => part !== first[number]);
  return first.join(", ") + (differing < 0 ? "" : ` to ${final.slice(differing).join(", ")}`);
}

/** Whether its two ends are on different pages of the edition. @param {Stretch} stretch */
export function turnsPage({ start, end }) {
  const [first, last] = [start, end - 1].map(
    (at) => /^page [^,]*/.exec(placeOf({ start: at, end: at + 1 }).reference)?.[0],
  );
  return first !== last;
}

/** Its book and first chapter, or else its opening heading, or else its name. @param {TextFile} file */
export function fileTitle(file) {
  const [book, chapter = ""] = [file.title, file.chapters[0]?.[1]];
  if (book) return chapter.startsWith(book) ? chapter : `${book} ${chapter}`.trim();
  const opening = file.start < file.end ? pieceAt(file.start) : undefined;
  if (opening?.block.level) return written(opening).slice(0, 40);
  return chapter ? `${file.name} ${chapter}` : file.name;
}

// The folders that all the files are in tell none of them apart.
const sharedFolder = data.files.reduce(
  (shared, { name }) => {
    while (!name.startsWith(shared)) shared = shared.replace(/[^/\\]*.$/s, "");
    return shared;
  },
  data.files[0]?.name.replace(/[^/\\]*$/, "") ?? "",
);

/**
 * For a list: the file only if there are several, and then with its folder.
 * @param {Cited} cited
 */
export function shortCitation(cited) {
  const { file, reference } = placeOf(cited);
  if (data.files.length === 1) return reference;
  const lastFolder = sharedFolder.match(/[^/\\]*[/\\]$/)?.[0] ?? "";
  return `${lastFolder}${file.slice(sharedFolder.length)}, ${reference}`;
}
