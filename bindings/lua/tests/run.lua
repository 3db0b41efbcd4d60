-- Runs the suite on whichever transport `require` picks. It needs nothing but Lua, so that any host can run it.
-- package.path must reach this folder and the Lua layer. An argument names the transport that is expected.

local cullis = require("cullis.api")
local support = require("support")

local expected = arg and arg[1]
assert(not expected or cullis.transport == expected, "the transport is " .. cullis.transport)

require("test_objects")
require("test_views")
require("test_loops")
require("test_throttle")
require("test_restart")
require("test_rendering")
require("test_occluders")
require("test_queries")
require("test_rewinding")
require("test_recording")
require("test_flat")
require("test_orders")
require("test_layer_loops")
require("test_errors")
require("test_memory")

local failures = {}
for _, test in ipairs(support.tests) do
  local passed, message = xpcall(test.run, debug.traceback)
  if not passed then failures[#failures + 1] = test.name .. ": " .. tostring(message) end
end
if failures[1] then error(#failures .. " failed\n" .. table.concat(failures, "\n\n"), 0) end
print(("ok %d tests, %s, transport %s"):format(#support.tests, jit and jit.version or _VERSION, cullis.transport))
