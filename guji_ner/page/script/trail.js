// Next, previous and "6 of 43": going through all names, the mentions of one, or what was found.
/** @import { Fact, Stretch } from "./data.js" */
import { readingPosition } from "./bookmark.js";
import { byId, onClick, say } from "./dom.js";
import { rankOf } from "./layout.js";
import { reveal } from "./scrolling.js";
import { on, setCurrent, state } from "./state.js";
import { firstIndex, sameEdges } from "./stretches.js";
import { textLength } from "./text.js";

/**
 * @typedef {object} Trail
 * @property {(direction: 1 | -1) => void} step
 * @property {() => string} describe
 * @property {(stretch: Stretch) => boolean} holds Whether it goes on when the user clicks there.
 * @property {() => void} [leave]
 */

/** @param {Stretch} stretch @param {Fact} [fact] If these are its words. */
export function goTo(stretch, fact) {
  // Elsewhere than in a field, a selection would now be at odds with what is current.
  if (byId("text").contains(getSelection()?.anchorNode ?? null)) getSelection()?.removeAllRanges();
  setCurrent(stretch, [], fact);
  reveal();
}

/**
 * @param {string} title
 * @param {() => Stretch[]} findStops In the order of reading.
 * @param {() => number} firstRank Where to begin, if nothing is current.
 * @returns {Trail}
 */
export function trailThrough(title, findStops, firstRank = () => 0) {
  /** @type {Stretch[]} */
  let found = [];
  /** @type {unknown} */
  let foundAmong;
  function stops() {
    if (foundAmong !== state.shown) [found, foundAmong] = [findStops(), state.shown];
    return found;
  }
  /** @param {Stretch | null} stretch */
  const indexOf = (stretch) => (stretch ? stops().findIndex((s) => sameEdges(s, stretch)) : -1);

  return {
    step(direction) {
      const all = stops();
      if (!all.length) return say("There is nothing to go to.");
      let index = indexOf(state.current);
      if (index >= 0) {
        index += direction;
      } else {
        const rank = state.current ? rankOf(state.current.start) : firstRank();
        index = firstIndex(all, (stop) => rankOf(stop.start) >= rank) - (direction < 0 ? 1 : 0);
      }
      goTo(all[(index + all.length) % all.length]);
    },
    describe() {
      const index = indexOf(state.current);
      return index < 0 ? "" : `${index + 1} of ${stops().length} · ${title}`;
    },
    holds: (stretch) => indexOf(stretch) >= 0,
  };
}

export const ALL_NAMES = trailThrough(
  "all names",
  () => state.shown,
  () => (textLength ? rankOf(readingPosition()) : 0),
);

let trail = ALL_NAMES;

/** @param {Trail} next */
export function follow(next) {
  const left = trail;
  trail = next;
  if (left !== next) left.leave?.();
  showCounter();
}

/** @param {1 | -1} direction */
export const step = (direction) => trail.step(direction);

/** For a name that the user has picked in the text. @param {Stretch} stretch */
export function pick(stretch) {
  if (!trail.holds(stretch)) follow(ALL_NAMES);
  setCurrent(stretch);
}

function showCounter() {
  byId("counter").textContent = byId("counter").title = trail.describe();
}

export function startTrail() {
  onClick("next", () => step(1));
  onClick("previous", () => step(-1));
  on("current", showCounter);
  on("entities", showCounter);
}
