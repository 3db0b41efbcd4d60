-- Only what Lua 5.1 to 5.4 and LuaJIT have in common.
std = "min"
max_line_length = 120
exclude_files = { "target", "bindings/lua/cullis/types.lua" }
files["bindings/lua/tests"] = { std = "max" }
files["bindings/lua/bench"] = { std = "max" }
files["examples/love"] = { std = "luajit+love" }
files["bindings/love"] = { std = "luajit+love" }
files["bindings/defold"] = { std = "lua51", read_globals = { "camera", "factory", "go", "hash", "msg", "vmath" } }
files["bindings/defold/sample"] = { globals = { "init", "update", "final" } }
files["bindings/defold/tests"] = {
  std = "max", globals = { "camera", "factory", "go", "hash", "msg", "sys", "vmath", "stand_in" },
}
