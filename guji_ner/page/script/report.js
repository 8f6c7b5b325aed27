// On the score page: the figures and the list of mistakes, for the predictions that the slider
// leaves. Python has written the tables, and here only their numbers change.
/** @import { Entity, Pair } from "./data.js" */
import { data } from "./data.js";
import { byId, counted, fillList, listedCount, make } from "./dom.js";
import { inContext } from "./index_panel.js";
import { CORRECT, isMistake, sideText } from "./pairs.js";
import { citation } from "./places.js";
import { on, setCurrent, state } from "./state.js";
import { typeOf } from "./types.js";
import { follow, goTo, trailThrough } from "./trail.js";

/**
 * As Python prints it, where an exact half goes to the even digit.
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
  const value = whole ? 100 * (part / whole) : 0;
  const isHalfAboveEven = (8 * value) % 4 === 1;
  return (isHalfAboveEven ? value - 0.001 : value).toFixed(2);
}

/** @template Item @param {Item[]} items @param {(item: Item) => unknown} test */
const count = (items, test) => items.reduce((sum, item) => sum + (test(item) ? 1 : 0), 0);

/** Precision, recall, F1, gold and predicted. @param {Pair[]} pairs @param {string} [label] */
function figures(pairs, label) {
  /** @param {Entity | undefined} side */
  const counts = (side) => side && (label === undefined || side.label === label);
  const gold = count(pairs, (pair) => counts(pair.gold));
  const predicted = count(pairs, (pair) => counts(pair.predicted));
  const correct = count(pairs, (pair) => pair.kind === CORRECT && counts(pair.gold));
  const f1 = percent(2 * correct, gold + predicted);
  return [percent(correct, predicted), percent(correct, gold), f1, gold, predicted];
}

/** @param {Pair[]} pairs @param {string[]} labels */
function confusion(pairs, labels) {
  const numbers = new Map(labels.map((label, number) => [label, number]));
  /** The last row and column are for no entity. @param {Entity | undefined} side */
  const numberOf = (side) => numbers.get(side?.label ?? "") ?? labels.length;
  const rows = Array.from({ length: labels.length + 1 }, () => Array(labels.length + 1).fill(0));
  for (const { gold, predicted } of pairs) rows[numberOf(gold)][numberOf(predicted)]++;
  return rows;
}

/** @param {Pair[]} pairs @param {boolean} seen */
function recall(pairs, seen) {
  const own = pairs.filter(({ gold }) => gold?.keys.seen === seen);
  return [
    percent(
      count(own, ({ kind }) => kind === CORRECT),
      own.length,
    ),
    own.length,
  ];
}

/** @param {string} name @param {(string | number)[][]} rows */
function fillTable(name, rows) {
  document.querySelectorAll(`#table-${name} tbody tr`).forEach((row, number) => {
    row.querySelectorAll("td").forEach((cell, column) => {
      const holder = cell.querySelector("button") ?? cell;
      holder.textContent = String(rows[number][column]);
      if (holder !== cell) holder.toggleAttribute("disabled", !rows[number][column]);
    });
  });
}

function showFigures() {
  if (!data.comparison) return;
  const { sets, labels, kinds } = data.comparison;
  /** @param {Entity[]} entities */
  const pairsOf = (entities) => entities.flatMap(({ pair }) => pair ?? []);
  const pairs = pairsOf(state.entities);
  const total = figures(pairs);
  const bySet = sets.map(({ start, end }) =>
    figures(
      pairsOf(state.entities.filter((entity) => start <= entity.start && entity.start < end)),
    ),
  );
  fillTable("sets", [...bySet, total]);
  fillTable("types", [...labels.map((label) => figures(pairs, label)), total]);
  fillTable(
    "errors",
    kinds.map((kind) => [count(pairs, (pair) => pair.kind === kind)]),
  );
  fillTable("confusion", confusion(pairs, labels));
  fillTable("familiarity", [recall(pairs, true), recall(pairs, false)]);
  const { threshold } = state.filters;
  const condition = threshold
    ? `, for predictions that score at least ${threshold.toFixed(2)}`
    : "";
  byId("summary").textContent =
    `Precision ${total[0]}, Recall ${total[1]}, F1 ${total[2]}${condition}.`;
}

const findMistakes = () => state.shown.filter(isMistake);
const mistakesTrail = trailThrough("mistakes", findMistakes);

/** @param {Entity} entity */
function mistakeItem(entity) {
  const { gold, predicted, kind } = /** @type {Pair} */ (entity.pair);
  const sides = ` (gold ${sideText(gold)}, predicted ${sideText(predicted)})`;
  const place = make("span", "ref", citation(entity));
  const button = make("button", "", `${kind}: `, inContext(entity), sides, place);
  button.addEventListener("click", () => {
    follow(mistakesTrail);
    goTo(entity);
  });
  return make("li", "", button);
}

function showMistakes() {
  const [list, mistakes] = [byId("mistakes"), findMistakes()];
  byId("mistakes-title").textContent = counted(mistakes.length, "mistake");
  fillList(list, mistakes, mistakeItem, Math.max(50, listedCount(list)));
}

/** A code is hard to read alone. @param {string[]} labels */
function nameTypes(labels) {
  const lists = ["types tbody th", "confusion tbody th", "confusion thead th + th"];
  for (const list of lists) {
    document.querySelectorAll(`#table-${list}`).forEach((cell, number) => {
      const isOutside = number === labels.length && list.startsWith("confusion");
      const name = number < labels.length ? typeOf(labels[number]).english : isOutside && "None";
      if (name) cell.prepend(make("span", "type-name", `${name} `));
    });
  }
}

/** Each cell leads through the pairs that it counts. @param {string[]} labels */
function linkConfusion(labels) {
  document.querySelectorAll("#table-confusion tbody tr").forEach((row, number) => {
    row.querySelectorAll("td").forEach((cell, column) => {
      const [gold, predicted] = [labels[number], labels[column]];
      const [wanted, taken] = [gold, predicted].map((l) =>
        l ? typeOf(l).english || l : "nothing",
      );
      const title = `${wanted} taken for ${taken}`;
      const isCounted = (/** @type {Entity} */ { pair }) =>
        pair?.gold?.label === gold && pair?.predicted?.label === predicted;
      const trail = trailThrough(title, () => state.shown.filter(isCounted));
      const button = Object.assign(make("button"), { title });
      button.addEventListener("click", () => {
        setCurrent(null);
        follow(trail);
        trail.step(1);
      });
      cell.replaceChildren(button);
    });
  });
}

export function startReport() {
  nameTypes(data.comparison?.labels ?? []);
  linkConfusion(data.comparison?.labels ?? []);
  on("entities", showFigures);
  if (!document.getElementById("mistakes")) return;
  byId("mistakes").replaceChildren();
  on("entities", showMistakes);
}
