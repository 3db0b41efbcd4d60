// Draws what a map has besides its objects: zones, occluders and cameras.

import { paint, stroke, trace, write } from "page/canvas.js";
import { OCCLUDERS, Shapes, ZONES } from "page/outlines.js";
import { HAS_CAMERA } from "page/viewport.js";

/**
 * @typedef {object} Scene
 * @property {CanvasRenderingContext2D} pen
 * @property {import("page/columns.js").Columns} map
 * @property {import("page/viewport.js").Viewport} viewport
 * @property {number} view The chosen view's position, or -1.
 */

/** Each is in the legend if the map has any. */
export const SCENERY = {
  shownZone: { title: "shown zone", color: "#39c5e0" },
  hiddenZone: { title: "hidden zone", color: "#7a58c4" },
  casting: { title: "box with a shadow", color: "#ffd9a0" },
  box: { title: "other box", color: "#8d7b68" },
  surface: { title: "bounds of a mesh or terrain", color: "#7d8a5c" },
};

/** @typedef {Map<import("page/verdicts.js").Kind, number>} Tally */

/**
 * Gives each piece its kind, and calls `draw` with its outline as the path.
 * @param {Scene} scene @param {number} owner @param {Uint32Array} ids @param {Tally} tally
 * @param {(row: number) => import("page/verdicts.js").Kind} kindOf @param {(color: string, row: number) => void} draw
 */
function drawPieces({ pen, map, viewport }, owner, ids, tally, kindOf, draw) {
  const shapes = new Shapes(map, owner);
  for (let row = 0; ids[row]; row++) {
    const [kind, [x, y]] = [kindOf(row), viewport.project(shapes.center(row))];
    tally.set(kind, (tally.get(kind) ?? 0) + 1);
    if (!viewport.shows(x, y, shapes.radius(row) * viewport.scale)) continue;
    trace(pen, viewport.outline(shapes.corners(row)));
    draw(kind.color, row);
  }
}

/** @param {Scene} scene @param {Tally} tally */
export function drawZones(scene, tally) {
  const isShown = scene.map.words("zone.isShown", scene.view);
  const kindOf = (/** @type {number} */ row) => (isShown[row] ? SCENERY.shownZone : SCENERY.hiddenZone);
  drawPieces(scene, ZONES, scene.map.words("zone.id"), tally, kindOf, (color, row) => {
    stroke(scene.pen, `${color}b0`, 1, isShown[row] ? [] : [3, 3]);
  });
}

/** @param {Scene} scene @param {Tally} tally */
export function drawOccluders(scene, tally) {
  const { map, pen, view } = scene;
  const [ids, isSurface, casting] = [
    map.words("occluder.id"),
    map.words("occluder.isSurface"),
    map.words("view.casting", view),
  ];
  const kindOf = (/** @type {number} */ row) => {
    if (isSurface[row]) return SCENERY.surface;
    return casting.includes(ids[row]) ? SCENERY.casting : SCENERY.box;
  };
  drawPieces(scene, OCCLUDERS, ids, tally, kindOf, (color, row) => {
    if (!isSurface[row]) paint(pen, `${color}48`);
    stroke(pen, color, 1, isSurface[row] ? [6, 4] : []);
  });
}

/** @param {Scene} scene @param {number} view */
export function traceFrustum({ pen, map, viewport }, view) {
  const axes = ["x", "y", "z"].map((axis) => map.floats(`corner.${axis}`, view));
  const rows = [...map.words("corner.isUsed", view).filter(Boolean).keys()];
  trace(pen, viewport.outline(rows.map((row) => axes.map((column) => column[row]))));
}

/** @param {Scene} scene @param {number} view */
export function drawCamera(scene, view) {
  const { pen, map, viewport, view: chosen } = scene;
  if (!(map.words("view.flags", view)[0] & HAS_CAMERA)) return;
  const color = view === chosen ? "#ffffff" : "#8f9db3";
  traceFrustum(scene, view);
  stroke(pen, `${color}b0`, 1, view === chosen ? [] : [2, 4]);

  const reach = map.floats("view.renderDistance", view)[0] * viewport.scale;
  if (view === chosen && Number.isFinite(reach)) {
    const [x, y] = viewport.project(map.floats("view.focus", view));
    pen.beginPath();
    pen.arc(x, y, reach, 0, 2 * Math.PI);
    stroke(pen, "#4a7df0b0", 1, [5, 5]);
  }

  const [[x, y], ahead] = [viewport.project(map.floats("view.eye", view)), map.floats("view.ahead", view)];
  const [right, down] = [ahead[viewport.across], ahead[viewport.down] * viewport.sign];
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.atan2(down, right));
  // A camera that looks into the screen has no direction on it.
  const isPointing = Math.hypot(right, down) > 0.1;
  trace(
    pen,
    isPointing
      ? [
          [8, 0],
          [-7, 6],
          [-4, 0],
          [-7, -6],
        ]
      : [
          [5, 0],
          [0, 5],
          [-5, 0],
          [0, -5],
        ],
  );
  stroke(pen, "#0b0f16", 4);
  paint(pen, color);
  pen.restore();
  if (view !== chosen) write(pen, `view ${map.words("view.id", view)[0]}`, x + 10, y, color);
}

/** Picks out the occluder or the zone that hides an object. @param {Scene} scene @param {number} owner @param {number} id */
export function drawCulprit({ pen, map, viewport }, owner, id) {
  const row = map.words(owner === ZONES ? "zone.id" : "occluder.id").indexOf(id);
  if (row < 0) return;
  trace(pen, viewport.outline(new Shapes(map, owner).corners(row)));
  paint(pen, owner === ZONES ? "#ffffff10" : "#ffffff50");
  stroke(pen, "#ffffff", 2);
}
