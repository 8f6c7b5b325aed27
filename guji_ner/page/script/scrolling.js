// Bringing the current stretch into view, and keeping what is being read in view.
/** @import { Block } from "./layout.js" */
import { byId } from "./dom.js";
import { blocks, pieceAt } from "./layout.js";
import { differingBlocks, visiblePieces } from "./rows.js";
import { elementOf, sheets } from "./sheets.js";
import { state } from "./state.js";
import { firstIndex } from "./stretches.js";

const main = byId("text");

/** The element that shows where the user was last taken. */
function hitElement() {
  if (!state.hit) return null;
  const element = elementOf(pieceAt(state.hit.start).block);
  return /** @type {HTMLElement} */ (element.querySelector(".current, .hit") ?? element);
}

/** Scrolls to the current stretch, unless it is in plain view. */
export function reveal() {
  const aim = () => {
    const element = hitElement();
    const [box, frame] = [element?.getBoundingClientRect(), main.getBoundingClientRect()];
    if (box && (box.top < frame.top + 8 || box.bottom > frame.bottom - 8)) {
      element?.scrollIntoView({ block: "center" });
    }
  };
  aim();
  // Sheets are laid out as they come into view, which moves the target, so aim again.
  requestAnimationFrame(() => {
    aim();
    requestAnimationFrame(aim);
  });
}

export function focusCurrent() {
  const element = hitElement();
  (element?.hasAttribute("tabindex") ? element : main).focus({ preventScroll: true });
}

/** The first block on screen, if the text has been scrolled to. */
export function topBlock() {
  const { top: edge, bottom } = main.getBoundingClientRect();
  const top = edge + 2; // scrolling to a block may leave a fraction of a pixel of the one before
  const laidOut = sheets.filter(({ element }) => element.getClientRects().length);
  const first = firstIndex(laidOut, ({ element }) => element.getBoundingClientRect().bottom > top);
  return laidOut[first]?.blocks.find((block) => {
    const box = elementOf(block).getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  });
}

/** Keeps what is being read where it is on screen. @param {() => void} change */
export function keepingPlace(change) {
  const block = main.scrollTop > 0 && topBlock();
  if (!block) return change();
  const [frame, hitBox] = [main.getBoundingClientRect(), hitElement()?.getBoundingClientRect()];
  const holdsHit =
    hitBox && hitBox.height > 0 && hitBox.top >= frame.top && hitBox.top < frame.bottom;
  const blockTop = elementOf(block).getBoundingClientRect().top;
  change();
  const hitNow = hitElement();
  if (holdsHit && hitNow?.matches(".current, .hit") && hitNow.getClientRects().length) {
    main.scrollTop += hitNow.getBoundingClientRect().top - hitBox.top;
    return;
  }
  // The filter may have hidden the block itself, and then the next that is left takes its place.
  const isLeft = (/** @type {Block} */ each) =>
    visiblePieces(each).length && (!state.filters.onlyDifferences || differingBlocks.has(each));
  const anchor = blocks.slice(blocks.indexOf(block)).find(isLeft);
  if (!anchor) return;
  const wanted = anchor === block ? blockTop : frame.top;
  main.scrollTop += elementOf(anchor).getBoundingClientRect().top - wanted;
}
