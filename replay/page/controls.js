// The buttons, the fields and the keys.

import { byId, field, fill } from "page/dom.js";
import { Player } from "page/player.js";
import { latestIndex } from "page/report.js";
import { IS_SHADOW } from "page/viewport.js";

/** @typedef {import("page/state.js").State} State */

/** With Shift, an arrow goes at least so many steps. */
const LEAP = 10;

/** @param {State} state @param {import("page/map.js").WorldMap} worldMap @param {import("page/chart.js").Chart} chart */
export function listenToControls(state, worldMap, chart) {
  const { report } = state;
  const { slowest, differing } = report.contents;
  const player = new Player(state);
  const jump = (/** @type {number | null | undefined} */ step) => {
    player.pause();
    state.goTo(step ?? state.step);
  };
  const before = (/** @type {number[]} */ steps, gap = 1) => steps[latestIndex(steps, state.step - gap)];
  const after = (/** @type {number[]} */ steps, gap = 1) => steps[latestIndex(steps, state.step + gap - 1) + 1];
  const switchColouring = () => {
    field("colouring").value = field("colouring").value === "rate" ? "verdict" : "rate";
    state.invalidate();
  };

  /** @type {[keys: string[], button: string | null, act: () => void][]} */
  const actions = [
    [[" "], "play", () => player.toggle()],
    [["arrowleft"], "back", () => jump(state.step - 1)],
    [["arrowright"], "forward", () => jump(state.step + 1)],
    [["shift arrowleft"], null, () => jump(before(report.mappedSteps, LEAP) ?? report.first)],
    [["shift arrowright"], null, () => jump(after(report.mappedSteps, LEAP) ?? report.last)],
    [["home"], null, () => jump(report.first)],
    [["end"], null, () => jump(report.last)],
    [["s"], "slowest", () => jump(slowest[(slowest.indexOf(state.step) + 1) % slowest.length])],
    [["d"], "differing", () => jump(differing)],
    [["p"], null, () => jump(before(state.history?.changeSteps ?? []))],
    [["n"], null, () => jump(after(state.history?.changeSteps ?? []))],
    [["+", "="], "map-in", () => worldMap.zoom(2)],
    [["-"], "map-out", () => worldMap.zoom(1 / 2)],
    [["f"], "map-fit", () => worldMap.fit()],
    [["]"], "chart-in", () => chart.zoom(2)],
    [["["], "chart-out", () => chart.zoom(1 / 2)],
    [["c"], null, switchColouring],
    [["escape"], null, () => state.choose(null)],
  ];
  for (const [, button, act] of actions) if (button) byId(button).addEventListener("click", act);
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || ownsKey(event.target, event.key)) return;
    const key = event.key.toLowerCase();
    const bound = (/** @type {string} */ name) => actions.find(([keys]) => keys.includes(name));
    const action = (event.shiftKey && bound(`shift ${key}`)) || bound(key);
    if (!action) return;
    event.preventDefault();
    action[2]();
  });
  // A control that was clicked would keep the focus, and take the space bar from the player.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element)
      /** @type {HTMLElement | null} */ (target.closest("button, summary"))?.blur();
  });

  /** @type {[string, () => void][]} */
  const changes = [
    ["step", () => jump(Number.isFinite(field("step").valueAsNumber) ? field("step").valueAsNumber : null)],
    ["view", () => state.choose(state.object, Number(field("view").value))],
    ["plane", () => worldMap.fit()],
    ["colouring", () => state.invalidate()],
    ["follow", () => state.invalidate()],
  ];
  for (const [id, act] of changes) byId(id).addEventListener("change", act);
  byId("step").addEventListener("keyup", ({ key }) => key === "Enter" && byId("step").blur());
  [field("step").min, field("step").max] = [String(report.first), String(report.last)];
  byId("differing").hidden = differing === null || differing < report.first || differing > report.last;
}

/** Whether the focused element has its own use for a key. @param {EventTarget | null} target @param {string} key */
function ownsKey(target, key) {
  if (target instanceof HTMLInputElement && target.type !== "checkbox") return true;
  return key === " " && target instanceof Element && target.matches("button, summary, input");
}

/** @param {State} state */
export function showControls({ report, step, viewId }) {
  if (document.activeElement !== byId("step")) field("step").value = String(step);
  const options = [...new Set([...report.viewIds(), viewId])].map((id, view) => {
    const kind = report.map.words("view.flags", view)[0] & IS_SHADOW ? " (shadow)" : "";
    return new Option(id === 1 ? "main" : `${id}${kind}`, String(id));
  });
  fill("view", options);
  field("view").value = String(viewId);
}
