// On the score page: each gold entity with the prediction that answers it. This follows `pair_up`
// in evaluation/analysis.py, since the slider takes predictions away and so changes the pairs.
/** @import { Entity } from "./data.js" */
import { byEdges, overlapping, sameEdges } from "./stretches.js";

export const CORRECT = "correct";

/** @param {Entity | undefined} gold @param {Entity | undefined} predicted */
function kindOf(gold, predicted) {
  if (!gold || !predicted) return gold ? "missed" : "spurious";
  const wrong = [];
  if (gold.label !== predicted.label) wrong.push("type");
  if (!sameEdges(gold, predicted)) wrong.push("boundary");
  return wrong.join(" and ") || CORRECT;
}

/**
 * One entity for each pair, so that a mistake counts once. It is the gold one, if there is one.
 * @param {Entity[]} allGold
 * @param {Entity[]} allPredicted
 * @returns {Entity[]}
 */
export function paired(allGold, allPredicted) {
  const candidates = allGold.flatMap((gold) =>
    overlapping(allPredicted, gold).map((predicted) => ({
      gold,
      predicted,
      overlap: Math.min(gold.end, predicted.end) - Math.max(gold.start, predicted.start),
      typesDiffer: Number(gold.label !== predicted.label),
    })),
  );
  candidates.sort((a, b) => b.overlap - a.overlap || a.typesDiffer - b.typesDiffer);

  /** @type {Map<Entity, Entity>} */
  const answers = new Map();
  const spurious = new Set(allPredicted);
  for (const { gold, predicted } of candidates) {
    if (!answers.has(gold) && spurious.delete(predicted)) answers.set(gold, predicted);
  }

  /**
   * @param {Entity} shown
   * @param {Entity | undefined} gold
   * @param {Entity | undefined} predicted
   */
  const standIn = (shown, gold, predicted) => ({
    ...shown,
    score: predicted?.score ?? null,
    pair: { gold, predicted, kind: kindOf(gold, predicted) },
  });
  return [
    ...allGold.map((gold) => standIn(gold, gold, answers.get(gold))),
    ...[...spurious].map((predicted) => standIn(predicted, undefined, predicted)),
  ].sort(byEdges);
}

/** @param {Entity} entity */
export const isMistake = ({ pair }) => pair !== undefined && pair.kind !== CORRECT;

/** Such as "王安石 NR". @param {Entity | undefined} side */
export const sideText = (side) => (side ? `${side.name} ${side.label}` : "none");
