// What a query finds: names in the index, and occurrences that are in no entity on show.
/** @import { Entity, Stretch } from "./data.js" */
/** @import { Group } from "./groups.js" */
import { grouped, matching } from "./groups.js";
import { pieceAt, rankOf } from "./layout.js";
import { occurrences } from "./occurrences.js";
import { state } from "./state.js";
import { anyOverlaps, contains, itemAt, byEdges } from "./stretches.js";

/**
 * @typedef {object} Findings
 * @property {Group[]} groups
 * @property {Stretch[]} untagged
 * @property {Stretch[]} hidden Tagged, but hidden by a filter.
 */

/** @type {{among: Entity[] | null, groups: Group[]}} */
let latest = { among: null, groups: [] };

export function shownGroups() {
  if (latest.among !== state.shown) latest = { among: state.shown, groups: grouped(state.shown) };
  return latest.groups;
}

/** @param {string} query @returns {Findings} */
export function find(query) {
  const groups = matching(shownGroups(), query);
  const { showNotes, onlyDifferences } = state.filters;
  /** @type {Findings} */
  const findings = { groups, untagged: [], hidden: [] };
  const all = onlyDifferences ? [] : occurrences(query);
  if (!all.length) return findings;
  const listed = groups.flatMap((group) => group.mentions).sort(byEdges);
  for (const stretch of all) {
    if (isWithin(listed, stretch) || (!showNotes && pieceAt(stretch.start).isNote)) continue;
    findings[isWithin(state.entities, stretch) ? "hidden" : "untagged"].push(stretch);
  }
  return findings;
}

/** @param {Entity[]} entities @param {Stretch} stretch */
function isWithin(entities, stretch) {
  const entity = itemAt(entities, stretch.start);
  return entity !== undefined && contains(entity, stretch);
}

/** All that was found, in the order of reading. @param {Findings} findings */
export function stopsOf({ groups, untagged, hidden }) {
  const mentions = groups.flatMap((group) => group.mentions).sort(byEdges);
  // In 司馬相如, a mention 相如 of that man and the untagged whole are one stop.
  const others = [...untagged, ...hidden].filter((stretch) => !anyOverlaps(mentions, stretch));
  const ranked = [...mentions, ...others].map((stop) => ({ stop, rank: rankOf(stop.start) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ stop }) => stop);
}
