// The file that `guji-ner correct` reads. Its offsets count from the start of each text.
/** @import { Stretch, TextFile } from "./data.js" */
/** @import { Corrections, Decision } from "./corrections.js" */
import { combined, deletions, NO_CORRECTIONS } from "./corrections.js";
import { data } from "./data.js";
import { byEdges, firstIndex, overlapping, united } from "./stretches.js";
import { isInOnePassage, nameOf } from "./text.js";
import { isLabel } from "./types.js";

const FORMAT = "guji-ner corrections";
const VERSION = 1;

/**
 * One text's part of the file, or null if it has none.
 * @param {Corrections} corrections
 * @param {TextFile} file
 */
export function recordOf(corrections, file) {
  /** @param {Stretch} stretch */
  const offsets = ({ start, end }) => ({
    start: Math.max(start, file.start) - file.start,
    end: Math.min(end, file.end) - file.start,
  });
  const [first, last] = [file.start, file.end].map((position) =>
    firstIndex(corrections.rejected, (stretch) => stretch.start >= position),
  );
  const entities = overlapping(corrections.entities, file).map((entity) => {
    const { label, identity, byChecking } = entity;
    return { ...offsets(entity), name: nameOf(entity), label, identity, byChecking };
  });
  const rejected = corrections.rejected
    .slice(first, last)
    .map((stretch) => ({ ...offsets(stretch), name: nameOf(stretch) }));
  const checked = file.start < file.end ? overlapping(corrections.checked, file).map(offsets) : [];
  if (!entities.length && !rejected.length && !checked.length) return null;
  return { file: file.name, fingerprint: file.fingerprint, entities, rejected, checked };
}

/** @param {Corrections} corrections */
export function fileContent(corrections) {
  const needed = {
    entities: corrections.entities.map((entity) => ({ ...entity, byChecking: undefined })),
    rejected: deletions(corrections),
    checked: corrections.checked,
  };
  const texts = data.files.map((file) => recordOf(needed, file)).filter(Boolean);
  const json = JSON.stringify({ format: FORMAT, format_version: VERSION, texts });
  // A line for each decision. Within a string a quotation mark is escaped, so none is matched.
  return `{\n${json.slice(1).replace(/\{"(start|file)":/g, "\n$&")}\n`;
}

/**
 * Throws an error, worded for the user, if anything in the file is wrong.
 * @param {string} content
 * @returns {{corrections: Corrections, refused: string[]}} With the texts that the page lacks.
 */
export function parseFile(content) {
  let parsed;
  try {
    parsed = JSON.parse(content);
  } catch {
    throw new Error("it is not JSON");
  }
  if (parsed?.format !== FORMAT) throw new Error("it is not a file of guji-ner corrections");
  const version = parsed.format_version;
  if (!Number.isInteger(version) || version < 1) throw new Error("it has no format_version");
  if (version > VERSION) {
    throw new Error(
      `its format_version ${version} is newer than this page, which reads ${VERSION}`,
    );
  }
  if (!Array.isArray(parsed.texts)) throw new Error("it has no list of texts");

  let corrections = NO_CORRECTIONS;
  const refused = [];
  for (const record of parsed.texts) {
    if (typeof record?.fingerprint !== "string") throw new Error("a text has no fingerprint");
    const alike = data.files.filter((file) => file.fingerprint === record.fingerprint);
    const file = alike.find(({ name }) => name === record.file) ?? alike[0];
    if (file) corrections = combined(corrections, parseRecord(record, file));
    else refused.push(String(record.file ?? "a text without a name"));
  }
  return { corrections, refused };
}

/**
 * The way back from `recordOf`.
 * @param {any} record
 * @param {TextFile} file
 * @returns {Corrections}
 */
export function parseRecord(record, file) {
  /** @param {string} problem */
  const fault = (problem) => new Error(`in ${file.name}, ${problem}`);

  /** @param {string} key @returns {any[]} */
  function list(key) {
    if (!Array.isArray(record[key] ?? [])) throw fault(`"${key}" is not a list`);
    return record[key] ?? [];
  }

  /** @param {any} item */
  function stretchOf(item) {
    const { start, end } = item ?? {};
    const areWhole = Number.isInteger(start) && Number.isInteger(end);
    if (!areWhole || start < 0 || start >= end || file.start + end > file.end) {
      throw fault(`${start}–${end} is not a stretch of the text`);
    }
    return { start: file.start + start, end: file.start + end };
  }

  /** @param {any} item */
  function namedStretchOf(item) {
    const stretch = stretchOf(item);
    if (nameOf(stretch) !== item.name) throw fault(`${item.start}–${item.end} is not ${item.name}`);
    if (!isInOnePassage(stretch)) throw fault(`${item.name} is not within one passage`);
    return stretch;
  }

  /** @param {any} item @returns {Decision} */
  function decisionOf(item) {
    const stretch = namedStretchOf(item);
    const { label, identity } = item;
    if (!isLabel(label)) throw fault(`the type of ${item.name} is not one word other than O`);
    if (typeof (identity ?? "") !== "string")
      throw fault(`the identity of ${item.name} is no text`);
    return { ...stretch, label, identity, byChecking: item.byChecking === true || undefined };
  }

  const entities = list("entities").map(decisionOf).sort(byEdges);
  const clash = entities.find((entity, index) => index && entity.start < entities[index - 1].end);
  if (clash) throw fault(`${nameOf(clash)} overlaps another entity`);
  return {
    entities,
    rejected: list("rejected").map(namedStretchOf).sort(byEdges),
    checked: united(list("checked").map(stretchOf)),
  };
}
