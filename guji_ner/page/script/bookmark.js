// The reader's place: where it is, going to another, and keeping it for the next visit.
import { data } from "./data.js";
import { byId } from "./dom.js";
import { isCorrecting, setCorrecting } from "./frame.js";
import { pieceAt, positionAt, rankOf } from "./layout.js";
import { paintAround } from "./reader.js";
import { topBlock } from "./scrolling.js";
import { elementOf } from "./sheets.js";
import { announce, on } from "./state.js";
import { textLength } from "./text.js";

const KEY = `guji-ner place 1 ${data.files[0]?.fingerprint} ${textLength}`;
const main = byId("text");

/** @param {import("./layout.js").Block} block */
const lengthOf = ({ pieces }) => pieces.reduce((sum, { start, end }) => sum + end - start, 0);

/** The position at the top of the screen, taking a block's characters to be evenly spread. */
export function readingPosition() {
  const block = topBlock();
  if (!block) return 0;
  const box = elementOf(block).getBoundingClientRect();
  const share = Math.max(main.getBoundingClientRect().top - box.top, 0) / box.height;
  return positionAt(block, Math.floor(share * lengthOf(block)));
}

/** Brings it to the top of the screen. @param {number} position @param {number} above Pixels. */
export function scrollTo(position, above = 0) {
  const { block } = pieceAt(position);
  const share = (rankOf(position) - block.pieces[0].rank) / lengthOf(block);
  const isFirst = position === block.file.start;
  paintAround(block);
  function aim() {
    // A file is seen from its title on.
    const element = isFirst ? elementOf(block).closest("section") : elementOf(block);
    const box = element?.getBoundingClientRect();
    if (!box?.height) return;
    const offset = share && share * box.height - above;
    main.scrollTop += box.top + offset - main.getBoundingClientRect().top;
  }
  aim();
  // Sheets are laid out as they come into view, which moves the target, so aim again.
  requestAnimationFrame(() => {
    aim();
    requestAnimationFrame(aim);
  });
}

function keep() {
  try {
    const place = { position: readingPosition(), isCorrecting: isCorrecting() };
    localStorage.setItem(KEY, JSON.stringify(place));
  } catch {
    // The page then opens at its beginning.
  }
}

function goBack() {
  try {
    const { position, isCorrecting } = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    if (isCorrecting) setCorrecting(true);
    if (position > 0 && position < textLength) scrollTo(position);
  } catch {
    // As above.
  }
}

export function startBookmark() {
  let timer = 0;
  function arrive() {
    timer = 0;
    announce("place");
    keep();
  }
  main.addEventListener("scroll", () => (timer ||= setTimeout(arrive, 150)));
  addEventListener("pagehide", () => timer && keep());
  goBack();
  on("mode", keep);
}
