-- Lets vmath's values stand for the numbers of the Lua API, and a camera component for its matrices.

local cullis = require("cullis.api")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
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
    add_circle = "---p",
    add_rect = "---p-p",
    set_rect = "--p-p",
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
    query_sphere_at = "---v",
    query_ray_at = "--v--v",
    query_ray_all_at = "---v--v",
    query_circle = "--p",
    query_rect = "--p-p",
    query_point = "--p",
    query_segment = "--p-p",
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

local set_transforms = World.set_transforms
local flat_matrix, flat_matrices = {}, {}

---@param items any[]
---@param bounds number[]
---@param matrices matrix4[]|number[]
function World:set_transforms(items, bounds, matrices)
  if type(matrices) ~= "table" or type(matrices[1]) ~= "userdata" then
    return set_transforms(self, items, bounds, matrices)
  end
  for i = 1, #matrices do
    if not rawequal(flatten(matrices[i], flat_matrix), flat_matrix) then
      check.raise("matrices[%d] must be a matrix4 (got %s)", i, check.show(matrices[i]))
    end
    for element = 1, 16 do
      flat_matrices[16 * (i - 1) + element] = flat_matrix[element]
    end
  end
  scratch.truncate(flat_matrices, 16 * #matrices)
  return set_transforms(self, items, bounds, flat_matrices)
end

local add_mesh, add_heightfield = World.add_occluder_mesh, World.add_occluder_heightfield
local set_occluder_transform = World.set_occluder_transform

---@param item any
---@param vertices number[]
---@param indices integer[]
---@param matrix? matrix4|number[]
function World:add_occluder_mesh(item, vertices, indices, matrix)
  return add_mesh(self, item, vertices, indices, flatten(matrix, flat_matrix))
end

---@param item any
---@param heights number[]
---@param columns integer
---@param rows integer
---@param matrix? matrix4|number[]
function World:add_occluder_heightfield(item, heights, columns, rows, matrix)
  return add_heightfield(self, item, heights, columns, rows, flatten(matrix, flat_matrix))
end

---@param item any
---@param matrix? matrix4|number[]
function World:set_occluder_transform(item, matrix)
  return set_occluder_transform(self, item, flatten(matrix, flat_matrix))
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
