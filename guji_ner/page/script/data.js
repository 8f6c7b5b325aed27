// What Python says of the text, as content.py writes it, and the types that all modules share.
// Offsets are positions: they count the characters of all the files' running texts in a row,
// without whitespace and variation selectors.

/**
 * @typedef {{start: number, end: number}} Stretch
 *
 * @typedef {object} Keys What is known of an entity beside its type and score.
 * @property {string} [identity]
 * @property {string} [scope] Set if the identity means this person only in one file or record.
 * @property {string} [id]
 * @property {string} [from]
 * @property {string} [to]
 * @property {string} [reign]
 * @property {string} [basis]
 * @property {string} [ref]
 * @property {string} [chapter]
 * @property {string} [heading]
 * @property {boolean} [decided] A person added, changed or confirmed it.
 * @property {boolean} [seen] Of a gold entity: the training data has its name.
 *
 * @typedef {object} Entity
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} name
 * @property {number | null} score
 * @property {Keys} keys
 * @property {number} rank Its place in the order of reading.
 * @property {boolean} inNote
 * @property {string} group The same for all mentions of one person, place or date.
 * @property {Pair} [pair] On the score page, where an entity stands for a gold one and its answer.
 *
 * @typedef {{gold?: Entity, predicted?: Entity, kind: string}} Pair
 *
 * @typedef {object} Fact What some words say of a life. docs/lives.md explains the keys.
 * @property {number} start
 * @property {number} end
 * @property {string} person
 * @property {string} kind
 * @property {string} value
 * @property {string} [scope] As an entity's.
 * @property {string} [when] A day if the text gives the day, and else the year or the years.
 * @property {string} [from]
 * @property {string} [to]
 * @property {string} [precision]
 * @property {string} [not_before]
 * @property {string} [not_after]
 * @property {string} [relation]
 * @property {string} [term]
 * @property {string} [verb]
 * @property {string} [place]
 * @property {string} [manner]
 * @property {string} [basis]
 * @property {boolean} [from_age]
 * @property {boolean} [decided]
 * @property {boolean} [isRejected]
 *
 * @typedef {object} EntityType
 * @property {string} label
 * @property {string} english
 * @property {string} chinese
 * @property {string} kind "person", "place", "date", or another word.
 * @property {number} colour
 * @property {boolean} isPresent
 *
 * @typedef {object} TextFile
 * @property {string} name
 * @property {string} heading
 * @property {string} title That of its book, or empty.
 * @property {[start: number, title: string][]} chapters
 * @property {[start: number, person: string][]} lives
 * @property {[position: number, spelling: string][]} glyphs What the source has for each 〓.
 * @property {string} fingerprint
 * @property {number} start
 * @property {number} end
 * @property {string[]} passages
 * @property {[pieces: PieceRow[], headingLevel: number, continues: boolean][]} blocks
 * @property {[start: number, reference: string | number, titles: number][]} places
 * @property {[start: number, name: string][]} pages
 *
 * @typedef {[start: number, end: number, isNote: boolean]} PieceRow
 * @typedef {[start: number, end: number, label: string, score: number | null, keys: number]} Row
 * @typedef {[
 *   start: number, end: number, about: string, value: string | null, id: string, replaces: string[]
 * ]} DecisionRow
 *
 * @typedef {object} Data
 * @property {TextFile[]} files
 * @property {Row[]} entities
 * @property {Row[]} gold
 * @property {string[][]} titles
 * @property {Keys[]} keys
 * @property {Row[]} overruled
 * @property {DecisionRow[]} decisions
 * @property {{ends: number[], marks: string[]}} pauses
 * @property {[number, number, person: string, kind: string, value: unknown, keys: {}][]} facts
 * @property {{kinds: string[], keys: string[], relations: string[]}} vocabulary Of facts.
 * @property {EntityType[]} types
 * @property {number} colours
 * @property {string} skipped A pattern for the characters that have no position.
 * @property {Record<string, string>} forms The common form of each variant character.
 * @property {{sets: Stretch[], labels: string[], kinds: string[]} | null} comparison
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
