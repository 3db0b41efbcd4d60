// The map of the chosen step.

import { paint, Surface, stroke, trace, write } from "page/canvas.js";
import { byId, field, fill, make, swatch } from "page/dom.js";
import { clamp, count, roundUp, significant } from "page/format.js";
import { contains, OBJECTS, OCCLUDERS, Shapes, ZONES } from "page/outlines.js";
import { drawCamera, drawCulprit, drawOccluders, drawZones, SCENERY, traceFrustum } from "page/scenery.js";
import { Specks } from "page/specks.js";
import { BEHIND_OCCLUDER, IN_HIDDEN_ZONE, RATES, rateKind, reasonOf, VERDICTS, verdictKind } from "page/verdicts.js";
import { HAS_CAMERA, IS_ORTHOGRAPHIC, likelyPlane, Viewport } from "page/viewport.js";

/** @typedef {import("page/scenery.js").Scene} Scene */

/** Radii in pixels: the least that gets its true outline, and how near a click must be. */
const [OUTLINED, CLICK_REACH] = [2.5, 8];

export class WorldMap {
  /** @param {import("page/state.js").State} state */
  constructor(state) {
    this.state = state;
    this.surface = new Surface("map", () => state.invalidate(), {
      click: (x, y) => state.choose(this.objectAt(x, y)),
      drag: (_, x, y) => this.pan(x, y),
      zoom: (factor, x, y) => this.zoom(factor, x, y),
    });
    this.viewport = new Viewport(this.surface);
    this.specks = new Specks();
    this.hasSeenObjects = false;
  }

  /** @param {number} x @param {number} y */
  pan(x, y) {
    field("follow").checked = false;
    this.viewport.pan(x, y);
    this.state.invalidate();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    this.viewport.zoom(factor, x, y);
    this.state.invalidate();
  }

  fit() {
    field("follow").checked = false;
    this.viewport.setPlane(field("plane").value);
    this.viewport.fit(this.state.report.map);
    this.state.invalidate();
  }

  /** Pans to an object, unless it is well in sight. @param {number} row */
  reveal(row) {
    const center = new Shapes(this.state.report.map, OBJECTS).center(row);
    const [x, y] = this.viewport.project(center);
    if (this.viewport.shows(x, y, -2 * CLICK_REACH)) return;
    field("follow").checked = false;
    this.viewport.center = center;
  }

  /** The object under a point whose centre is nearest to it. @param {number} x @param {number} y */
  objectAt(x, y) {
    const { viewport, state } = this;
    const [ids, shapes] = [state.report.map.words("object.id"), new Shapes(state.report.map, OBJECTS)];
    let [best, least] = [-1, Infinity];
    for (let row = 0; row < ids.length; row++) {
      const [atX, atY] = viewport.project(shapes.center(row));
      const distance = Math.hypot(atX - x, atY - y);
      if (!ids[row] || distance >= least || distance > shapes.radius(row) * viewport.scale + CLICK_REACH) continue;
      if (distance <= CLICK_REACH || shapes.isSphere(row) || contains(viewport.outline(shapes.corners(row)), [x, y])) {
        [best, least] = [row, distance];
      }
    }
    return best < 0 ? null : { id: ids[best], row: best };
  }

  draw() {
    const { state, viewport } = this;
    const scene = { pen: this.surface.begin(), map: state.report.map, viewport, view: state.view };
    if (!this.hasSeenObjects && scene.map.words("object.id").some(Boolean)) {
      this.hasSeenObjects = true;
      field("plane").value = likelyPlane(scene.map);
      this.fit();
    }
    if (field("follow").checked && scene.map.words("view.flags", scene.view)[0] & HAS_CAMERA) {
      viewport.center = [...scene.map.floats("view.eye", scene.view)];
    }

    /** @type {import("page/scenery.js").Tally} */
    const pieces = new Map(Object.values(SCENERY).map((kind) => [kind, 0]));
    traceFrustum(scene, scene.view);
    paint(scene.pen, "#ffffff0a");
    const objects = drawObjects(scene, this.specks, field("colouring").value);
    drawZones(scene, pieces);
    drawOccluders(scene, pieces);
    for (const view of state.report.viewIds().keys()) drawCamera(scene, view);
    if (state.object) drawChoice(scene, state.object);

    const entries = [...objects.reverse(), ...pieces].filter(([, number]) => number > 0);
    fill(
      "legend",
      entries.map(([kind, number]) =>
        make("li", "", swatch(kind.color), `${kind.title} `, make("b", "", count(number))),
      ),
    );
    const length = roundUp(50 / viewport.scale);
    byId("scale").textContent = significant(length);
    byId("scale").style.width = `${length * viewport.scale}px`;
    byId("map-note").textContent = this.note();
  }

