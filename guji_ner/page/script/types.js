// The types of entity: those that came with the page, and any that the user brings in.
/** @import { EntityType } from "./data.js" */
import { data } from "./data.js";
import { visible } from "./text.js";

const types = new Map(data.types.map((type) => [type.label, type]));

/** @param {string} label @returns {EntityType} */
export function typeOf(label) {
  let type = types.get(label);
  if (!type) {
    const colour = leastUsedColour();
    type = { label, english: "", chinese: "", kind: label, colour, isPresent: false };
    types.set(label, type);
  }
  return type;
}

function leastUsedColour() {
  const uses = Array(data.colours).fill(0);
  for (const type of types.values()) uses[type.colour] += type.isPresent ? 1 : 0.01;
  return uses.lastIndexOf(Math.min(...uses));
}

/** In an order that stays, since keys are numbered by it. */
export const allTypes = () => [...types.values()];

/** Such as "People 人名 NR". @param {string} label */
export function typeName(label) {
  const { english, chinese } = typeOf(label);
  return english ? `${english} ${chinese} ${label}` : label;
}

/** @param {string} label */
export const colourClass = (label) => `c${typeOf(label).colour}`;

/** One word, other than the tag for what is no entity. @param {unknown} label */
export function isLabel(label) {
  return typeof label === "string" && label !== "" && label !== "O" && visible(label) === label;
}
