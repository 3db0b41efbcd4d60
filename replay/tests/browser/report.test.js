// What the page shows must be what the game saw, which `fixtures.rs` wrote down as it played.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, Reader, setting, writeReport } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const truth = JSON.parse(readFileSync(join(setting("FIXTURES"), "truth.json")));
const yard = writeReport("yard");
const reader = await Reader.in(browser, { width: 1200, height: 760 });

const [VISIBLE, BEHIND_A_BOX, FALLBACK, BUDGET] = [0x6cf08a, 0xe0524d, 0xff5fd2, 0xffc061];
const [SEARCH, SCORING, CASTING_BOX, SHOWN_ZONE, FAST_RATE] = [0x5aa9ff, 0xb692ff, 0xffd9a0, 0x39c5e0, 0xfff3b0];
const LEGEND = {
  Visible: "visible",
  Untested: "visible untested",
  Plane: "outside the frustum",
  Distance: "too far",
  Occluder: "behind a box",
  Zone: "in a hidden zone",
};

/** A test in which the page must also raise no error and use no network. */
function look(name, check) {
  test(name, async () => {
    reader.faults = [];
    await check();
    assert.deepEqual(reader.faults, []);
  });
}

function assertDuration(text, seconds) {
  const [number, unit] = text.split(" ");
  const shown = number * { µs: 1e-6, ms: 1e-3, s: 1 }[unit];
  assert.ok(Math.abs(shown - seconds) <= 0.006 * seconds, `${text} for ${seconds} s`);
}

function assertWhy(text, verdict) {
  const words = {
    "Plane 0": "Hidden outside the left plane.",
    "Occluder 1": "Hidden behind occluder 1.",
    Visible: "Visible.",
  };
  if (verdict.startsWith("Untested")) assert.match(text, /^Visible untested; it would be hidden/);
  else assert.equal(text, words[verdict]);
}

async function assertTally(step, view) {
  const legend = await reader.legend();
  for (const [kind, title] of Object.entries(LEGEND)) {
    assert.equal(legend[title], truth.seen[step].tallies[view][kind], `${title} at step ${step}`);
  }
}

look("it opens at the slowest step, and marks its fallback", async () => {
  await reader.open(yard);
  assert.equal(await reader.step(), truth.slowStep);
  assert.match(await reader.text("findings"), /gives the recorded results: 90 steps/);
  assert.match(await reader.text("thinning"), /^Nothing was thinned/);
  assert.match(await reader.text("warnings"), new RegExp(`counted ${truth.done[truth.slowStep].fallbacks} voxels`));
  assert.ok(truth.seen[truth.slowStep].tallies[0].Untested > 0);
  assert.ok(await reader.page.isHidden("#differing"));
  for (const color of [SEARCH, SCORING, BUDGET]) assert.ok((await reader.pixels("chart", color)).count > 500);

  const mark = await reader.pixels("chart", FALLBACK);
  await reader.press("Home");
  await reader.click("#chart", { x: mark.x, y: mark.y });
  assert.equal(await reader.step(), truth.slowStep);
});

look("times, queues, waits and verdicts are the game's, in any order of steps", async () => {
  await reader.open(yard);
  for (const step of [0, 89, 25, truth.slowStep, 24, 58, 1]) {
    await reader.enter("step", step);
    await assertTally(step, 0);
    const [done, phases] = [truth.done[step], await reader.pairs("#phases .gauge")];
    for (const [phase, text] of Object.values(phases).entries()) assertDuration(text, done.times[phase]);
    assert.match(phases.Search, / of 800 µs$/);
    const layer = await reader.pairs(".layer:first-child .gauge");
    assert.deepEqual([layer.Queued, layer.Updated], [done.queued.toLocaleString("en"), `${done.updated} of 200`]);
    assertDuration(layer["Mean wait"], done.meanWait);
    assertDuration(layer["Longest wait"], done.longestWait);
  }
  assert.match(await reader.text("layers"), /Layer 3 \d+ objects, no queue/);
  await reader.select("view", "2");
  await assertTally(1, 1);
});

look("the map draws the scene, in either colouring", async () => {
  await reader.open(yard);
  await reader.press("End");
  assert.equal(await reader.page.inputValue("#plane"), "xz");
  const [wall, hidden] = [await reader.pixels("map", CASTING_BOX), await reader.pixels("map", BEHIND_A_BOX)];
  assert.ok(
    wall.count > 50 && hidden.count > 50 && hidden.y < wall.y && hidden.x < wall.x,
    "a shadow falls away from the eye",
  );
  for (const color of [VISIBLE, SHOWN_ZONE, 0xffffff]) assert.ok((await reader.pixels("map", color)).count > 50);
  assert.equal((await reader.pixels("map", FAST_RATE)).count, 0);

  await reader.press("c");
  assert.equal((await reader.pixels("map", VISIBLE)).count, 0);
  // Some 760 objects share 150 updates a step, and the most distant get the fewest.
  const rates = await reader.legend();
  assert.ok(rates["4–13 Hz"] > truth.done[89].queued / 3, JSON.stringify(rates));
});

