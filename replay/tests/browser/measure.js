// Prints how long pages take from the request until the chart and a map are drawn, and to jump from end to end.

import { statSync } from "node:fs";
import { launch, Reader } from "./harness.js";

for (const path of process.argv.slice(2)) {
  const [opening, jumping] = [[], []];
  for (let run = 0; run < 3; run++) {
    const browser = await launch();
    const reader = await Reader.in(browser, { width: 1440, height: 900 });
    await reader.open(path);
    opening.push(await reader.page.evaluate(() => performance.now()));
    await reader.press("Home");
    const start = performance.now();
    await reader.press("End");
    jumping.push(performance.now() - start);
    await browser.close();
  }
  const seconds = (times) => times.map((time) => (time / 1000).toFixed(2)).join(", ");
  console.log(`${path}: ${(statSync(path).size / 1e6).toFixed(1)} MB`);
  console.log(`  opens in ${seconds(opening)} s; jumps in ${seconds(jumping)} s`);
}
