// Searching lists of stretches that are in order.
/** @import { Stretch } from "./data.js" */

/**
 * The first index at which `isPast` holds, given that it then holds to the end.
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {(item: Item) => boolean} isPast
 */
export function firstIndex(items, isPast) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The last that starts at or before a position.
 * @template {{start: number}} Item
 * @param {Item[]} items
 * @param {number} position
 */
export function itemAt(items, position) {
  return items[firstIndex(items, (item) => item.start > position) - 1];
}

/**
 * @template {Stretch} Item
 * @param {Item[]} items These do not overlap each other.
 * @param {Stretch} stretch
 */
export function overlapping(items, { start, end }) {
  const first = firstIndex(items, (item) => item.end > start);
  let last = first;
  while (last < items.length && items[last].start < end) last++;
  return items.slice(first, last);
}

/** @param {Stretch[]} items These do not overlap each other. @param {Stretch} stretch */
export function anyOverlaps(items, { start, end }) {
  const first = firstIndex(items, (item) => item.end > start);
  return first < items.length && items[first].start < end;
}

/**
 * @template {Stretch} Item
 * @param {Item[]} items In the order of `byEdges`.
 * @param {Stretch} stretch
 * @returns {Item | undefined}
 */
export function withEdges(items, stretch) {
  const found = items[firstIndex(items, (item) => byEdges(item, stretch) >= 0)];
  return found && sameEdges(found, stretch) ? found : undefined;
}

/** @param {Stretch} a @param {Stretch} b */
export const byEdges = (a, b) => a.start - b.start || a.end - b.end;

/** @param {Stretch} a @param {Stretch} b */
export const sameEdges = (a, b) => a.start === b.start && a.end === b.end;

/** @param {Stretch} outer @param {Stretch} inner */
export const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;

/** @param {Stretch} stretch */
export const edgesOf = ({ start, end }) => ({ start, end });

/** The same characters as the fewest stretches, in order. @param {Stretch[]} stretches */
export function united(stretches) {
  /** @type {Stretch[]} */
  const joined = [];
  for (const { start, end } of [...stretches].sort(byEdges)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** What is left of a stretch. @param {Stretch} stretch @param {Stretch[]} holes As `united`. */
export function without(stretch, holes) {
  const parts = [];
  let start = stretch.start;
  for (const hole of overlapping(holes, stretch)) {
    if (start < hole.start) parts.push({ start, end: hole.start });
    start = hole.end;
  }
  if (start < stretch.end) parts.push({ start, end: stretch.end });
  return parts;
}

/** How many characters two stretches share. @param {Stretch} a @param {Stretch} b */
export const overlap = (a, b) => Math.max(Math.min(a.end, b.end) - Math.max(a.start, b.start), 0);

/**
 * A search for those of some stretches that overlap another. They may overlap each other.
 * @template {Stretch} Item
 * @param {Item[]} items
 * @returns {(stretch: Stretch) => Item[]}
 */
export function overlapsAmong(items) {
  const inOrder = [...items].sort(byEdges);
  let furthest = 0;
  const reaches = inOrder.map(({ end }) => (furthest = Math.max(furthest, end)));
  return ({ start, end }) => {
    const found = [];
    let at = firstIndex(reaches, (reach) => reach > start);
    for (; at < inOrder.length && inOrder[at].start < end; at++) {
      if (inOrder[at].end > start) found.push(inOrder[at]);
    }
    return found;
  };
}
