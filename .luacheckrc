-- Only what Lua 5.1 to 5.4 and LuaJIT have in common.
std = "min"
max_line_length = 120
exclude_files = { "target", "bindings/lua/cullis/types.lua" }
files["bindings/lua/tests"] = { std = "max" }
files["bindings/lua/bench"] = { std = "max" }
files["examples/love"] = { std = "luajit+love" }
