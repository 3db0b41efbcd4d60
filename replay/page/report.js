// The data in the page: figures for every step, and the maps.

import { Columns, readSeries, Tape, unpack } from "page/columns.js";
import { byId } from "page/dom.js";

/**
 * @typedef {object} Contents
 * @property {string} file
 * @property {string[]} findings
 * @property {number} firstStep
 * @property {number} steps
 * @property {number} recordedSteps
 * @property {number[]} partStarts
 * @property {number[]} slowest
 * @property {number | null} differing
 * @property {number} greatestStride
 * @property {import("page/columns.js").Layout} figureColumns
 * @property {import("page/columns.js").Layout} mapColumns
 */

export const PHASES = [
  { name: "search", title: "Search", color: "#5aa9ff" },
  { name: "report", title: "Report", color: "#4fd6c8" },
  { name: "scoring", title: "Scoring", color: "#b692ff" },
  { name: "updates", title: "Updates", color: "#8fd16a" },
];

export class Report {
  /** @param {Contents} contents @param {Tape} figures @param {Tape} maps */
  constructor(contents, figures, maps) {
    this.contents = contents;
    this.first = contents.firstStep;
    this.last = contents.firstStep + contents.steps - 1;
    /** A row for each step, from `first`. */
    this.figures = readSeries(figures);
    this.maps = maps;
    this.mappedSteps = maps.records.map((record) => record.label);
    /** The world as the map `mapIndex` has it. */
    this.map = new Columns(maps);
    this.mapIndex = -1;

    const phases = PHASES.map(({ name }) => this.figures.floats(name));
    this.totals = phases[0].map((_, row) => phases.reduce((sum, times) => sum + times[row], 0));
    let time = 0;
    this.times = Float64Array.from(this.figures.floats("dt"), (dt) => {
      time += dt;
      return time;
    });
  }

  static async load() {
    const text = (/** @type {string} */ id) => byId(id).textContent ?? "";
    /** @type {Contents} */
    const contents = JSON.parse(text("contents"));
    const [figures, maps] = await Promise.all([unpack(text("packed-figures")), unpack(text("packed-maps"))]);
    return new Report(contents, new Tape(figures, contents.figureColumns), new Tape(maps, contents.mapColumns));
  }

  get mapStep() {
    return this.mappedSteps[this.mapIndex];
  }

  /** Makes `map` the latest that is not after a step. @param {number} step */
  seek(step) {
    const target = latestIndex(this.mappedSteps, step);
    while (this.mapIndex < target) this.map.apply(++this.mapIndex, 1);
    while (this.mapIndex > target) this.map.apply(this.mapIndex--, -1);
  }

  /** The views of the present map. Their columns are owned by their positions in this list. */
  viewIds() {
    const ids = [];
    while (this.map.words("view.id", ids.length)[0]) ids.push(this.map.words("view.id", ids.length)[0]);
    return ids;
  }
}

/** The index of the last of some rising steps that is not after `step`, or -1. @param {number[]} steps @param {number} step */
export function latestIndex(steps, step) {
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (steps[middle] <= step) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
