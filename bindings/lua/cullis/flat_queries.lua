-- The queries that match at any z: they test each shape's outline in the xy plane.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local queries = require("cullis.queries")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local floats, number, results = scratch.floats, scratch.number, scratch.results
local put_floats, mask_of, get_items = transport.put_floats, masks.encode, scratch.get_items
local second_point = transport.buffer(16)
-- Past all that the library can hold.
local ANY_Z = 1e30

---Finds the items that touch a circle, in no set order.
---@param items any[]
---@param x number
---@param y number
---@param radius number
---@param layers? cullis.Layers
---@return integer count
function World:query_circle(items, x, y, radius, layers)
  if type(radius) ~= "number" then check.failed_read(self, abi.ERROR_NOT_FINITE, "x y radius", x, y, radius) end
  put_floats(floats, x, y)
  local status =
    transport.query_circle(self._handle, floats, radius, mask_of(self, layers), results.buffer, results.words, number)
  if status == 0 then return get_items(items, self._objects, 0, 1) end
  if not scratch.grew(status, 1) then check.failed_read(self, status, "x y radius", x, y, radius) end
  return World.query_circle(self, items, x, y, radius, layers)
end

---Leaves in `scratch.results` what touches the box between `floats` and `second_point`.
---@param world cullis.World
---@param layers? cullis.Layers
---@return integer status
local function find_between(world, layers)
  local mask = mask_of(world, layers)
  local status = transport.query_box(world._handle, floats, second_point, mask, results.buffer, results.words, number)
  if status ~= 0 and scratch.grew(status, 1) then return find_between(world, layers) end
  return status
end

---Finds the items that touch a rectangle, in no set order.
---@param items any[]
---@param left number
---@param top number
---@param width number
---@param height number
---@param layers? cullis.Layers
---@return integer count
function World:query_rect(items, left, top, width, height, layers)
  check.handle(self)
  check.rect(left, top, width, height)
  put_floats(floats, left, top, -ANY_Z)
  put_floats(second_point, left + width, top + height, ANY_Z)
  local status = find_between(self, layers)
  if status ~= 0 then check.failed_read(self, status, "left top width height", left, top, width, height) end
  return get_items(items, self._objects, 0, 1)
end

---Finds the items that hold a point, on their edges too, in no set order.
---@param items any[]
---@param x number
---@param y number
---@param layers? cullis.Layers
---@return integer count
function World:query_point(items, x, y, layers)
  put_floats(floats, x, y, -ANY_Z)
  put_floats(second_point, x, y, ANY_Z)
  local status = find_between(self, layers)
  if status ~= 0 then check.failed_read(self, status, "x y", x, y) end
  return get_items(items, self._objects, 0, 1)
end

---Finds the items that a segment meets, in order from its first point. The two points may be the same.
---@param items any[]
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param layers? cullis.Layers
---@param distances? number[] Filled like `items`: from the first point in the plane, and 0 for an item around it.
---@return integer count
function World:query_segment(items, x1, y1, x2, y2, layers, distances)
  put_floats(floats, x1, y1)
  put_floats(second_point, x2, y2)
  local mask, room = mask_of(self, layers), queries.room_for(abi.Hit)
  local status = transport.query_segment_2d(self._handle, floats, second_point, mask, results.buffer, room, number)
  if status == 0 then return queries.get_hits(self, items, distances) end
  if not scratch.grew(status, abi.Hit.words) then check.failed_read(self, status, "x1 y1 x2 y2", x1, y1, x2, y2) end
  return World.query_segment(self, items, x1, y1, x2, y2, layers, distances)
end

---As `query_overlaps`, for the pairs whose outlines touch at any z.
---@type cullis.QueryOverlaps
World.query_overlaps_2d = queries.overlap_finder(transport.query_overlaps_2d)
