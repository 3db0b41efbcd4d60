-- Spatial queries. Each sees every earlier edit without a step, skips disabled items, and fills the caller's lists.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local floats, number, results = scratch.floats, scratch.number, scratch.results
local put_floats, mask_of, get_items = transport.put_floats, masks.encode, scratch.get_items
local far_corner = transport.buffer(16)
local HIT, PAIR = abi.Hit, abi.Pair
local RAY = "x y z dx dy dz max_distance"
local one = {}

---@param layout table
---@return integer
local function room_for(layout)
  return math.floor(results.words / layout.words)
end

---@param world cullis.World
---@param items any[]
---@param distances? number[]
---@return integer count
local function get_hits(world, items, distances)
  if distances ~= nil then check.type("the list for the distances", distances, "table") end
  local count = get_items(items, world._objects, HIT.fields.id.word, HIT.words)
  if distances then
    transport.read_f32(results.buffer, HIT.fields.distance.word, HIT.words, count, distances)
    scratch.truncate(distances, count)
  end
  return count
end

---@param world cullis.World
---@return any item, number? distance
local function get_first_hit(world)
  transport.read_u32(results.buffer, HIT.fields.id.word, 0, 1, one)
  local item = world._objects:find(one[1])
  if item == nil then return nil end
  transport.read_f32(results.buffer, HIT.fields.distance.word, 0, 1, one)
  return item, one[1]
end

---Finds the items that touch a sphere, in no set order.
---@param items any[]
---@param x number
---@param y number
---@param z number
---@param radius number
---@param layers? cullis.Layers
---@return integer count
function World:query_sphere(items, x, y, z, radius, layers)
  put_floats(floats, x, y, z, radius)
  local status =
    transport.query_sphere(self._handle, floats, mask_of(self, layers), results.buffer, results.words, number)
  if status == 0 then return get_items(items, self._objects, 0, 1) end
  if not scratch.grew(status, 1) then check.failed_read(self, status, scratch.SPHERE, x, y, z, radius) end
  return World.query_sphere(self, items, x, y, z, radius, layers)
end

---Finds the items that touch an axis-aligned box, in no set order.
---@param items any[]
---@param min_x number
---@param min_y number
---@param min_z number
---@param max_x number
---@param max_y number
---@param max_z number
---@param layers? cullis.Layers
---@return integer count
function World:query_box(items, min_x, min_y, min_z, max_x, max_y, max_z, layers)
  put_floats(floats, min_x, min_y, min_z)
  put_floats(far_corner, max_x, max_y, max_z)
  local status =
    transport.query_box(self._handle, floats, far_corner, mask_of(self, layers), results.buffer, results.words, number)
  if status == 0 then return get_items(items, self._objects, 0, 1) end
  if not scratch.grew(status, 1) then
    check.failed_read(self, status, "min_x min_y min_z max_x max_y max_z", min_x, min_y, min_z, max_x, max_y, max_z)
  end
  return World.query_box(self, items, min_x, min_y, min_z, max_x, max_y, max_z, layers)
end

