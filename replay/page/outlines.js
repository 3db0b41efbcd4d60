// The shapes in a map, and their outlines when they are flattened.

/** The owners of the shapes' columns, as in `src/report/objects.rs`. */
export const [OBJECTS, OCCLUDERS, ZONES] = [0, 1, 2];

export class Shapes {
  /** @param {import("page/columns.js").Columns} map @param {number} owner */
  constructor(map, owner) {
    const read = (/** @type {string[]} */ names) => names.map((name) => map.floats(name, owner));
    this.centers = read(["x", "y", "z"]);
    this.halves = read(["halfX", "halfY", "halfZ"]);
    this.turns = read(["turnX", "turnY", "turnZ", "turnW"]);
  }

  /** @param {number} row */
  center(row) {
    return this.centers.map((column) => column[row]);
  }

  /** @param {number} row */
  isSphere(row) {
    return this.turns.every((column) => column[row] === 0);
  }

  /** Of a sphere around it. @param {number} row */
  radius(row) {
    const { halves } = this;
    return Math.sqrt(halves[0][row] ** 2 + halves[1][row] ** 2 + halves[2][row] ** 2);
  }

  /** Of a box. @param {number} row */
  corners(row) {
    const [x, y, z, w] = this.turns.map((column) => column[row]);
    const axes = [
      [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
      [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
      [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
    ];
    let corners = [this.center(row)];
    for (const [axis, way] of axes.entries()) {
      const moved = (/** @type {number} */ length) =>
        corners.map((point) => point.map((at, i) => at + way[i] * length));
      corners = [...moved(this.halves[axis][row]), ...moved(-this.halves[axis][row])];
    }
    return corners;
  }
}

/** The convex hull of points in a plane, by Andrew's monotone chain. @param {number[][]} points */
export function hull(points) {
  const chain = (/** @type {number[][]} */ sorted) => {
    /** @type {number[][]} */
    const kept = [];
    for (const point of sorted) {
      while (kept.length > 1 && turn(kept[kept.length - 2], kept[kept.length - 1], point) <= 0) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...chain(sorted), ...chain(sorted.toReversed())];
}

/** @param {number[][]} outline A hull. @param {number[]} point */
export function contains(outline, point) {
  return (
    outline.length > 2 && outline.every((corner, i) => turn(corner, outline[(i + 1) % outline.length], point) >= 0)
  );
}

/** @param {number[]} a @param {number[]} b @param {number[]} c */
function turn(a, b, c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}
