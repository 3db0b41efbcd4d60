-- A view: a camera, its settings and what it sees.

local abi = require("cullis.abi")
local check = require("cullis.check")
local lists = require("cullis.lists")
local masks = require("cullis.masks")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")

local floats, number, pointer = scratch.floats, scratch.number, scratch.pointer

local config = Struct.new(abi.ViewConfig, "view", { layers = masks })
local stats = Struct.new(abi.ViewStats, "view")

---@alias cullis.DepthRange "minus_one_to_one"|"zero_to_one"
local DEPTH_RANGES = { minus_one_to_one = abi.DEPTH_MINUS_ONE_TO_ONE, zero_to_one = abi.DEPTH_ZERO_TO_ONE }

---@class cullis.View
---@field _world cullis.World
---@field _id integer
---@field _visible cullis.List
local View = {}
View.__index = View

---@param view cullis.View
---@return cullis.Handle handle, integer id
local function unwrap(view)
  if getmetatable(view) ~= View then
    check.raise("expected a view (got %s); call methods with a colon", check.show(view))
  end
  local handle = check.handle(view._world)
  if view._world._views[view._id] ~= view then check.raise("the view was removed") end
  return handle, view._id
end

---Leaves the visible ids in `scratch.results`.
---@param view cullis.View
---@return cullis.Buffer buffer, integer count
local function borrow_visible(view)
  local handle, id = unwrap(view)
  check.read(view._world, transport.view_visible(handle, id, pointer, number))
  return scratch.get_borrowed(1)
end

---@param list cullis.List
---@param view cullis.View
---@return integer
local function load_visible(list, view)
  local buffer, count = borrow_visible(view)
  transport.read_u32(buffer, 0, 1, count, list.ids)
  return count
end

---@param world cullis.World
---@param id integer
---@return cullis.View
local function wrap(world, id)
  local view = setmetatable({ _world = world, _id = id }, View)
  view._visible = lists.new(world._objects, load_visible, view)
  world._views[id] = view
  return view
end

---@param world cullis.World
---@param options? cullis.ViewConfig
---@return cullis.View
local function add(world, options)
  local handle = check.handle(world)
  check.read(world, transport.view_config_init(config.buffer, config.size))
  check.changed(world, transport.view_add(handle, config:encode(world, options), number))
  return wrap(world, transport.first_u32(number))
end

---Removes the view, without events. The main view cannot be removed.
function View:remove()
  local handle, id = unwrap(self)
  check.changed(self._world, transport.view_remove(handle, id))
  self._world._views[id] = nil
end

---@param view cullis.View
---@return cullis.Struct
local function read_config(view)
  local handle, id = unwrap(view)
  check.read(view._world, transport.view_get_config(handle, id, config.buffer, config.size))
  return config
end

---@param result? table To fill in place of a new table.
---@return cullis.ViewConfig
function View:get_config(result)
  return read_config(self):decode(self._world, result)
end

---Changes the settings that `options` names, from the next step on.
---@param options cullis.ViewConfig
function View:set_config(options)
  local handle, id = unwrap(self)
  check.changed(self._world, transport.view_set_config(handle, id, read_config(self):encode(self._world, options)))
end

---Sets the camera from two matrices, each a flat, column-major list of 16 numbers.
---@param view_matrix number[]
---@param projection number[]
---@param depth_range? cullis.DepthRange Default: "minus_one_to_one", as in OpenGL.
---@param is_reversed? boolean Whether depth falls with distance. Only an orthographic projection needs it.
function View:set_camera(view_matrix, projection, depth_range, is_reversed)
  local handle, id = unwrap(self)
  local depth = DEPTH_RANGES[depth_range == nil and "minus_one_to_one" or depth_range]
  if not depth then
    check.raise("unknown depth range %s; the ranges are %s", check.show(depth_range), check.choices(DEPTH_RANGES))
  end
  if is_reversed ~= nil then check.type("is_reversed", is_reversed, "boolean") end
  if is_reversed then depth = depth + abi.DEPTH_REVERSED end
  check.type("view_matrix", view_matrix, "table")
  transport.write_f32(floats, 0, 1, 16, view_matrix)
  if transport.view_set_camera(handle, id, floats, (scratch.put_list("projection", projection, 16)), depth) ~= 0 then
    check.elements("view_matrix", view_matrix, 16)
    check.elements("projection", projection, 16)
    check.failed(self._world)
  end
end

