// What the reader has chosen. Every change draws the page again, once for each frame of the display.

import { clamp } from "page/format.js";
import { traceHistory } from "page/history.js";

const MAIN_VIEW = 1;

export class State {
  /** @param {import("page/report.js").Report} report */
  constructor(report) {
    this.report = report;
    this.step = report.first;
    this.viewId = MAIN_VIEW;
    /** @type {import("page/history.js").Choice | null} */
    this.object = null;
    /** @type {import("page/history.js").History | null} */
    this.history = null;
    /** @type {(() => void)[]} */
    this.painters = [];
    this.isDrawn = true;
  }

  /** The chosen step's row of the figures. */
  get row() {
    return this.step - this.report.first;
  }

  /** The chosen view's position in the present map, or -1. */
  get view() {
    return this.report.viewIds().indexOf(this.viewId);
  }

  /** @param {number} step */
  goTo(step) {
    this.step = clamp(Math.round(step), this.report.first, this.report.last);
    this.invalidate();
  }

  /** @param {import("page/history.js").Choice | null} object */
  choose(object, viewId = this.viewId) {
    this.object = object;
    this.viewId = viewId;
    this.history = object && traceHistory(this.report, object, viewId);
    this.invalidate();
  }

  invalidate() {
    if (this.isDrawn) requestAnimationFrame(() => this.draw());
    this.isDrawn = false;
  }

  draw() {
    if (this.isDrawn) return;
    this.isDrawn = true;
    this.report.seek(this.step);
    for (const paint of this.painters) paint();
  }
}
