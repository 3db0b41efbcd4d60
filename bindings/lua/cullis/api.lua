-- Cullis: culling, budgeted updates and spatial queries for games. The guide is docs/lua.md.

local transport = require("cullis.transport")
local version = require("cullis.version")

-- Each of these adds its methods to the world or the view.
require("cullis.batches")
require("cullis.events")
require("cullis.explain")
require("cullis.flat_queries")
require("cullis.flat_shapes")
require("cullis.layers")
require("cullis.objects")
require("cullis.queries")
require("cullis.recording")
require("cullis.rendering")
require("cullis.rewinding")
require("cullis.scenery")
require("cullis.surfaces")

return {
  new = require("cullis.world").new,
  ---The version of the library in use, such as "0.1.0".
  version = version.format(transport.version),
  ---"ffi" or "c".
  transport = transport.name,
  ---The method tables, which a host may add to.
  World = require("cullis.class"),
  View = require("cullis.view").View,
}
