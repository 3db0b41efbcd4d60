-- Lets vmath's values stand for the numbers of the Lua API, and a camera component for its matrices.

local cullis = require("cullis.api")
local engine = package.loaded["cullis.engine"]

local spread, flatten = engine.spread, engine.flatten
local World, View = cullis.World, cullis.View

-- A letter for each argument, `self` first: where a vector3 may start as x, y, z ("v") or as x, y ("p"), and where
-- a quaternion may ("q"). An item is never spread, so it may be a vector itself.
local BOX = "--v--v--q"
local PATTERNS = {
  [World] = {
    add_sphere = "---v",
    add_box = "-" .. BOX,
    set_sphere = "--v",
    set_box = BOX,
    add_occluder = BOX,
    set_occluder_box = BOX,
    add_zone = BOX,
    set_zone_box = BOX,
    shift_origin = "-v",
    query_sphere = "--v",
    query_box = "--v--v",
    query_nearest = "--v",
    query_ray = "-v--v",
    query_ray_all = "--v--v",
  },
  [View] = { set_camera_pose = "-v--q", set_camera_2d = "-p-p", set_focus = "-v" },
}

for class, patterns in pairs(PATTERNS) do
  for name, pattern in pairs(patterns) do
    local method = class[name]
    class[name] = function(...) return method(spread(pattern, ...)) end
  end
end

local move = World.move

---The commonest call, so plain numbers pay for no spreading.
---@param item any
---@param x number|vector3
---@param y? number
---@param z? number
function World:move(item, x, y, z)
  if y == nil then return move(self, item, spread("v", x)) end
  return move(self, item, x, y, z)
end

local set_camera = View.set_camera
local flat_view, flat_projection = {}, {}

---Takes two matrices, or one camera component.
---@param view_matrix matrix4|number[]|url|hash|string
---@param projection? matrix4|number[]
---@param ... any
function View:set_camera(view_matrix, projection, ...)
  local view = flatten(view_matrix, flat_view)
  if projection == nil and (type(view) == "userdata" or type(view) == "string") then
    view, projection = flatten(camera.get_view(view_matrix), flat_view), camera.get_projection(view_matrix)
  end
  return set_camera(self, view, flatten(projection, flat_projection), ...)
end