  note() {
    const { report, step, view, viewId } = this.state;
    const stride = report.map.words("stride")[0];
    const around = `${Math.max(step - 30, 0)}..${step + 30}`;
    return [
      report.mapStep === step ? "" : `This map is of step ${report.mapStep}. For step ${step}, use --frames ${around}.`,
      stride > 1 ? `It shows one in ${stride} objects.` : "",
      view < 0 ? `View ${viewId} does not exist here.` : "",
    ]
      .filter(Boolean)
      .join(" ");
  }
}

/**
 * Returns how many there are of each kind.
 * @param {Scene} scene @param {Specks} specks @param {string} colouring
 * @returns {[import("page/verdicts.js").Kind, number][]}
 */
function drawObjects({ pen, map, viewport, view }, specks, colouring) {
  const [ids, shapes] = [map.words("object.id"), new Shapes(map, OBJECTS)];
  const isByRate = colouring === "rate";
  const [kinds, kindOf] = isByRate ? [RATES, rateKind] : [VERDICTS, verdictKind];
  const codes = isByRate ? map.words("object.rate") : map.words("object.verdict", view);
  /** @type {number[][]} */
  const rowsOfKind = kinds.map(() => []);
  for (let row = 0; row < ids.length; row++) if (ids[row]) rowsOfKind[kindOf(codes[row] ?? 0)].push(row);

  const [across, down] = [shapes.centers[viewport.across], shapes.centers[viewport.down]];
  const density = devicePixelRatio;
  // A few objects must be easy to spot, and many must not cover each other.
  const leastRadius = clamp(60 / Math.sqrt(ids.length), 0.5, 2);
  specks.begin(pen.canvas);
  for (const [kind, rows] of rowsOfKind.entries()) {
    specks.setColor(kinds[kind].color);
    pen.fillStyle = pen.strokeStyle = kinds[kind].color;
    pen.lineWidth = 1;
    pen.setLineDash([]);
    for (const row of rows) {
      const x = viewport.x(across[row]);
      const y = viewport.y(down[row]);
      const radius = Math.max(shapes.radius(row) * viewport.scale, leastRadius);
      if (!viewport.shows(x, y, radius)) continue;
      if (radius < OUTLINED) {
        specks.add(x * density, y * density, radius * density);
        continue;
      }
      traceObject(pen, viewport, shapes, row, radius);
      // A large object, such as a floor, must not cover those on it.
      pen.globalAlpha = Math.max(Math.min(8 / radius, 1), 0.12);
      pen.fill();
      pen.globalAlpha = 1;
      if (radius > 8 || !shapes.isSphere(row)) pen.stroke();
    }
  }
  specks.drawOn(pen);
  return kinds.map((kind, index) => [kind, rowsOfKind[index].length]);
}

/** @param {CanvasRenderingContext2D} pen @param {Viewport} viewport @param {Shapes} shapes @param {number} row @param {number} radius */
function traceObject(pen, viewport, shapes, row, radius) {
  if (!shapes.isSphere(row)) return trace(pen, viewport.outline(shapes.corners(row)));
  const [x, y] = viewport.project(shapes.center(row));
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Rings the chosen object, and draws the line of sight to it and what blocks that. @param {Scene} scene @param {import("page/history.js").Choice} object */
function drawChoice(scene, { id, row }) {
  const { pen, map, viewport, view } = scene;
  if (map.words("object.id")[row] !== id) return;
  const [reason, culprit] = [reasonOf(map.words("object.verdict", view)[row]), map.words("object.culprit", view)[row]];
  if (reason === BEHIND_OCCLUDER) drawCulprit(scene, OCCLUDERS, culprit);
  if (reason === IN_HIDDEN_ZONE) drawCulprit(scene, ZONES, culprit);

  const shapes = new Shapes(map, OBJECTS);
  const [[x, y], ring] = [viewport.project(shapes.center(row)), shapes.radius(row) * viewport.scale + 6];
  // An orthographic view's lines of sight do not start at its eye.
  if ((map.words("view.flags", view)[0] & (HAS_CAMERA | IS_ORTHOGRAPHIC)) === HAS_CAMERA) {
    trace(pen, [viewport.project(map.floats("view.eye", view)), [x, y]], false);
    stroke(pen, "#0b0f16c0", 5);
    stroke(pen, "#ffffff", 1.5, [6, 3]);
  }
  pen.beginPath();
  pen.arc(x, y, ring, 0, 2 * Math.PI);
  stroke(pen, "#0b0f16", 5);
  stroke(pen, "#ffffff", 2);
  pen.beginPath();
  pen.roundRect(x + ring + 4, y - 9, pen.measureText(String(id)).width + 10, 18, 4);
  paint(pen, "#ffffff");
  write(pen, String(id), x + ring + 9, y + 1, "#0b0f16");
}
