// Follows one object through all the maps.

import { Columns, userData } from "page/columns.js";
import { explain, VERDICTS, verdictKind } from "page/verdicts.js";

/** @typedef {import("page/report.js").Report} Report */
/** @typedef {{id: number, row: number}} Choice An object keeps its row in every map. */
/** @typedef {{text: string, color: string}} Fate */
/** @typedef {ReturnType<typeof traceHistory>} History */

/**
 * The object with this id or user data: in the present map if there is one, else the first that any map has.
 * @param {Report} report @param {string} by @param {bigint} number
 * @returns {(Choice & {step: number, others: number}) | null}
 */
export function findObject(report, by, number) {
  const search = (/** @type {Columns} */ map, /** @type {number} */ step) => {
    const [ids, keys] = [map.words("object.id"), map.words(by === "id" ? "object.id" : "object.userLow")];
    const low = Number(number & 0xffffffffn);
    const rows = [];
    for (let row = keys.indexOf(low); row >= 0; row = keys.indexOf(low, row + 1)) {
      if (ids[row] && (by === "id" ? BigInt(ids[row]) : userData(map, "object", row)) === number) rows.push(row);
    }
    return rows.length ? { id: ids[rows[0]], row: rows[0], step, others: rows.length - 1 } : null;
  };
  let found = search(report.map, report.mapStep);
  const map = new Columns(report.maps, ["object.id/0", "object.userLow/0", "object.userHigh/0"]);
  for (let index = 0; !found && index < report.mappedSteps.length; index++) {
    if (map.apply(index, 1)) found = search(map, report.mappedSteps[index]);
  }
  return found;
}

/** @param {Columns} map @param {Choice} object @param {number} view Its position, or -1. @returns {Fate} */
export function fateIn(map, { id, row }, view) {
  if (map.words("object.id")[row] !== id) {
    const isSample = map.words("stride")[0] > 1;
    return { text: isSample ? "Not in the world, or not in this map's sample" : "Not in the world", color: "#1c2534" };
  }
  if (view < 0) return { text: "The view does not exist", color: "#1c2534" };
  const verdict = map.words("object.verdict", view)[row];
  return {
    text: explain(verdict, map.words("object.culprit", view)[row]),
    color: VERDICTS[verdictKind(verdict)].color,
  };
}

/** @param {Report} report @param {Choice} object @param {number} viewId */
export function traceHistory(report, object, viewId) {
  // A view moves to another position when one before it is removed.
  const viewColumns = report.maps.layout.map(([name]) => name).filter((name) => name.startsWith("view.id/"));
  const views = new Columns(report.maps, viewColumns);
  const positions = report.mappedSteps.map((_, index) => {
    views.apply(index, 1);
    return viewColumns.findIndex((_, position) => views.words("view.id", position)[0] === viewId);
  });
  const verdicts = [...new Set(positions)].flatMap((view) => [`object.verdict/${view}`, `object.culprit/${view}`]);
  const map = new Columns(report.maps, ["stride/0", "object.id/0", "object.updatedBefore/0", ...verdicts]);

  /** @type {{changeSteps: number[], fates: Fate[], updateSteps: number[]}} */
  const history = { changeSteps: [], fates: [], updateSteps: [] };
  for (const [index, step] of report.mappedSteps.entries()) {
    map.apply(index, 1);
    const fate = fateIn(map, object, positions[index]);
    if (fate.text !== history.fates.at(-1)?.text) {
      history.changeSteps.push(step);
      history.fates.push(fate);
    }
    const updated = map.words("object.updatedBefore")[object.row] - 1;
    if (map.words("object.id")[object.row] === object.id && updated > (history.updateSteps.at(-1) ?? -1)) {
      history.updateSteps.push(updated);
    }
  }
  return history;
}
