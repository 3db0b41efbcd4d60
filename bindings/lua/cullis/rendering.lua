-- Draw lists and shadow views.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")
local views = require("cullis.view")

---@class cullis.View
local View = views.View

---"y" is by the shapes' greatest y, rising, and "-y" by their least, falling. Equals are in the order of adding.
---@alias cullis.DrawOrder "any"|"added"|"y"|"-y"|"near_first"|"far_first"

-- An item's user data is its turn in the order of adding.
local ORDERS = {
  any = abi.ORDER_ANY,
  added = abi.ORDER_USER_DATA,
  y = abi.ORDER_RISING_Y,
  ["-y"] = abi.ORDER_FALLING_Y,
  near_first = abi.ORDER_NEAR_THEN_USER_DATA,
  far_first = abi.ORDER_FAR_THEN_USER_DATA,
}

local number, results = scratch.number, scratch.results
local WORDS, FIELDS = abi.DrawItem.words, abi.DrawItem.fields

---Checks a list that may be left out, and that none of the earlier ones is the same table.
---@param name string
---@param list any
---@param a any
---@param b? any
---@param c? any
---@param d? any
local function check_column(name, list, a, b, c, d)
  if list == nil then return end
  check.type(name, list, "table")
  if rawequal(list, a) or rawequal(list, b) or rawequal(list, c) or rawequal(list, d) then
    check.raise("%s must be a table of its own", name)
  end
end

---@param list? number[]
---@param read function
---@param field table From abi.lua.
---@param count integer
local function get_column(list, read, field, count)
  if not list then return end
  read(results.buffer, field.word, WORDS, count, list)
  scratch.truncate(list, count)
end

---Fills a list with what the view saw in the latest step, less what was removed since. Bands and the camera are that
---step's; shapes are the present ones.
---@param items any[]
---@param layers? cullis.Layers
---@param order? cullis.DrawOrder Default: "any", which is the quickest.
---@param bands? integer[] This and the next three are filled like `items`.
---@param distances? number[]
---@param screen_sizes? number[]
---@param depths? number[] Of the centres, along the way that the view looks.
---@return integer count
function View:draw_list(items, layers, order, bands, distances, screen_sizes, depths)
  local handle, id = views.unwrap(self)
  local world, code = self._world, ORDERS[order == nil and "any" or order]
  if not code then check.raise("unknown order %s; the orders are %s", check.show(order), check.choices(ORDERS)) end
  check.type("the list for the results", items, "table")
  check_column("bands", bands, items)
  check_column("distances", distances, items, bands)
  check_column("screen_sizes", screen_sizes, items, bands, distances)
  check_column("depths", depths, items, bands, distances, screen_sizes)

  local mask, room = masks.encode(world, layers), math.floor(results.words / WORDS)
  local status = transport.view_draw_list(handle, id, mask, code, results.buffer, room, number)
  if scratch.grew(status, WORDS) then
    return View.draw_list(self, items, layers, order, bands, distances, screen_sizes, depths)
  end
  check.read(world, status)

  local count = scratch.get_items(items, world._objects, FIELDS.id.word, WORDS)
  get_column(bands, transport.read_u32, FIELDS.band, count)
  get_column(distances, transport.read_f32, FIELDS.distance, count)
  get_column(screen_sizes, transport.read_f32, FIELDS.screen_size, count)
  get_column(depths, transport.read_f32, FIELDS.depth, count)
  return count
end

---Makes this a shadow view for the part of another view's frustum between two depths. It keeps only what can cast a
---shadow there, and takes distances, screen sizes and bands from that view. Removing that view ends it.
---@param camera cullis.View
---@param near_depth? number Default: from the camera's near plane.
---@param far_depth? number Default: to its far plane.
function View:set_receiver(camera, near_depth, far_depth)
  local handle, id = views.unwrap(self)
  local world = self._world
  if getmetatable(camera) ~= View then check.raise("camera must be a view (got %s)", check.show(camera)) end
  if camera._world ~= world then check.raise("camera is a view of another world") end
  if world._views[camera._id] ~= camera then check.raise("camera is a view that was removed") end
  if near_depth == nil then near_depth = -math.huge end
  if far_depth == nil then far_depth = math.huge end
  check.number("near_depth", near_depth)
  check.number("far_depth", far_depth)
  check.changed(world, transport.view_set_receiver(handle, id, camera._id, near_depth, far_depth))
end

---Makes a shadow view an ordinary one again.
function View:reset_receiver()
  local handle, id = views.unwrap(self)
  check.changed(self._world, transport.view_set_receiver(handle, id, 0, 0, 0))
end