---The library keeps no message for a query, so this finds the plane that it refused.
---@param world cullis.World
---@param status integer
---@param planes number[]
local function failed_planes(world, status, planes)
  check.elements("planes", planes, #planes)
  if status == abi.ERROR_LIMIT then
    check.raise("planes are past the limit of %d (got %d)", abi.MAX_QUERY_PLANES, math.floor(#planes / 4))
  end
  for last = 4, #planes, 4 do
    put_floats(floats, planes[last - 3], planes[last - 2], planes[last - 1], planes[last])
    if transport.query_planes(world._handle, floats, 0, 1, 0, results.buffer, 0, number) == status then
      local problem = status == abi.ERROR_ZERO_LENGTH and "have a normal" or "be finite"
      check.raise("planes must %s at index %d", problem, math.floor(last / 4))
    end
  end
  check.failed_read(world, status)
end

---Finds the items that no plane has wholly outside, in no set order.
---@param items any[]
---@param planes number[] Up to 32 of a, b, c, d in a flat list. Each keeps the points where ax + by + cz + d >= 0.
---@param layers? cullis.Layers
---@return integer count
function World:query_planes(items, planes, layers)
  local handle, mask = check.handle(self), mask_of(self, layers)
  local buffer, count = scratch.put_list("planes", planes)
  if count % 4 ~= 0 then check.raise("planes must have 4 numbers each (got %d in all)", count) end
  local status = transport.query_planes(handle, buffer, 0, count / 4, mask, results.buffer, results.words, number)
  if status == 0 then return get_items(items, self._objects, 0, 1) end
  if not scratch.grew(status, 1) then failed_planes(self, status, planes) end
  return World.query_planes(self, items, planes, layers)
end

---Finds the `k` items whose surfaces are nearest to a point, the nearest first.
---@param items any[]
---@param x number
---@param y number
---@param z number
---@param k integer
---@param max_distance? number Default: no limit.
---@param layers? cullis.Layers
---@param distances? number[] Filled like `items`.
---@return integer count
function World:query_nearest(items, x, y, z, k, max_distance, layers, distances)
  k = check.count("k", k)
  if k > room_for(HIT) then k = math.min(k, self:count(layers)) end
  if max_distance == nil then max_distance = math.huge end
  check.number("max_distance", max_distance)
  put_floats(floats, x, y, z)
  local buffer = results:reserve(k * HIT.words)
  local status = transport.query_nearest(self._handle, floats, max_distance, mask_of(self, layers), buffer, k, number)
  if status ~= 0 then check.failed_read(self, status, "x y z max_distance", x, y, z, max_distance) end
  return get_hits(self, items, distances)
end

---Finds the first item that a ray meets. The direction's length does not matter.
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
function World:query_ray(x, y, z, dx, dy, dz, max_distance, layers)
  if max_distance == nil then max_distance = math.huge end
  put_floats(floats, x, y, z, dx, dy, dz, max_distance)
  local status = transport.query_ray(self._handle, floats, mask_of(self, layers), results.buffer)
  if status ~= 0 then check.failed_read(self, status, RAY, x, y, z, dx, dy, dz, max_distance) end
  return get_first_hit(self)
end

---Finds every item that a ray meets, the nearest first.
---@param items any[]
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
function World:query_ray_all(items, x, y, z, dx, dy, dz, max_distance, layers, distances)
  if max_distance == nil then max_distance = math.huge end
  put_floats(floats, x, y, z, dx, dy, dz, max_distance)
  local status =
    transport.query_ray_all(self._handle, floats, mask_of(self, layers), results.buffer, room_for(HIT), number)
  if status == 0 then return get_hits(self, items, distances) end
  if not scratch.grew(status, HIT.words) then
    check.failed_read(self, status, RAY, x, y, z, dx, dy, dz, max_distance)
  end
  return World.query_ray_all(self, items, x, y, z, dx, dy, dz, max_distance, layers, distances)
end

---Checks the arguments that the queries for pairs share.
---@param world cullis.World
---@param firsts any[]
---@param seconds any[]
---@param first_layers? cullis.Layers
---@param second_layers? cullis.Layers
---@return integer first, integer second
local function pair_masks(world, firsts, seconds, first_layers, second_layers)
  check.type("the list for the results", firsts, "table")
  check.type("the list for the results", seconds, "table")
  if rawequal(firsts, seconds) then check.raise("firsts and seconds must be two tables") end
  local first = mask_of(world, first_layers)
  return first, second_layers == nil and first or mask_of(world, second_layers)
end

---@param world cullis.World
---@param firsts any[]
---@param seconds any[]
---@return integer count
local function get_pairs(world, firsts, seconds)
  get_items(firsts, world._objects, PAIR.fields.first.word, PAIR.words)
  return get_items(seconds, world._objects, PAIR.fields.second.word, PAIR.words)
end

---Finds each pair of items whose bounding spheres have a gap of at most `distance`, once, in no set order.
---@param firsts any[]
---@param seconds any[]
---@param distance number
---@param first_layers? cullis.Layers
---@param second_layers? cullis.Layers Default: the same as `first_layers`.
---@return integer count
function World:query_pairs(firsts, seconds, distance, first_layers, second_layers)
  check.number("distance", distance)
  local first, second = pair_masks(self, firsts, seconds, first_layers, second_layers)
  local status = transport.query_pairs(self._handle, first, second, distance, results.buffer, room_for(PAIR), number)
  if status == 0 then return get_pairs(self, firsts, seconds) end
  if not scratch.grew(status, PAIR.words) then check.failed_read(self, status, "distance", distance) end
  return World.query_pairs(self, firsts, seconds, distance, first_layers, second_layers)
end

-- luacheck: push no max comment line length
---@alias cullis.QueryOverlaps fun(self: cullis.World, firsts: any[], seconds: any[], first_layers?: cullis.Layers, second_layers?: cullis.Layers): integer
-- luacheck: pop

---@param call fun(...): integer
---@return cullis.QueryOverlaps
local function overlap_finder(call)
  local function find(world, firsts, seconds, first_layers, second_layers)
    local handle, first, second = check.handle(world), pair_masks(world, firsts, seconds, first_layers, second_layers)
    local status = call(handle, first, second, results.buffer, room_for(PAIR), number)
    if status == 0 then return get_pairs(world, firsts, seconds) end
    if not scratch.grew(status, PAIR.words) then check.failed_read(world, status) end
    return find(world, firsts, seconds, first_layers, second_layers)
  end
  return find
end

---Finds each pair of items whose shapes touch, once, in no set order. `second_layers` defaults to `first_layers`.
---@type cullis.QueryOverlaps
World.query_overlaps = overlap_finder(transport.query_overlaps)

return {
  RAY = RAY,
  room_for = room_for,
  get_hits = get_hits,
  get_first_hit = get_first_hit,
  overlap_finder = overlap_finder,
}
