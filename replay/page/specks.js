// Tiny squares, written straight into pixels. A call to the canvas for each is too slow to play.

export class Specks {
  constructor() {
    this.pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    this.image = new ImageData(1, 1);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.width = this.height = 1;
    this.color = 0;
  }

  /** Clears them, for drawing over a canvas. @param {{width: number, height: number}} canvas */
  begin(canvas) {
    const [width, height] = [Math.max(canvas.width, 1), Math.max(canvas.height, 1)];
    if (width !== this.width || height !== this.height) {
      for (const sized of [this, this.pen.canvas]) Object.assign(sized, { width, height });
      this.image = new ImageData(width, height);
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    this.pixels.fill(0);
  }

  /** @param {string} color As #rrggbb. */
  setColor(color) {
    const channels = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
    [this.color] = new Uint32Array(Uint8Array.of(...channels, 255).buffer);
  }

  /** In the canvas's own pixels. @param {number} x @param {number} y @param {number} radius */
  add(x, y, radius) {
    const { width, height, pixels, color } = this;
    const side = Math.max(Math.ceil(2 * radius), 1);
    const left = Math.round(x - side / 2);
    const top = Math.round(y - side / 2);
    const right = Math.min(left + side, width);
    for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
      for (let column = Math.max(left, 0); column < right; column++) pixels[row * width + column] = color;
    }
  }

  /** @param {CanvasRenderingContext2D} target */
  drawOn(target) {
    this.pen.putImageData(this.image, 0, 0);
    target.save();
    target.resetTransform();
    target.drawImage(this.pen.canvas, 0, 0);
    target.restore();
  }
}
