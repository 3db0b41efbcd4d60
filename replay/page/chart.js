// The chart of frame times: which steps it shows, and its ruler and marks. `lanes.js` draws the data.

import { paint, Surface, stroke, trace, write } from "page/canvas.js";
import { fill, make, swatch } from "page/dom.js";
import { clamp, roundUp } from "page/format.js";
import { BUDGET_COLOR, DIM, drawFrameLane, drawMapsLane, drawObjectLane, drawPhaseLane, GUTTER } from "page/lanes.js";
import { PHASES } from "page/report.js";
import { FALLBACK_COLOR } from "page/verdicts.js";

const RULER_HEIGHT = 20;
const RIGHT_MARGIN = 14;
const FEWEST_STEPS = 16;

export class Chart {
  /** @param {import("page/state.js").State} state */
  constructor(state) {
    this.state = state;
    /** The first step shown, and how many. Zooming makes them fractions. */
    this.start = state.report.first;
    this.span = state.report.contents.steps;
    this.lastStep = state.step;
    const scrub = (/** @type {number} */ x) => state.goTo(Math.floor(this.stepAt(x)));
    this.surface = new Surface("chart", () => state.invalidate(), {
      click: (x) => state.goTo(this.slowestUnder(x)),
      drag: scrub,
      zoom: (factor, x) => this.zoom(factor, this.stepAt(x)),
    });
    const marks = [
      { title: "Budget", color: BUDGET_COLOR },
      { title: "Fallback", color: FALLBACK_COLOR },
    ];
    fill(
      "chart-legend",
      [...PHASES, ...marks].map(({ title, color }) => make("li", "", swatch(color), title)),
    );
  }

  get width() {
    return Math.max(this.surface.width - GUTTER - RIGHT_MARGIN, 1);
  }

  /** Where a step's bar begins. @param {number} step */
  x(step) {
    return GUTTER + clamp((step - this.start) / this.span, 0, 1) * this.width;
  }

  /** @param {number} x */
  stepAt(x) {
    return this.start + ((x - GUTTER) / this.width) * this.span;
  }

  /** Where a pixel holds many steps, a click on a spike must find the spike. @param {number} x */
  slowestUnder(x) {
    const { first, last, totals } = this.state.report;
    const reach = this.span > this.width / 3 ? 2 : 0;
    const [low, high] = [x - reach, x + reach].map((edge) => clamp(Math.floor(this.stepAt(edge)), first, last));
    let slowest = low;
    for (let step = low; step <= high; step++) if (totals[step - first] > totals[slowest - first]) slowest = step;
    return slowest;
  }

  /** @param {number} factor */
  zoom(factor, around = this.state.step + 0.5) {
    const span = Math.min(Math.max(this.span / factor, FEWEST_STEPS), this.state.report.contents.steps);
    this.show(around - ((around - this.start) * span) / this.span, span);
    this.state.invalidate();
  }

  /** @param {number} start @param {number} span */
  show(start, span) {
    this.span = span;
    this.start = clamp(start, this.state.report.first, this.state.report.last + 1 - span);
  }

  /** A bar for each step, or for each pixel where steps are narrower. @returns {import("page/lanes.js").Bar[]} */
  bars() {
    const { first, last } = this.state.report;
    const [stride, end] = [Math.max(this.span / this.width, 1), Math.min(Math.ceil(this.start + this.span), last + 1)];
    const bars = [];
    for (let step = Math.floor(this.start); step < end; step += stride) {
      const [from, to] = [Math.floor(step), Math.min(Math.floor(step + stride), end)];
      const [left, right] = [Math.round(this.x(step)), Math.round(this.x(step + stride))];
      bars.push({
        from: from - first,
        to: to - first,
        x: left,
        width: Math.max(right - left - (right - left > 4 ? 1 : 0), 1),
      });
    }
    return bars;
  }

  draw() {
    const { report, step, history } = this.state;
    const pen = this.surface.begin();
    if (step !== this.lastStep) this.show(clamp(this.start, step + 1 - this.span, step), this.span);
    this.lastStep = step;

    const plot = { pen, report, bars: this.bars(), x: (/** @type {number} */ at) => this.x(at), width: this.width };
    const isThinned = report.mappedSteps.length < report.contents.steps;
    const bottom = this.surface.height - 4;
    const [objectHeight, mapsHeight] = [history ? 24 : 0, isThinned ? 14 : 0];
    const unit = (bottom - RULER_HEIGHT - objectHeight - mapsHeight) / 5.5;
    let top = RULER_HEIGHT;
    const next = (/** @type {number} */ height) => {
      top += height;
      return { ...plot, top: Math.round(top - height) + 5, bottom: Math.round(top) };
    };
    this.drawRuler(pen, bottom);
    drawFrameLane(next(2.5 * unit));
    drawPhaseLane(next(unit), PHASES[0], "fallbacks");
    drawPhaseLane(next(unit), PHASES[2], "coarse");
    drawPhaseLane(next(unit), PHASES[3], null);
    if (history) drawObjectLane(next(objectHeight), history);
    if (isThinned) drawMapsLane(next(mapsHeight));

    const { partStarts, differing } = report.contents;
    for (const start of partStarts.slice(1)) this.drawMark(pen, start, bottom, "new part", DIM);
    if (differing !== null) this.drawMark(pen, differing, bottom, "differs", "#ff6b73");
    this.drawMark(pen, step, bottom, String(step), "#ffffff");
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} bottom */
  drawRuler(pen, bottom) {
    const interval = roundUp(Math.max((this.span * 80) / this.width, 1));
    write(pen, "Step", 14, RULER_HEIGHT / 2 + 1, DIM);
    for (
      let step = Math.ceil(this.start / interval) * interval;
      step + 0.5 < this.start + this.span;
      step += interval
    ) {
      const x = Math.round(this.x(step + 0.5));
      const isCovered = Math.abs(x - this.x(this.state.step + 0.5)) < 40;
      if (!isCovered) write(pen, String(step), x, RULER_HEIGHT / 2 + 1, DIM, "center");
      pen.fillStyle = "#ffffff0c";
      pen.fillRect(x, RULER_HEIGHT, 1, bottom - RULER_HEIGHT);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} step @param {number} bottom @param {string} text @param {string} color */
  drawMark(pen, step, bottom, text, color) {
    if (step + 1 <= this.start || step >= this.start + this.span) return;
    const [x, half] = [Math.floor(this.x(step + 0.5)) + 0.5, pen.measureText(text).width / 2 + 5];
    trace(
      pen,
      [
        [x, RULER_HEIGHT - 2],
        [x, bottom],
      ],
      false,
    );
    stroke(pen, `${color}90`);
    const middle = Math.min(x, this.surface.width - half);
    pen.beginPath();
    pen.roundRect(middle - half, 2, 2 * half, RULER_HEIGHT - 4, 4);
    paint(pen, color);
    write(pen, text, middle, RULER_HEIGHT / 2 + 1, "#0b0f16", "center");
  }
}
