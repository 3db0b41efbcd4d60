// The chosen object: why it is hidden, when it was updated, and how that changed.

import { userData } from "page/columns.js";
import { byId, field, fill, make, swatch } from "page/dom.js";
import { count, counted, significant } from "page/format.js";
import { fateIn, findObject } from "page/history.js";
import { OBJECTS, Shapes } from "page/outlines.js";
import { latestIndex } from "page/report.js";
import { hertz } from "page/verdicts.js";

/** @typedef {import("page/state.js").State} State */

/** By the bits of the `OBJECT_` flags. */
const FLAGS = ["disabled", "always active", "every step"];
const LISTED_UPDATES = 5;
/** On each side of the present one. */
const LISTED_CHANGES = 2;

/** @param {State} state @param {import("page/map.js").WorldMap} worldMap */
export function listenToInspector(state, worldMap) {
  byId("find").addEventListener("submit", (event) => {
    event.preventDefault();
    const [by, text] = [field("find-by").value, field("find-text").value.trim()];
    const isNumber = /^(\d+|0x[\da-f]+)$/i.test(text);
    const found = isNumber ? findObject(state.report, by, BigInt(text)) : null;
    state.choose(found);
    if (!found) {
      byId("find-note").textContent = isNumber ? `No map has an object with ${by} ${text}.` : "Type a whole number.";
      return;
    }
    byId("find-note").textContent = found.others
      ? `The same user data is on ${counted(found.others, "other object")}.`
      : "";
    if (found.step !== state.report.mapStep) state.goTo(found.step);
    state.report.seek(state.step);
    worldMap.reveal(found.row);
    // So that the keys step again.
    field("find-text").blur();
  });
  byId("map").addEventListener("pointerdown", () => byId("find-note").replaceChildren());
  byId("changes").addEventListener("click", ({ target }) => {
    const step = target instanceof Element && target.closest("button")?.dataset.step;
    if (step) state.goTo(Number(step));
  });
}

/** @param {State} state */
export function showObject({ report, object, history, view, step }) {
  if (!object || !history) {
    for (const id of ["why", "object", "changes"]) fill(id, []);
    return;
  }
  const fate = fateIn(report.map, object, view);
  byId("why").textContent = `${report.mapStep === step ? "" : `At step ${report.mapStep}: `}${fate.text}.`;
  byId("why").style.borderColor = fate.color;

  const isPresent = report.map.words("object.id")[object.row] === object.id;
  const facts = [["Id", String(object.id)], ...(isPresent ? describe(report, object.row, history) : [])];
  fill(
    "object",
    facts.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]),
  );

  const present = latestIndex(history.changeSteps, step);
  const first = Math.max(present - LISTED_CHANGES, 0);
  const entries = history.changeSteps.slice(first, present + LISTED_CHANGES + 1).map((since, offset) => {
    const { text, color } = history.fates[first + offset];
    const button = make("button", "", make("b", "", `${since} `), swatch(color), text);
    button.dataset.step = String(since);
    button.setAttribute("aria-current", String(first + offset === present));
    return make("li", "", button);
  });
  fill("changes", entries);
}

/** @param {import("page/report.js").Report} report @param {number} row @param {import("page/history.js").History} history */
function describe({ map, mapStep, mappedSteps, contents }, row, { updateSteps }) {
  const word = (/** @type {string} */ name) => map.words(`object.${name}`)[row];
  const numbers = (/** @type {number[]} */ values) => values.map((value) => significant(value, 5));
  const shapes = new Shapes(map, OBJECTS);
  const size = shapes.isSphere(row)
    ? `sphere of radius ${significant(shapes.radius(row))}`
    : `box of ${numbers(shapes.halves.map((half) => 2 * half[row])).join(" × ")}`;

  // A thinned page knows of some earlier updates but not all, and a list of those would mislead.
  const [last, listed] = [latestIndex(updateSteps, mapStep), mappedSteps.length < contents.steps ? 1 : LISTED_UPDATES];
  const recent = updateSteps.slice(Math.max(last + 1 - listed, 0), last + 1).reverse();
  const rate = word("rate") ? `, now at about ${significant(hertz(word("rate")), 2)} Hz` : "";
  return [
    ["User data", String(userData(map, "object", row))],
    ["Layer", [word("layer"), ...FLAGS.filter((_, bit) => (word("flags") >> bit) & 1)].join(", ")],
    ["Shape", size],
    ["Centre", numbers(shapes.center(row)).join(", ")],
    ["Updates", `${count(word("updates"))} so far${rate}`],
    ["Updated at", word("updates") ? `step${recent.length > 1 ? "s" : ""} ${recent.join(", ")}` : "no step yet"],
  ];
}
