// A canvas that is sharp on any display, and what the pointer does on it.

import { byId } from "page/dom.js";

/**
 * @typedef {object} Gestures In CSS pixels from the canvas's corner.
 * @property {(x: number, y: number) => void} click
 * @property {(x: number, movedX: number, movedY: number) => void} drag
 * @property {(factor: number, x: number, y: number) => void} zoom
 */

/** A hand shakes by less than this during a click. */
const DRAG_PIXELS = 4;

export class Surface {
  /** @param {string} id @param {() => void} onResize @param {Gestures} gestures */
  constructor(id, onResize, gestures) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.width = this.height = 0;
    new ResizeObserver(onResize).observe(this.canvas);
    this.listen(gestures);
  }

  /** @param {Gestures} gestures */
  listen(gestures) {
    /** @type {{x: number, y: number, isDrag: boolean} | null} */
    let held = null;
    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.canvas.setPointerCapture(event.pointerId);
      held = { x: event.offsetX, y: event.offsetY, isDrag: false };
    });
    this.canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
      if (!held || (!held.isDrag && Math.hypot(x - held.x, y - held.y) < DRAG_PIXELS)) return;
      gestures.drag(x, x - held.x, y - held.y);
      held = { x, y, isDrag: true };
    });
    this.canvas.addEventListener("pointerup", (event) => {
      if (held && !held.isDrag) gestures.click(event.offsetX, event.offsetY);
    });
    this.canvas.addEventListener("lostpointercapture", () => {
      held = null;
    });
    this.canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
        gestures.zoom(2 ** (-pixels / 300), event.offsetX, event.offsetY);
      },
      { passive: false },
    );
  }

  /** Clears it, for drawing in CSS pixels. */
  begin() {
    const { canvas, pen } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    return pen;
  }
}

/** @param {CanvasRenderingContext2D} pen @param {string} color @param {number[]} dashes */
export function stroke(pen, color, width = 1, dashes = []) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {string} color */
export function paint(pen, color) {
  pen.fillStyle = color;
  pen.fill();
}

/** Begins a new path. @param {CanvasRenderingContext2D} pen @param {number[][]} points */
export function trace(pen, points, isClosed = true) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  if (isClosed) pen.closePath();
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {string} color @param {CanvasTextAlign} align */
export function write(pen, text, x, y, color, align = "left") {
  pen.fillStyle = color;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}
