// Runs the module that game.rs builds to. A panic in it is a trap, which throws.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
assert.deepEqual(WebAssembly.Module.imports(module), [], "the crate must need nothing from its host");
const game = new WebAssembly.Instance(module).exports;

assert.equal(game.updates_without_a_clock(), 50000);
// The default budget has room for 40, and overdue objects may overrun it by 15%.
const budgeted = game.updates_with_the_hosts_clock();
assert.ok(budgeted >= 39 && budgeted <= 46, `${budgeted} updates`);
assert.equal(game.lively_frames(8), 8);
