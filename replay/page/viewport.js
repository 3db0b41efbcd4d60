// Which part of the world the map shows, and along which axes.

import { clamp } from "page/format.js";
import { hull, OBJECTS, Shapes } from "page/outlines.js";

/** @typedef {import("page/columns.js").Columns} Columns */

/** The axes that run right and down the screen, and the latter's sign. @type {Record<string, number[]>} */
const PLANES = { xz: [0, 2, 1], xy: [0, 1, -1], "xy-down": [0, 1, 1], zy: [2, 1, -1] };
/** By the axis that is left out. */
const PLANE_WITHOUT = ["zy", "xz", "xy"];
export const [HAS_CAMERA, IS_ORTHOGRAPHIC, IS_SHADOW] = [1, 2, 4];

export class Viewport {
  /** @param {{width: number, height: number}} size */
  constructor(size) {
    this.size = size;
    this.across = 0;
    this.down = 2;
    this.sign = 1;
    /** The point in the middle of the screen. */
    this.center = [0, 0, 0];
    /** Pixels to a unit. */
    this.scale = 1;
  }

  /** @param {string} plane */
  setPlane(plane) {
    [this.across, this.down, this.sign] = PLANES[plane];
  }

  /** @param {number} coordinate */
  x(coordinate) {
    return this.size.width / 2 + (coordinate - this.center[this.across]) * this.scale;
  }

  /** @param {number} coordinate */
  y(coordinate) {
    return this.size.height / 2 + (coordinate - this.center[this.down]) * this.scale * this.sign;
  }

  /** @param {ArrayLike<number>} point */
  project(point) {
    return [this.x(point[this.across]), this.y(point[this.down])];
  }

  /** @param {number[][]} corners */
  outline(corners) {
    return hull(corners.map((corner) => this.project(corner)));
  }

  /** Whether a circle on the screen may show. @param {number} x @param {number} y @param {number} radius */
  shows(x, y, radius) {
    return x > -radius && y > -radius && x < this.size.width + radius && y < this.size.height + radius;
  }

  /** @param {number} x @param {number} y */
  pan(x, y) {
    this.center[this.across] -= x / this.scale;
    this.center[this.down] -= (y / this.scale) * this.sign;
  }

  /** Keeps a point of the screen in place. @param {number} factor */
  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const [right, below] = [x - this.size.width / 2, y - this.size.height / 2];
    this.pan(-right, -below);
    this.scale = clamp(this.scale * factor, 1e-12, 1e12);
    this.pan(right, below);
  }

  /** @param {Columns} map */
  fit(map) {
    const spans = objectSpans(map);
    const length = (/** @type {number} */ axis) => spans[axis][1] - spans[axis][0];
    const scale = 0.94 * Math.min(this.size.width / length(this.across), this.size.height / length(this.down));
    this.center = spans.map(([low, high]) => (low + high) / 2);
    this.scale = Number.isFinite(scale) && scale > 0 ? scale : 1;
  }
}

/** The plane that a 2D camera faces, or else the one in which the objects spread most. @param {Columns} map */
export function likelyPlane(map) {
  if (map.words("view.flags")[0] & IS_ORTHOGRAPHIC) {
    const axis = map.floats("view.ahead").findIndex((share) => Math.abs(share) > 0.999);
    if (axis >= 0) return PLANE_WITHOUT[axis];
  }
  const [x, y, z] = objectSpans(map).map(([low, high]) => high - low);
  // Most engines have y up, so another axis must be clearly flatter.
  return PLANE_WITHOUT[z < y / 2 && z <= x ? 2 : 1];
}

/** From where to where the objects lie on each axis, but for a few far away, such as a pool's spares. @param {Columns} map */
function objectSpans(map) {
  const [ids, shapes] = [map.words("object.id"), new Shapes(map, OBJECTS)];
  const sorted = (/** @type {Float32Array} */ column) => column.filter((_, row) => ids[row]).sort();
  const radii = sorted(Float32Array.from(ids, (_, row) => shapes.radius(row)));
  return shapes.centers.map(sorted).map((places) => {
    if (!places.length) return [0, 0];
    const [spare, last] = [Math.floor(places.length / 50), places.length - 1];
    const [low, high, radius] = [places[spare], places[last - spare], radii[last >> 1]];
    const margin = (high - low) / 4;
    return [Math.max(places[0], low - margin) - radius, Math.min(places[last], high + margin) + radius];
  });
}
