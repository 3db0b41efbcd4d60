-- Queries of the moment `seconds_ago` before the latest step. Layers without a `history` answer from the present.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local objects = require("cullis.objects")
local queries = require("cullis.queries")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local floats, number, results = scratch.floats, scratch.number, scratch.results
local put_floats, mask_of = transport.put_floats, masks.encode
local HIT = abi.Hit
local RAY, SPHERE = "seconds_ago " .. queries.RAY, "seconds_ago " .. scratch.SPHERE

---The library keeps no message for a query, so this finds the layer that does not reach back far enough.
---@param world cullis.World
---@param mask integer
---@param seconds_ago number
local function failed_history(world, mask, seconds_ago)
  put_floats(floats, 0, 0, 0, 0)
  for _, layer in ipairs(world._layer_list) do
    local status = transport.query_sphere_at(world._handle, floats, layer.bit, seconds_ago, results.buffer, 0, number)
    if status == abi.ERROR_BEYOND_HISTORY and Struct.has_bit(mask, layer.bit) then
      local history = world:get_layer_config(layer.name).history
      local problem = seconds_ago > history * (1 + 1e-7) and "is beyond the" or "is before the start of the"
      check.raise("seconds_ago %s history of layer %q, which keeps %g s (got %s)", problem, layer.name, history,
        check.show(seconds_ago))
    end
  end
end

---@param world cullis.World
---@param status integer
---@param layers? cullis.Layers
---@param names string The names of the numbers that follow, separated by spaces.
---@param seconds_ago number
---@param ... any
local function failed(world, status, layers, names, seconds_ago, ...)
  if status == abi.ERROR_BEYOND_HISTORY then failed_history(world, mask_of(world, layers), seconds_ago) end
  check.failed_read(world, status, names, seconds_ago, ...)
end

---As `get_shape`, for a past moment. Gives nil if the item was not yet added, was disabled, or was restarted since.
---@param item any
---@param seconds_ago number Before the latest step. More than the layer's `history` is an error.
---@return ("sphere"|"box")? kind, number? ...
function World:get_shape_at(item, seconds_ago)
  local id = self._objects:id(item)
  check.number("seconds_ago", seconds_ago)
  local status = transport.object_get_shape_at(self._handle, id, seconds_ago, floats)
  if status == abi.ERROR_NOT_THERE then return nil end
  if status ~= 0 then failed(self, status, self:get_options(item).layer, "seconds_ago", seconds_ago) end
  return objects.unpack_shape()
end

---As `query_sphere`, for a past moment.
---@param items any[]
---@param seconds_ago number Before the latest step. More than the `history` of a layer that has one is an error.
---@param x number
---@param y number
---@param z number
---@param radius number
---@param layers? cullis.Layers
---@return integer count
function World:query_sphere_at(items, seconds_ago, x, y, z, radius, layers)
  local handle, mask = check.handle(self), mask_of(self, layers)
  check.number("seconds_ago", seconds_ago)
  put_floats(floats, x, y, z, radius)
  local status = transport.query_sphere_at(handle, floats, mask, seconds_ago, results.buffer, results.words, number)
  if status == 0 then return scratch.get_items(items, self._objects, 0, 1) end
  if not scratch.grew(status, 1) then failed(self, status, layers, SPHERE, seconds_ago, x, y, z, radius) end
  return World.query_sphere_at(self, items, seconds_ago, x, y, z, radius, layers)
end

---As `query_ray`, for a past moment.
---@param seconds_ago number Before the latest step. More than the `history` of a layer that has one is an error.
---@param x number
---@param y number
---@param z number
---@param dx number
---@param dy number
---@param dz number
---@param max_distance? number Default: no limit.
---@param layers? cullis.Layers
---@return any item Nil for a miss.
---@return number? distance
function World:query_ray_at(seconds_ago, x, y, z, dx, dy, dz, max_distance, layers)
  local handle, mask = check.handle(self), mask_of(self, layers)
  check.number("seconds_ago", seconds_ago)
  if max_distance == nil then max_distance = math.huge end
  put_floats(floats, x, y, z, dx, dy, dz, max_distance)
  local status = transport.query_ray_at(handle, floats, mask, seconds_ago, results.buffer)
  if status ~= 0 then failed(self, status, layers, RAY, seconds_ago, x, y, z, dx, dy, dz, max_distance) end
  return queries.get_first_hit(self)
end

---As `query_ray_all`, for a past moment: every hit, the nearest first, so that you can skip the shooter's own boxes.
---@param items any[]
---@param seconds_ago number Before the latest step. More than the `history` of a layer that has one is an error.
---@param x number
---@param y number
---@param z number
---@param dx number
---@param dy number
---@param dz number
---@param max_distance? number Default: no limit.
---@param layers? cullis.Layers
---@param distances? number[] Filled like `items`.
---@return integer count
function World:query_ray_all_at(items, seconds_ago, x, y, z, dx, dy, dz, max_distance, layers, distances)
  local handle, mask, room = check.handle(self), mask_of(self, layers), queries.room_for(HIT)
  check.number("seconds_ago", seconds_ago)
  if max_distance == nil then max_distance = math.huge end
  put_floats(floats, x, y, z, dx, dy, dz, max_distance)
  local status = transport.query_ray_all_at(handle, floats, mask, seconds_ago, results.buffer, room, number)
  if status == 0 then return queries.get_hits(self, items, distances) end
  if not scratch.grew(status, HIT.words) then
    failed(self, status, layers, RAY, seconds_ago, x, y, z, dx, dy, dz, max_distance)
  end
  return World.query_ray_all_at(self, items, seconds_ago, x, y, z, dx, dy, dz, max_distance, layers, distances)
end
