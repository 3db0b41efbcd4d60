// Plays the steps at the game's own pace.

import { byId, field } from "page/dom.js";
import { clamp } from "page/format.js";

/** A paused game's steps take no time and a load's takes long, but each should be seen, and then go. */
const [SHORTEST_STEP, LONGEST_STEP] = [1 / 240, 1 / 4];

export class Player {
  /** @param {import("page/state.js").State} state */
  constructor(state) {
    this.state = state;
    /** The request for the next frame, or 0 while paused. */
    this.request = 0;
  }

  toggle() {
    if (this.request) return this.pause();
    const { state } = this;
    const [lengths, { first, last }] = [state.report.figures.floats("dt"), state.report];
    if (state.step === last) state.goTo(first);
    let [before, owed] = [performance.now(), 0];
    const tick = (/** @type {number} */ now) => {
      owed += clamp((now - before) / 1000, 0, LONGEST_STEP) * Number(field("speed").value);
      before = now;
      const nextLength = () => clamp(lengths[state.row + 1], SHORTEST_STEP, LONGEST_STEP);
      while (state.step < last && owed >= nextLength()) {
        owed -= nextLength();
        state.goTo(state.step + 1);
      }
      state.draw();
      if (state.step < last) this.request = requestAnimationFrame(tick);
      else this.pause();
    };
    this.request = requestAnimationFrame(tick);
    byId("play").textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = 0;
    byId("play").textContent = "Play";
  }
}
