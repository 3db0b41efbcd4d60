-- Runs, inside the stand-in host, the extension's own tests and the suite of every Lua host. The arguments are the
-- unpacked zip's project and the guide's snippets. Without snippets only the glue's tests run, which suits valgrind.

stand_in.project, stand_in.snippets = ..., { select(2, ...) }
package.path = stand_in.project .. "/?.lua;bindings/defold/tests/?.lua;bindings/lua/tests/?.lua"
package.cpath = ""

require("engine")
require("cullis.defold")
require("test_vectors")
require("test_tracking")
require("test_urls")

if stand_in.snippets[1] then
  require("test_project")
  dofile("bindings/lua/tests/run.lua")
else
  for _, test in ipairs(require("support").tests) do test.run() end
end
