// Citing a stretch of the text.
/** @import { Keys, Stretch } from "./data.js" */
import { data } from "./data.js";
import { firstIndex } from "./stretches.js";
import { fileAt } from "./text.js";

/** @typedef {Stretch & {keys?: Keys}} Cited */

/** @param {Cited} cited */
function placeOf({ start, keys = {} }) {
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

/** @param {Cited} cited */
export function citation(cited) {
  const { file, titles, reference } = placeOf(cited);
  return [file, ...titles, reference].join(", ");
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
