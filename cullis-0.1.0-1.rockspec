-- From the project's root: luarocks make cullis-0.1.0-1.rockspec. It needs Rust and a C compiler.
rockspec_format = "3.0"
package = "cullis"
version = "0.1.0-1"
source = { url = "file://." }
description = {
  summary = "Culling, budgeted updates and spatial queries for games",
  license = "MIT OR Apache-2.0",
}
supported_platforms = { "unix" }
dependencies = { "lua >= 5.1, < 5.5" }
build = {
  type = "command",
  build_command = 'CC="$(CC)" sh bindings/lua/build-module "$(LUA_INCDIR)" target/luarocks/native.so',
  copy_directories = {},
  install = {
    lib = { ["cullis.native"] = "target/luarocks/native.so" },
    lua = {
      ["cullis"] = "bindings/lua/cullis.lua",
      ["cullis.abi"] = "bindings/lua/cullis/abi.lua",
      ["cullis.api"] = "bindings/lua/cullis/api.lua",
      ["cullis.batches"] = "bindings/lua/cullis/batches.lua",
      ["cullis.check"] = "bindings/lua/cullis/check.lua",
      ["cullis.class"] = "bindings/lua/cullis/class.lua",
      ["cullis.events"] = "bindings/lua/cullis/events.lua",
      ["cullis.explain"] = "bindings/lua/cullis/explain.lua",
      ["cullis.ffi_transport"] = "bindings/lua/cullis/ffi_transport.lua",
      ["cullis.flat_queries"] = "bindings/lua/cullis/flat_queries.lua",
      ["cullis.flat_shapes"] = "bindings/lua/cullis/flat_shapes.lua",
      ["cullis.layers"] = "bindings/lua/cullis/layers.lua",
      ["cullis.lists"] = "bindings/lua/cullis/lists.lua",
      ["cullis.masks"] = "bindings/lua/cullis/masks.lua",
      ["cullis.objects"] = "bindings/lua/cullis/objects.lua",
      ["cullis.queries"] = "bindings/lua/cullis/queries.lua",
      ["cullis.queue"] = "bindings/lua/cullis/queue.lua",
      ["cullis.recording"] = "bindings/lua/cullis/recording.lua",
      ["cullis.registry"] = "bindings/lua/cullis/registry.lua",
      ["cullis.rendering"] = "bindings/lua/cullis/rendering.lua",
      ["cullis.rewinding"] = "bindings/lua/cullis/rewinding.lua",
      ["cullis.scenery"] = "bindings/lua/cullis/scenery.lua",
      ["cullis.scratch"] = "bindings/lua/cullis/scratch.lua",
      ["cullis.struct"] = "bindings/lua/cullis/struct.lua",
      ["cullis.surfaces"] = "bindings/lua/cullis/surfaces.lua",
      ["cullis.transport"] = "bindings/lua/cullis/transport.lua",
      ["cullis.types"] = "bindings/lua/cullis/types.lua",
      ["cullis.version"] = "bindings/lua/cullis/version.lua",
      ["cullis.view"] = "bindings/lua/cullis/view.lua",
      ["cullis.words"] = "bindings/lua/cullis/words.lua",
      ["cullis.world"] = "bindings/lua/cullis/world.lua",
    },
  },
}
