// The mentions of one person, place or date, as the index lists them.
/** @import { Entity, Keys } from "./data.js" */
import { folded } from "./occurrences.js";

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {string} name The identity, or else the first form.
 * @property {string} label
 * @property {Set<string>} forms
 * @property {Keys} keys Those of its first mention.
 * @property {Entity[]} mentions
 */

/** In the order in which they first appear. @param {Entity[]} entities @returns {Group[]} */
export function grouped(entities) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const entity of entities) {
    let group = groups.get(entity.group);
    if (!group) {
      const { label, keys } = entity;
      const name = keys.identity ?? entity.name;
      group = { key: entity.group, name, label, forms: new Set(), keys, mentions: [] };
      groups.set(group.key, group);
    }
    group.forms.add(entity.name);
    if (entity.pair?.predicted) group.forms.add(entity.pair.predicted.name);
    group.mentions.push(entity);
  }
  return [...groups.values()];
}

/** @param {Group[]} groups @param {string} query Part of any form, or a whole id. */
export function matching(groups, query) {
  const wanted = folded(query);
  if (!wanted) return groups;
  return groups.filter(
    ({ name, forms, keys }) =>
      keys.id === wanted || [name, ...forms].some((form) => folded(form).includes(wanted)),
  );
}

/** The year, month and day of a date's beginning. Year 0 is 1 BC. @param {Keys} keys */
function firstDay({ from, to }) {
  const parts = /^([-+]?\d+)(?:-(\d\d))?(?:-(\d\d))?/.exec(from ?? to ?? "");
  return parts?.slice(1).map((part) => Number(part ?? 0));
}

/** Such as "AD 583" or "119 BC", and empty for what has no date. @param {Keys} keys */
export function yearText(keys) {
  const year = firstDay(keys)?.[0];
  if (year === undefined) return "";
  return year > 0 ? `AD ${year}` : `${1 - year} BC`;
}

/** @param {Group[]} groups As they first appear. @param {string} order */
export function sorted(groups, order) {
  if (order === "appearance") return groups;
  const byFrequency = [...groups].sort((a, b) => b.mentions.length - a.mentions.length);
  if (order !== "year") return byFrequency;
  const dated = byFrequency.map((group) => {
    const [year, month, day] = firstDay(group.keys) ?? [1e9, 0, 0]; // the undated come last
    return { group, time: 10000 * year + 100 * month + day };
  });
  return dated.sort((a, b) => a.time - b.time).map(({ group }) => group);
}
