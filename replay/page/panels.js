// The text about the whole report, the chosen step and its layers.

import { byId, fill, make } from "page/dom.js";
import { clock, count, counted, duration } from "page/format.js";
import { PHASES } from "page/report.js";

/** @typedef {import("page/state.js").State} State */

const LAYERS = 32;
const NO_LIMIT = 0xffffffff;

/** @param {import("page/report.js").Report} report */
export function showSummary({ contents }) {
  document.title = `${contents.file} · Cullis report`;
  byId("file").textContent = contents.file;
  byId("findings").textContent = contents.findings.join(" ");
  byId("findings").classList.toggle("differs", contents.differing !== null);
}

/** @param {import("page/report.js").Report} report */
export function showThinning({ contents, mappedSteps, first, last }) {
  const sentences = [];
  if (mappedSteps.length < contents.steps) {
    const gap = mappedSteps.reduce((most, step, i) => Math.max(most, step - (mappedSteps[i - 1] ?? step)), 0);
    sentences.push(
      `Thinned: ${count(mappedSteps.length)} of ${count(contents.steps)} steps have a map, at most ${count(gap)} apart.`,
      "Only those have each object's verdict and latest update.",
    );
  }
  if (contents.greatestStride > 1)
    sentences.push(`Thinned: maps show as few as one in ${contents.greatestStride} objects.`);
  sentences.push(
    sentences.length
      ? "Use --frames A..B for a range in full. The chart and the layers have every step."
      : `Nothing was thinned: steps ${first} to ${last} of the recording's ${count(contents.recordedSteps)} are here in full.`,
  );
  byId("thinning").textContent = sentences.join(" ");
}

/**
 * A bar of a value against its limit. Without a limit it is drawn against `whole`.
 * @param {string} title @param {string} color @param {(value: number) => string} show @param {number} value @param {number} limit
 */
function gauge(title, color, show, value, limit, whole = Infinity) {
  const [bar, hasLimit] = [make("div", ""), Number.isFinite(limit)];
  bar.style.background = color;
  bar.style.width = `${100 * Math.min(value / (hasLimit ? limit : whole) || 0, 1)}%`;
  const text = hasLimit ? `${show(value)} of ${show(limit)}` : show(value);
  // Times are kept to three digits, so one at its limit may seem just past it.
  const className = value > limit * 1.001 ? "gauge over" : "gauge";
  return make("div", className, make("span", "", title), make("div", "track", bar), make("span", "", text));
}

/** @param {State} state */
export function showStep({ report, step, row }) {
  const word = (/** @type {string} */ name) => report.figures.words(name)[row];
  const float = (/** @type {string} */ name) => report.figures.floats(name)[row] ?? Infinity;
  const rank = report.contents.slowest.indexOf(step);
  const remark = rank < 0 ? "" : ` · ${rank ? `no. ${rank + 1} of the` : "the"} slowest`;
  byId("step-title").textContent = `Step ${step} · ${clock(report.times[row])}${remark}`;
  byId("step-time").textContent = duration(report.totals[row]);
  const phase = (/** @type {(typeof PHASES)[0]} */ { name, title, color }) =>
    gauge(title, color, duration, float(name), float(`${name}Budget`), report.totals[row]);
  fill("phases", PHASES.map(phase));
  const sum = report.viewIds().length > 1 ? " in all views" : "";
  byId("step-counts").textContent =
    `${counted(word("objects"), "object")}, ${count(word("visible"))} visible${sum}, ` +
    `${count(word("entered"))} entered, ${count(word("exited"))} exited`;

  const warnings = [
    word("fallbacks") && `The search ran out of time, and counted ${counted(word("fallbacks"), "voxel")} as visible.`,
    word("coarse") && `Scoring ran out of time, and gave ${counted(word("coarse"), "object")} a coarse priority.`,
    step === report.contents.differing && "This is the first step whose replay differs from the game.",
  ];
  fill(
    "warnings",
    warnings.flatMap((warning) => (warning ? [make("li", "", warning)] : [])),
  );
}

/** @param {State} state */
export function showLayers({ report, row }) {
  const cards = [];
  for (let layer = 0; layer < LAYERS; layer++) {
    const word = (/** @type {string} */ name) => report.figures.words(`layer.${name}`, layer)[row];
    const float = (/** @type {string} */ name) => report.figures.floats(`layer.${name}`, layer)[row];
    // A layer that is in use has a rate.
    if (!float("worstRate")) continue;
    const queued = word("queued") + word("queuedHidden");
    const card = make(
      "div",
      "layer",
      make("h3", "", `Layer ${layer} `, make("span", "", counted(word("objects"), "object"))),
    );
    cards.push(card);
    if (!queued && !word("handedOut")) {
      card.querySelector("span")?.append(", no queue");
      continue;
    }
    const [period, most] = [1 / float("worstRate"), word("maxUpdates") === NO_LIMIT ? Infinity : word("maxUpdates")];
    const share = (/** @type {string} */ title, /** @type {string} */ name, /** @type {string} */ color) =>
      word(name) ? [gauge(title, color, count, word(name), Infinity, queued)] : [];
    card.append(
      gauge("Queued", "#8f9db3", count, word("queued"), Infinity, word("objects")),
      ...share("Unseen", "queuedHidden", "#566175"),
      ...share("Overdue", "overdue", "#ffc061"),
      ...share("Coarse", "coarse", "#ff5fd2"),
      gauge("Updated", "#8fd16a", count, word("handedOut"), most, queued),
      ...(float("updateTime")
        ? [gauge("Update time", "#8fd16a", duration, float("updateTime"), float("updateBudget"))]
        : []),
      gauge("Mean wait", "#5aa9ff", duration, float("meanWait"), Infinity, period),
      gauge("Longest wait", "#5aa9ff", duration, float("longestWait"), period),
    );
  }
  fill("layers", cards.length ? cards : [make("p", "", "No layer has an object.")]);
}
