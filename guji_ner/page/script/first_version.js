// Version 1 of the corrections file and of the store lists the outcome of a person's work, from
// which their decisions are told. These get the ids that corrections/page_file.py gives them, so
// that the page and `correct` know them for the same.
/** @import { Stretch, TextFile } from "./data.js" */
import { CHECKED, decide, ENTITY, SEEN } from "./decisions.js";
import { foundAt } from "./entities.js";
import { fault, listIn, namedStretchIn, stretchIn } from "./records.js";
import { anyOverlaps, byEdges, sameEdges, united } from "./stretches.js";
import { byPassage, isInOnePassage, nameOf } from "./text.js";
import { isLabel } from "./types.js";

/**
 * @param {any} record
 * @param {TextFile} file
 * @param {string} origin
 * @param {boolean} isStored The store also kept rejections that an entity covers, and a file did not.
 */
export function ofFirstVersion(record, file, origin, isStored = false) {
  /** @param {Stretch} stretch @param {string} about @param {string | null} value */
  function said({ start, end }, about, value) {
    const maker = `${start - file.start}-${end - file.start}${nameOf({ start, end: start + 1 })}`;
    return { ...decide({ start, end }, about, value, [], maker), origin };
  }

  const entities = entitiesIn(record, file);
  const checks = listIn(record, "checked", file).flatMap((item) =>
    byPassage(stretchIn(item, file)),
  );
  const checked = united(checks);
  const rejected = listIn(record, "rejected", file)
    .map((item) => namedStretchIn(item, item?.name, file))
    .filter((stretch) => !isStored || !anyOverlaps(entities, stretch));
  // It does not list the edition's own names that were deleted from a checked stretch.
  const unlisted = checks
    .flatMap(foundAt)
    .filter((e) => e.score === null && !anyOverlaps(entities, e));

  const onEntities = entities.flatMap((entity) => {
    const { label, identity } = entity;
    const wasFound = foundAt(entity).some((e) => sameEdges(e, entity) && e.label === label);
    const wasLetStand = wasFound && (anyOverlaps(checked, entity) || identity !== undefined);
    const naming = identity === undefined ? [] : [said(entity, "identity", identity || null)];
    return [said(entity, wasLetStand ? SEEN : ENTITY, label), ...naming];
  });
  return [
    ...onEntities,
    ...[...rejected, ...unlisted].map((stretch) => said(stretch, ENTITY, null)),
    ...checks.map((stretch) => said(stretch, CHECKED, null)),
  ];
}

/**
 * @param {any} record
 * @param {TextFile} file
 * @returns {(Stretch & {label: string, identity?: string | null})[]} In order.
 */
function entitiesIn(record, file) {
  const entities = listIn(record, "entities", file).map((item) => {
    const stretch = namedStretchIn(item, item?.name, file);
    const { name, label, identity } = item;
    if (!isInOnePassage(stretch)) throw fault(file, `${name} is not within one passage`);
    if (!isLabel(label)) throw fault(file, `the type of ${name} is not one word other than O`);
    if (typeof (identity ?? "") !== "string")
      throw fault(file, `the identity of ${name} is no text`);
    return { ...stretch, label, identity };
  });
  entities.sort(byEdges);
  const clash = entities.find((entity, index) => index && entity.start < entities[index - 1].end);
  if (clash) throw fault(file, `${nameOf(clash)} overlaps another entity`);
  return entities;
}
