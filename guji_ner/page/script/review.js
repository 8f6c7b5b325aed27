// Going through the entities that nobody has decided, the least sure first.
/** @import { Entity } from "./data.js" */
/** @import { Trail } from "./trail.js" */
import { byId, onClick, say } from "./dom.js";
import { isCorrecting, makeRoomForDetails } from "./frame.js";
import { focusCurrent } from "./scrolling.js";
import { isShown, on, state } from "./state.js";
import { sameEdges, withEdges } from "./stretches.js";
import { ALL_NAMES, follow, goTo } from "./trail.js";

/** @type {Entity[]} As they were when the review began, so that its count does not shift. */
let queue = [];
let index = -1;

export const isReviewing = () => queue.length > 0;

/** @param {Entity} entity */
const isOpen = (entity) => withEdges(state.entities, entity) === entity && isShown(entity);

/** @param {number} next */
function visit(next) {
  index = next;
  goTo(queue[index]);
  focusCurrent();
}

/** @type {Trail} */
const trail = {
  step(direction) {
    if (direction < 0) return visit(Math.max(index - 1, 0));
    const next = queue.findIndex((entity, at) => at > index && isOpen(entity));
    if (next >= 0) return visit(next);
    const left = queue.filter(isOpen).length;
    follow(ALL_NAMES);
    say(`The review is at its end${left ? `, with ${left} skipped` : ""}. Save your corrections.`);
  },
  describe: () => `${index + 1} of ${queue.length} · review`,
  holds: () => true, // the user may mend a neighbour, and then go on
  leave: () => setQueue([]),
};

/** @param {Entity[]} entities */
function setQueue(entities) {
  [queue, index] = [entities, -1];
  byId("review").setAttribute("aria-pressed", String(isReviewing()));
  byId("review-keys").hidden = !isReviewing();
}

export function toggleReview() {
  if (isReviewing()) return follow(ALL_NAMES);
  const undecided = state.shown.filter(({ keys }) => !keys.decided);
  if (!undecided.length) return say("There is nothing to review: no entity on show is undecided.");
  setQueue(undecided.sort((a, b) => (a.score ?? Number.MAX_VALUE) - (b.score ?? Number.MAX_VALUE)));
  follow(trail);
  makeRoomForDetails();
  trail.step(1);
}

/** In a review, a decision leads to the next entity. @param {() => void} decide */
export function thenGoOn(decide) {
  const before = state.outcome;
  const wasEntity = state.current && withEdges(state.entities, state.current);
  decide();
  if (!isReviewing() || state.outcome === before || !wasEntity) return;
  if (isOpen(queue[index])) visit(index);
  else trail.step(1);
}

export function startReview() {
  onClick("review", toggleReview);
  on("mode", () => isReviewing() && !isCorrecting() && toggleReview());
  // Undoing a decision leads back to its entity, and the review goes on from there.
  on("current", () => {
    const { current } = state;
    const earlier = current ? queue.findIndex((e, at) => at < index && sameEdges(e, current)) : -1;
    if (earlier >= 0 && isOpen(queue[earlier])) index = earlier;
  });
}
