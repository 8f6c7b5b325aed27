// The file that `guji-ner correct` reads. docs/corrections.md gives its format.
/** @import { Stretch, TextFile } from "./data.js" */
/** @import { Decision } from "./decisions.js" */
import { data } from "./data.js";
import {
  asItNowReads,
  callsForEntity,
  CHECKED,
  ENTITY,
  SEEN,
  SETTABLE_KEYS,
  WITHDRAWN,
} from "./decisions.js";
import { isStatementOnFact } from "./fact_decisions.js";
import { ofFirstVersion } from "./first_version.js";
import { fault, listIn, namedStretchIn, stretchIn } from "./records.js";
import { byEdges } from "./stretches.js";
import { byPassage, fileAt, isInOnePassage, nameOf } from "./text.js";
import { isLabel } from "./types.js";

const FORMAT = "guji-ner corrections";
const VERSION = 2;
const CONTEXT = 12; // characters on either side, by which `correct` finds a decision's place again
const ABOUT = [ENTITY, SEEN, CHECKED, WITHDRAWN, ...SETTABLE_KEYS];

/** A file's offsets count from the start of each text. @param {Stretch} s @param {TextFile} file */
export const inText = (s, file) => ({ start: s.start - file.start, end: s.end - file.start });

/** @param {Decision} decision @param {TextFile} file */
function recordOf(decision, file) {
  const { start, end, about, value, id, replaces } = decision;
  return {
    ...inText(decision, file),
    ...{ about, value, id, replaces: replaces.length ? replaces : undefined },
    before: nameOf({ start: Math.max(start - CONTEXT, file.start), end: start }),
    words: nameOf(decision),
    after: nameOf({ start: end, end: Math.min(end + CONTEXT, file.end) }),
  };
}

/** @param {Decision[]} decisions */
export function fileContent(decisions) {
  /** @type {Map<TextFile, object[]>} */
  const records = new Map();
  for (const decision of [...decisions].sort(byEdges)) {
    const file = fileAt(decision.start);
    if (!records.has(file)) records.set(file, []);
    records.get(file)?.push(recordOf(decision, file));
  }
  const texts = [...records].map(([{ name, fingerprint }, own]) => {
    return { file: name, fingerprint, decisions: own };
  });
  const json = JSON.stringify({ format: FORMAT, format_version: VERSION, texts });
  // A line for each decision. Within a string every quote is escaped, so none is matched.
  return `{\n${json.slice(1).replace(/\{"(start|file)":/g, "\n$&")}\n`;
}

/**
 * Throws an error, worded for the user, if anything in the file is wrong.
 * @param {string} content
 * @param {string} name
 * @returns {{decisions: Decision[], refused: string[]}} With the texts that the page lacks.
 */
export function parseFile(content, name) {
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

  const byText = [];
  const refused = [];
  for (const record of parsed.texts) {
    if (typeof record?.fingerprint !== "string") throw new Error("a text has no fingerprint");
    const alike = data.files.filter((file) => file.fingerprint === record.fingerprint);
    const file = alike.find((each) => each.name === record.file) ?? alike[0];
    if (!file) refused.push(String(record.file ?? "a text without a name"));
    else byText.push((version === 1 ? ofFirstVersion : decisionsIn)(record, file, name));
  }
  return { decisions: byText.flat(), refused };
}

/** @param {any} record @param {TextFile} file @param {string} origin */
function decisionsIn(record, file, origin) {
  return listIn(record, "decisions", file).flatMap((item) => {
    namedStretchIn(item, item?.words, file);
    return readDecision(item, file, origin);
  });
}

/**
 * One decision for each passage that the record reaches into.
 * @param {any} record
 * @param {TextFile} file
 * @param {string} origin
 * @returns {Decision[]}
 */
export function readDecision(record, file, origin) {
  const stretch = stretchIn(record, file);
  const { about, id } = record;
  const [value, replaces] = [record.value ?? null, record.replaces ?? []];
  const isWellFormed =
    typeof id === "string" && typeof (value ?? "") === "string" && Array.isArray(replaces);
  if (
    !isWellFormed ||
    !(ABOUT.includes(about) || isStatementOnFact(String(about), value || null))
  ) {
    throw fault(file, `what is said of ${nameOf(stretch)} is no decision that guji-ner knows`);
  }
  const read = { ...stretch, about, value: value || null, id, replaces: replaces.map(String) };
  if (callsForEntity(read) && !isLabel(value)) {
    throw fault(file, `the type of ${nameOf(stretch)} is not one word other than O`);
  }
  if (callsForEntity(read) && !isInOnePassage(stretch)) {
    throw fault(file, `${nameOf(stretch)} is not within one passage`);
  }
  const decision = asItNowReads(read);
  return byPassage(stretch).map((part) => ({ ...decision, ...part, origin }));
}
