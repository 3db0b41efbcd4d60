// Makes reports with the real tool, and opens them in Chromium as a reader would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @param {string} name */
export function setting(name) {
  assert.ok(process.env[name], `${name} is not set; tools/checks/replay sets it`);
  return process.env[name];
}

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: setting("CHROMIUM"), args });
}

/** Returns the page's path. */
export function writeReport(recording, options = [], exitCodes = [0]) {
  const folder = setting("FIXTURES");
  const path = join(mkdtempSync(join(folder, "report")), "page.html");
  const run = spawnSync(setting("CULLIS_REPLAY"), [join(folder, recording), "--report", path, ...options]);
  assert.ok(exitCodes.includes(run.status), `exit code ${run.status}: ${run.error ?? run.stderr}`);
  return path;
}

export class Reader {
  /** `faults` gathers the page's errors, and whatever it asks of a network. */
  static async in(browser, viewport) {
    const page = await browser.newPage({ viewport, offline: true });
    const reader = Object.assign(new Reader(), { page, faults: [] });
    page.on("pageerror", (error) => reader.faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && reader.faults.push(message.text()));
    page.on("request", (request) => {
      if (request.url() !== reader.url && !request.url().startsWith("data:")) reader.faults.push(request.url());
    });
    return reader;
  }

  async open(path) {
    this.url = pathToFileURL(path).href;
    await this.page.goto(this.url);
    await this.page.waitForSelector("body:not([data-state=loading])");
    await this.settle();
  }

  /** The texts of some elements at each of the next steps. It runs inside the page, which is much quicker. */
  stepThrough(steps, selector) {
    const read = async ([steps, selector]) => {
      const texts = [];
      while (texts.length < steps) {
        texts.push([...document.querySelectorAll(selector)].map((element) => element.textContent));
        document.getElementById("forward").click();
        await new Promise(requestAnimationFrame);
      }
      return texts;
    };
    return this.page.evaluate(read, [steps, selector]);
  }

  /** Waits until what was asked for is drawn. */
  settle() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async enter(id, text) {
    await this.page.fill(`#${id}`, String(text));
    await this.press("Enter");
  }

  async select(id, value) {
    await this.page.selectOption(`#${id}`, value);
    await this.settle();
  }

  async find(by, number) {
    await this.select("find-by", by);
    await this.enter("find-text", number);
  }

  async click(selector, position) {
    await this.page.click(selector, { position });
    await this.settle();
  }

  text(id) {
    return this.page.textContent(`#${id}`);
  }

  async step() {
    return Number((await this.text("step-title")).match(/^Step (\d+)/)[1]);
  }

  /** The first and the last part of each row, such as a gauge's name and its value. */
  async pairs(selector) {
    const read = (rows) => rows.map((row) => [row.firstChild.textContent, row.lastChild.textContent]);
    return Object.fromEntries(await this.page.locator(selector).evaluateAll(read));
  }

  async legend() {
    const entries = (await this.page.locator("#legend li").allTextContents()).map((text) => text.match(/(.*) (\S+)$/));
    return Object.fromEntries(entries.map(([, title, number]) => [title, Number(number.replaceAll(",", ""))]));
  }

  /** How many pixels of a canvas have a colour, and their middle in CSS pixels. */
  pixels(id, color) {
    const measure = (canvas, wanted) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const found = { count: 0, x: 0, y: 0 };
      for (let i = 0; i < data.length / 4; i++) {
        const isNear = (channel) => Math.abs(data[4 * i + channel] - ((wanted >> (16 - 8 * channel)) & 255)) < 6;
        if (data[4 * i + 3] < 20 || !isNear(0) || !isNear(1) || !isNear(2)) continue;
        found.count++;
        found.x += ((i % canvas.width) - found.x) / found.count;
        found.y += (Math.floor(i / canvas.width) - found.y) / found.count;
      }
      return found;
    };
    return this.page.locator(`#${id}`).evaluate(measure, color);
  }
}
