-- Cullis for Defold: the Lua API of every host, with vmath's values, cameras and game objects.
-- The guide is docs/defold.md.

if not package.loaded["cullis.engine"] then
  error("cullis: this engine was built without the extension; rebuild the project", 0)
end

require("cullis.defold_tracking")
require("cullis.defold_urls")
require("cullis.defold_vectors")

return require("cullis.api")