look("an object's verdict and updates are the game's at every step", async () => {
  await reader.open(yard);
  await reader.find("user data", truth.runner);
  await reader.press("Home");
  const updated = [];
  for (const [step, [why, ...facts]] of (await reader.stepThrough(90, "#why, #object dd")).entries()) {
    if (truth.done[step].runnerUpdated) updated.unshift(step);
    assertWhy(why, truth.seen[step].runner);
    assert.deepEqual(facts.slice(0, 2), [String(truth.seen[0].runnerId), truth.runner]);
    assert.equal(Number.parseInt(facts[5], 10), updated.length);
    assert.deepEqual(facts[6].match(/\d+/g)?.map(Number) ?? [], updated.slice(0, 5));
  }
  assert.ok(updated.length > 1);

  const popped = truth.seen.findIndex(({ runner }) => runner === "Occluder 1");
  await reader.enter("step", popped - 1);
  await reader.press("n");
  assert.equal(await reader.step(), popped);
  await reader.press("p");
  assert.equal(
    await reader.step(),
    truth.seen.findIndex(({ runner }) => runner === "Visible"),
  );
  await reader.click("#changes button:has-text('behind occluder 1')");
  assert.equal(await reader.step(), popped);
});

look("an object is chosen by a click, an id or its user data, also while it is not there", async () => {
  await reader.open(yard);
  const { width, height } = await reader.page.locator("#map").boundingBox();
  await reader.click("#map", { x: width / 2, y: height / 2 });
  assert.match(await reader.text("object"), new RegExp(`User data${truth.statue}`));
  await reader.find("id", truth.seen[0].runnerId);
  assert.match(await reader.text("object"), new RegExp(truth.runner));
  await reader.find("user data", truth.visitor);
  assert.deepEqual([await reader.step(), await reader.text("why")], [20, "Visible."]);
  await reader.press("n");
  assert.deepEqual([await reader.step(), await reader.text("why")], [30, "Not in the world."]);
  for (const [by, text, words] of [
    ["id", "0", /^No map has/],
    ["id", 2 ** 32 + 1, /^No map has/],
    ["user data", "<b>", /^Type a whole/],
  ]) {
    await reader.find(by, text);
    assert.match(await reader.text("find-note"), words);
    assert.equal(await reader.text("why"), "");
  }
});

look("keys and buttons step, play, pause, and find the slowest", async () => {
  await reader.open(yard);
  for (const [keys, step] of [
    [["Home", "ArrowLeft"], 0],
    [["ArrowRight", "ArrowRight", "Shift+ArrowRight", "ArrowLeft"], 11],
    [["End", "ArrowRight", "Shift+ArrowLeft"], 79],
    [["s"], truth.slowStep],
  ]) {
    await reader.press(...keys);
    assert.equal(await reader.step(), step, keys.join());
  }
  await reader.click("#slowest");
  assert.match(await reader.text("step-title"), /no\. 2 of the slowest/);

  await reader.select("speed", "0.1");
  await reader.press("Home", "Space");
  await reader.page.waitForFunction(() => document.getElementById("step").value > 0);
  await reader.press("Space");
  const paused = await reader.step();
  await reader.page.waitForTimeout(400);
  assert.deepEqual([await reader.step(), await reader.text("play")], [paused, "Play"]);
  await reader.select("speed", "16");
  await reader.click("#play");
  await reader.page.waitForSelector("#play:text('Play')");
  assert.equal(await reader.step(), 89);
});

look("the map and the chart zoom, and the map pans", async () => {
  await reader.open(yard);
  await reader.press("End");
  const wall = () => reader.pixels("map", CASTING_BOX);
  const { x, y, width } = await reader.page.locator("#map").boundingBox();
  const before = await wall();
  await reader.press("+");
  assert.ok(Math.abs(width / 2 - (await wall()).x - 2 * (width / 2 - before.x)) < 4);
  await reader.press("f");
  assert.deepEqual(await wall(), before);

  const { mouse } = reader.page;
  await mouse.move(x + before.x - 90, y + before.y);
  await mouse.down();
  await mouse.move(x + before.x, y + before.y, { steps: 3 });
  await mouse.up();
  await reader.settle();
  assert.ok(Math.abs((await wall()).x - before.x - 90) < 2);
  const scale = await reader.text("scale");
  await mouse.wheel(0, -600);
  await reader.page.waitForFunction((old) => Number(document.getElementById("scale").textContent) < old, Number(scale));

  await reader.press("s");
  const mark = await reader.pixels("chart", FALLBACK);
  await reader.press("]", "]");
  assert.ok((await reader.pixels("chart", FALLBACK)).count > 3 * mark.count);
});

