-- Circles and rectangles, which are spheres and boxes without thickness.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")
require("cullis.objects")

---@class cullis.World
local World = require("cullis.class")

-- Taken now, since a host may wrap them.
local add_sphere, add_box, set_box = World.add_sphere, World.add_box, World.set_box
local floats, one = scratch.floats, {}
local CENTER_Z = abi.Shape.fields.center.word + 2
local SPLITTER, ONE_STEP_UP = 2 ^ 29 + 1, 1 + 2 ^ -23

---Rounds to the 24 bits that the library keeps.
---@param value number
---@return number
local function single(value)
  local scaled = value * SPLITTER
  return scaled - (scaled - value)
end

---Rounded so as to cover both ends as a query would round them. Rectangles that share an edge then always touch.
---@param start number
---@param size number
---@return number center, number half
local function span(start, size)
  local center = single(start + size / 2)
  local before, after = center - single(start), single(start + size) - center
  local half = before > after and before or after
  return center, single(half) < half and half * ONE_STEP_UP or half
end

---Adds an item as a circle, at z = 0.
---@param item any Any value but nil and NaN. It comes back as itself.
---@param layer? string Default: "default".
---@param x number
---@param y number
---@param radius number
---@param options? cullis.ObjectOptions
function World:add_circle(item, layer, x, y, radius, options)
  if layer == nil then layer = "default" end
  add_sphere(self, item, layer, x, y, 0, radius, options)
end

---Adds an item as a rectangle, at z = 0, from its corner of least x and y and its size.
---@param item any Any value but nil and NaN. It comes back as itself.
---@param layer? string Default: "default".
---@param left number
---@param top number
---@param width number
---@param height number
---@param options? cullis.ObjectOptions
function World:add_rect(item, layer, left, top, width, height, options)
  check.handle(self)
  check.rect(left, top, width, height)
  local x, half_x = span(left, width)
  local y, half_y = span(top, height)
  if layer == nil then layer = "default" end
  add_box(self, item, layer, x, y, 0, half_x, half_y, 0, 0, 0, 0, 1, options)
end

---Makes an item this rectangle, whatever it was. Its z stays.
---@param item any
---@param left number
---@param top number
---@param width number
---@param height number
---@param angle? number In radians about its centre, from +x towards +y. Default: 0.
function World:set_rect(item, left, top, width, height, angle)
  check.read(self, transport.object_get_shape(check.handle(self), self._objects:id(item), floats))
  transport.read_f32(floats, CENTER_Z, 0, 1, one)
  check.rect(left, top, width, height)
  local qz, qw = 0, 1
  if angle ~= nil then
    check.finite("angle", angle)
    qz, qw = math.sin(angle / 2), math.cos(angle / 2)
  end
  local x, half_x = span(left, width)
  local y, half_y = span(top, height)
  set_box(self, item, x, y, one[1], half_x, half_y, 0, 0, 0, qz, qw)
end
