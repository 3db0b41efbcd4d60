// The rows of the chart. A bar that stands for many steps shows the slowest of them, so no spike is lost.

import { stroke, write } from "page/canvas.js";
import { duration } from "page/format.js";
import { PHASES } from "page/report.js";
import { FALLBACK_COLOR } from "page/verdicts.js";

/** @typedef {{from: number, to: number, x: number, width: number}} Bar `from` and `to` are rows of the figures. */
/**
 * @typedef {object} Lane
 * @property {CanvasRenderingContext2D} pen
 * @property {import("page/report.js").Report} report
 * @property {Bar[]} bars
 * @property {(step: number) => number} x
 * @property {number} width
 * @property {number} top
 * @property {number} bottom
 */

/** The room for the lanes' names and scales. */
export const GUTTER = 124;
export const DIM = "#8f9db3";
export const BUDGET_COLOR = "#ffc061";

/** @param {Bar} bar @param {Float32Array | Uint32Array} values */
function greatestRow({ from, to }, values) {
  let greatest = from;
  for (let row = from + 1; row < to; row++) if (values[row] > values[greatest]) greatest = row;
  return greatest;
}

/** The top of a scale. A few spikes may pass it, or one long load would flatten every other bar. @param {number[]} times */
function ceiling(times) {
  const sorted = Float32Array.from(times).sort();
  const [usual, greatest] = [sorted[Math.floor(sorted.length * 0.9)], sorted[sorted.length - 1]];
  return Math.min(3 * usual || greatest, greatest) || 1e-6;
}

/** @param {Lane} lane @param {string} title */
function drawHeading({ pen, top, bottom, width }, title, scale = "") {
  write(pen, title, 14, (top + bottom) / 2, "#dfe6f1");
  write(pen, scale, GUTTER - 6, top + 4, DIM, "right");
  pen.fillStyle = "#263144";
  pen.fillRect(GUTTER, bottom, width, 1);
}

/** A bar that passes the top gets a white tip. @param {Lane} lane @param {Bar} bar @param {number} from @param {number} to @param {string} color */
function drawBar({ pen, top, bottom }, { x, width }, from, to, color) {
  const y = (/** @type {number} */ share) => bottom - Math.min(share, 1) * (bottom - top);
  pen.fillStyle = color;
  pen.fillRect(x, y(to), width, y(from) - y(to));
  if (to > 1.001) {
    pen.fillStyle = "#ffffff";
    pen.fillRect(x, top, width, 2);
  }
}

/** @param {Lane} lane */
export function drawFrameLane(lane) {
  const { report, bars } = lane;
  const rows = bars.map((bar) => greatestRow(bar, report.totals));
  const [most, times] = [
    ceiling(rows.map((row) => report.totals[row])),
    PHASES.map(({ name }) => report.figures.floats(name)),
  ];
  drawHeading(lane, "Frame", duration(most));
  for (const [index, bar] of bars.entries()) {
    // A bar that is too tall is shrunk to just past the top, so that it still shows its phases.
    const whole = Math.max(most, report.totals[rows[index]] / 1.01);
    let below = 0;
    for (const [phase, { color }] of PHASES.entries()) {
      const share = times[phase][rows[index]] / whole;
      drawBar(lane, bar, below, below + share, color);
      below += share;
    }
  }
}

/** A phase against its budget. @param {Lane} lane @param {(typeof PHASES)[0]} phase @param {string | null} fallbackColumn */
export function drawPhaseLane(lane, { name, title, color }, fallbackColumn) {
  const { pen, report, bars, top, bottom } = lane;
  const [times, budgets] = [report.figures.floats(name), report.figures.floats(`${name}Budget`)];
  const rows = bars.map((bar) => greatestRow(bar, times));
  const finiteBudgets = rows.map((row) => budgets[row]).filter(Number.isFinite);
  const most = Math.max(ceiling(rows.map((row) => times[row])), 1.2 * Math.max(0, ...finiteBudgets));
  const [budget, height] = [finiteBudgets.at(-1), bottom - top];
  drawHeading(lane, title, budget === undefined ? duration(most) : "");
  if (budget !== undefined) {
    write(pen, duration(budget), GUTTER - 6, bottom - (budget / most) * height, BUDGET_COLOR, "right");
  }

  const fallbacks = fallbackColumn && report.figures.words(fallbackColumn);
  pen.beginPath();
  for (const [index, bar] of bars.entries()) {
    const row = rows[index];
    drawBar(lane, bar, 0, times[row] / most, color);
    if (fallbacks && fallbacks[greatestRow(bar, fallbacks)] > 0) {
      pen.fillStyle = FALLBACK_COLOR;
      pen.fillRect(bar.x - 1, top - 3, bar.width + 2, 4);
    }
    const y = Math.round(bottom - (budgets[row] / most) * height) + 0.5;
    if (!Number.isFinite(y)) continue;
    if (budgets[rows[index - 1]] !== budgets[row]) pen.moveTo(bar.x, y);
    pen.lineTo(bar.x + bar.width, y);
  }
  stroke(pen, BUDGET_COLOR, 1, [4, 3]);
}

/** @param {Lane} lane @param {number[]} steps @param {number} top @param {string} color */
function drawTicks({ pen, x, bottom }, steps, top, color) {
  pen.fillStyle = color;
  for (const step of steps) {
    const width = x(step + 1) - x(step);
    if (width > 0) pen.fillRect(Math.round(x(step)), top, Math.max(width - 1, 1), bottom - top);
  }
}

/** The chosen object's verdicts, and under them its updates. @param {Lane} lane @param {import("page/history.js").History} history */
export function drawObjectLane(lane, { changeSteps, fates, updateSteps }) {
  const { pen, report, x, top, bottom } = lane;
  drawHeading(lane, "Object, updated");
  for (const [index, step] of changeSteps.entries()) {
    const [left, right] = [x(step), x(changeSteps[index + 1] ?? report.last + 1)];
    pen.fillStyle = fates[index].color;
    if (right > left) pen.fillRect(left, top, Math.max(right - left, 1), bottom - top - 9);
  }
  drawTicks(lane, updateSteps, bottom - 7, "#fff3b0");
}

/** The steps that have a map. @param {Lane} lane */
export function drawMapsLane(lane) {
  drawHeading(lane, "Maps");
  drawTicks(lane, lane.report.mappedSteps, lane.top + 3, "#566175");
}
