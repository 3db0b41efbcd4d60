// Opens the report at the step that most needs a look.

import { Chart } from "page/chart.js";
import { listenToControls, showControls } from "page/controls.js";
import { byId } from "page/dom.js";
import { listenToInspector, showObject } from "page/inspector.js";
import { WorldMap } from "page/map.js";
import { showLayers, showStep, showSummary, showThinning } from "page/panels.js";
import { Report } from "page/report.js";
import { State } from "page/state.js";

/** @param {Report} report */
function open(report) {
  showThinning(report);
  const state = new State(report);
  const [worldMap, chart] = [new WorldMap(state), new Chart(state)];
  listenToControls(state, worldMap, chart);
  listenToInspector(state, worldMap);
  const panels = [showControls, showStep, showLayers, showObject].map((show) => () => show(state));
  state.painters = [...panels, () => worldMap.draw(), () => chart.draw()];

  const { differing, slowest } = report.contents;
  state.goTo(differing !== null && report.mappedSteps.includes(differing) ? differing : slowest[0]);
  // The canvases have no size until they are shown.
  finish("ready", "");
  state.draw();
}

/** @param {string} outcome @param {string} text */
function finish(outcome, text) {
  document.body.dataset.state = outcome;
  byId("status").textContent = text;
}

try {
  const report = await Report.load();
  showSummary(report);
  if (report.contents.steps > 0) open(report);
  else finish("empty", "The recording has no whole step to show.");
} catch (error) {
  finish("failed", `The report cannot be opened. It may be damaged, or too large for this browser. ${error}`);
  throw error;
}