look("a range has its own steps, and knows the updates before it", async () => {
  await reader.open(writeReport("yard", ["--frames", "80..85"]));
  assert.match(await reader.text("thinning"), /steps 80 to 85 of the recording's 90 are here in full/);
  await reader.find("user data", truth.runner);
  await reader.press("Home");
  assert.equal(await reader.step(), 80);
  await assertTally(80, 0);
  const last = truth.done.slice(0, 81).findLastIndex((done) => done.runnerUpdated);
  assert.match(await reader.text("object"), new RegExp(`Updated atstep ${last}$`));
  await reader.press("End");
  await assertTally(85, 0);
});

look("a report of a replay that differs opens at the difference", async () => {
  await reader.open(writeReport("differing", [], [1]));
  assert.equal(await reader.step(), 33);
  assert.match(await reader.text("findings"), /differs at step 33.*equally valid/);
  await reader.press("End", "d");
  assert.match(await reader.text("warnings"), /first step whose replay differs/);
});

look("a 2D game is drawn in x and y, with its boxes turned", async () => {
  await reader.open(writeReport("flat"));
  assert.equal(await reader.page.inputValue("#plane"), "xy");
  for (const [step, objects] of [
    [1023, "1 object,"],
    [1024, "1 object,"],
    [1999, "1 object,"],
    [2000, "2 objects"],
    [2499, "2 objects"],
  ]) {
    await reader.enter("step", step);
    assert.ok((await reader.text("step-counts")).startsWith(objects), `step ${step}`);
    assert.equal((await reader.text("layers")).includes("Layer 9"), step >= 2000);
  }
  assert.match(await reader.text("step-title"), /0:50\.00/);

  await reader.press("Home", "f");
  const { width, height } = await reader.page.locator("#map").boundingBox();
  for (const [plane, upwards] of [
    ["xy", 1],
    ["xy-down", -1],
  ]) {
    await reader.select("plane", plane);
    for (const side of [1, -1]) {
      await reader.click("#map", { x: width / 2 + 100, y: height / 2 - side * 100 * Math.tan(0.5) });
      assert.equal((await reader.text("object")).includes("box of 80 × 4 × 0"), side === upwards);
    }
  }
});

look("a page says what was thinned, and keeps the slowest step", async () => {
  const path = writeReport("swarm");
  assert.ok(statSync(path).size < 30e6);
  await reader.open(path);
  assert.match(await reader.text("thinning"), /\d+ of 40 steps have a map.*one in 2 objects.*--frames A\.\.B/);
  assert.equal(await reader.text("map-note"), "It shows one in 2 objects.");
  const { visible, "outside the frustum": outside } = await reader.legend();
  assert.ok(Math.abs(visible + outside - 63_000) < 50);
  await reader.press("End");
  for (let step = 39; !(await reader.text("map-note")).includes("--frames"); step--) {
    assert.ok(step > 0, "every step has a map");
    await reader.press("ArrowLeft");
  }
  assert.match(
    await reader.text("map-note"),
    new RegExp(`This map is of step \\d+\\. For step ${await reader.step()},`),
  );
});

look("a range is not thinned", async () => {
  await reader.open(writeReport("swarm", ["--frames", "1..2"]));
  const { visible, "outside the frustum": outside } = await reader.legend();
  assert.deepEqual([visible + outside, await reader.text("map-note")], [126_000, ""]);
});

look("the stored file of version 1 shows each step in each view", async () => {
  // A later release may give other results, and must still write the report.
  await reader.open(writeReport("version-1.cullis", [], [0, 1]));
  assert.match(await reader.text("findings"), /gives the recorded results|equally valid/);
  const views = await reader.page.locator("#view option").evaluateAll((options) => options.map(({ value }) => value));
  assert.ok(views.length > 1);
  await reader.find("id", 1);
  for (const view of views) {
    await reader.select("view", view);
    await reader.press("Home");
    const steps = Number(await reader.page.getAttribute("#step", "max")) + 1;
    const texts = await reader.stepThrough(steps, "#step-title, #why, #layers, #legend");
    assert.equal(await reader.step(), steps - 1);
    assert.doesNotMatch(texts.join(), /NaN|undefined|Infinity/);
  }
});

look("a file's name stays text", async () => {
  const name = `<!--<script><img src=x onerror="alert(1)">&amp; \\u003c '\u2028`;
  copyFileSync(join(setting("FIXTURES"), "yard"), join(setting("FIXTURES"), name));
  await reader.open(writeReport(name));
  assert.equal(await reader.text("file"), name);
  assert.equal(await reader.page.locator("img").count(), 0);
  assert.equal(await reader.step(), truth.slowStep);
});

look("a recording without a whole step says so", async () => {
  await reader.open(writeReport("stepless"));
  assert.match(await reader.text("findings"), /cut short/);
  assert.match(await reader.text("status"), /no whole step/);
});

test("a page that was cut short says that it cannot be opened", async () => {
  const path = join(setting("FIXTURES"), "half.html");
  writeFileSync(path, readFileSync(yard).subarray(0, -3000));
  await reader.open(path);
  assert.match(await reader.text("status"), /cannot be opened/);
});