---Sets a perspective camera from a position and a quaternion. Unrotated, it looks down -Z with +Y up.
---@param x number
---@param y number
---@param z number
---@param qx number
---@param qy number
---@param qz number
---@param qw number
---@param vertical_fov number In radians.
---@param aspect number Width over height.
---@param near number
---@param far? number Default: no far plane.
function View:set_camera_pose(x, y, z, qx, qy, qz, qw, vertical_fov, aspect, near, far)
  local handle, id = unwrap(self)
  if far == nil then far = math.huge end
  transport.put_floats(floats, x, y, z, qx, qy, qz, qw, vertical_fov, aspect, near, far)
  if transport.view_set_camera_pose(handle, id, floats) ~= 0 then
    check.failed(self._world, "x y z qx qy qz qw vertical_fov aspect near far",
      x, y, z, qx, qy, qz, qw, vertical_fov, aspect, near, far)
  end
end

---Makes the view see a rectangle, at any z.
---@param min_x number
---@param min_y number
---@param max_x number
---@param max_y number
---@param angle? number In radians about its centre, from +x towards +y. Default: 0.
function View:set_camera_2d(min_x, min_y, max_x, max_y, angle)
  local handle, id = unwrap(self)
  check.number("min_x", min_x)
  check.number("min_y", min_y)
  check.number("max_x", max_x)
  check.number("max_y", max_y)
  if angle == nil then
    return check.changed(self._world, transport.view_set_camera_2d(handle, id, min_x, min_y, max_x, max_y))
  end
  check.number("angle", angle)
  check.changed(self._world, transport.view_set_camera_2d_turned(handle, id, min_x, min_y, max_x, max_y, angle))
end

---Sets the point from which the view measures distances and looks into zones.
---@param x number
---@param y number
---@param z number
function View:set_focus(x, y, z)
  local handle, id = unwrap(self)
  check.point(x, y, z)
  check.changed(self._world, transport.view_set_focus(handle, id, x, y, z))
end

---Goes back to measuring from the eye.
function View:reset_focus()
  local handle, id = unwrap(self)
  check.changed(self._world, transport.view_reset_focus(handle, id))
end

---Replaces the clip planes. Each is a, b, c, d in a flat list, and keeps the points where ax + by + cz + d >= 0.
---@param planes number[]
function View:set_clip_planes(planes)
  local handle, id = unwrap(self)
  local buffer, count = scratch.put_list("planes", planes)
  if count % 4 ~= 0 then check.raise("planes must have 4 numbers each (got %d in all)", count) end
  if transport.view_set_clip_planes(handle, id, buffer, 0, count / 4) ~= 0 then
    check.elements("planes", planes, count)
    check.failed(self._world)
  end
end

---Loops over the items that the view saw in the latest step, in no set order.
---@param layers? cullis.Layers
---@return fun(state: integer): any
---@return integer
function View:visible(layers, ...)
  unwrap(self)
  return lists.loop(self._world, self._visible, layers, ...)
end

---Fills a list with what `visible` gives, which is quicker for many items.
---@param items any[]
---@param layers? cullis.Layers
---@param order? cullis.DrawOrder Default: "any", which may change from step to step.
---@return integer count
function View:list_visible(items, layers, order)
  if layers ~= nil or order ~= nil then return View.draw_list(self, items, layers, order) end
  borrow_visible(self)
  local world = self._world
  if world._removed_at ~= world._steps then return scratch.get_items(items, world._objects, 0, 1) end
  check.type("the list for the results", items, "table")
  local count = 0
  for item in self:visible() do
    count = count + 1
    items[count] = item
  end
  scratch.truncate(items, count)
  return count
end

---Whether the view saw an item in the latest step.
---@param item any
---@return boolean
function View:is_visible(item)
  local handle, id = unwrap(self)
  check.read(self._world, transport.view_is_visible(handle, id, self._world._objects:id(item), scratch.boolean))
  return transport.first_u32(scratch.boolean) ~= 0
end

---Whether the view could see into a zone in the latest step.
---@param zone any
---@return boolean
function View:is_zone_shown(zone)
  local handle, id = unwrap(self)
  check.read(self._world, transport.view_is_zone_shown(handle, id, self._world._zones:id(zone), scratch.boolean))
  return transport.first_u32(scratch.boolean) ~= 0
end

---What the latest step did for the view.
---@param result? table To fill in place of a new table.
---@return cullis.ViewStats
function View:get_stats(result)
  local handle, id = unwrap(self)
  check.read(self._world, transport.view_get_stats(handle, id, stats.buffer, stats.size))
  return stats:decode(self._world, result)
end

---The view's CullisViewId, for a host's own native code.
---@return integer
function View:get_id()
  local _, id = unwrap(self)
  return id
end

return { View = View, add = add, wrap = wrap, unwrap = unwrap }
