-- Adding, changing and removing objects one at a time.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local queue = require("cullis.queue")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")
local words = require("cullis.words")

---@class cullis.World
local World = require("cullis.class")

local floats, number, results = scratch.floats, scratch.number, scratch.results
local first_u32, put_floats = transport.first_u32, transport.put_floats
local object_move, object_move_2d = transport.object_move, transport.object_move_2d
local SHAPE = abi.Shape.fields
local RESTARTS, EVERY_RESTART = words.constants("RESTART_"), { "sight", "time", "history" }

local options_struct = Struct.new(abi.ObjectOptions, "object", {
  layer = {
    encode = function(world, name) return masks.layer(world, name).number end,
    decode = function(world, layer) return world._layer_list[layer + 1].name end,
  },
})
local column, seconds_out = {}, transport.buffer(2)

---@param world cullis.World
---@param layer string
---@param options? cullis.ObjectOptions
---@return cullis.Buffer
local function new_options(world, layer, options)
  local layer_number = masks.layer(world, layer).number
  check.read(world, transport.object_options_init(options_struct.buffer, options_struct.size))
  options_struct:encode(world, options)
  -- The argument wins, so that what `get_options` gave can be passed on.
  options_struct:set("layer", layer_number)
  world._added = world._added + 1
  options_struct:set("user_data", world._added)
  return options_struct.buffer
end

---@param world cullis.World
---@param id integer
---@return cullis.Struct
local function read_options(world, id)
  check.read(world, transport.object_get_options(world._handle, id, options_struct.buffer, options_struct.size))
  return options_struct
end

---Takes back the updates of an item's layer that loops have not reached, and leaves its options in `options_struct`.
---@param world cullis.World
---@param id integer
local function give_back_layer_of(world, id)
  world._layer_list[read_options(world, id):get("layer") + 1].give_back()
end

---Queries see the item at once, and views from the next step.
---@param item any Any value but nil and NaN. It comes back as itself.
---@param layer string
---@param x number
---@param y number
---@param z number
---@param radius number
---@param options? cullis.ObjectOptions
function World:add_sphere(item, layer, x, y, z, radius, options)
  local buffer = new_options(self, layer, options)
  self._objects:check_new(item)
  put_floats(floats, x, y, z, radius)
  if transport.object_add_sphere(self._handle, floats, buffer, number) ~= 0 then
    check.failed(self, scratch.SPHERE, x, y, z, radius)
  end
  self._objects:add(item, first_u32(number), self._layers[layer].bit)
end

---As `add_sphere`, for a box with half extents and a quaternion. Without a quaternion, `options` may take its place.
---@param item any
---@param layer string
---@param x number
---@param y number
---@param z number
---@param half_x number
---@param half_y number
---@param half_z number
---@param qx? number|cullis.ObjectOptions
---@param qy? number
---@param qz? number
---@param qw? number
---@param options? cullis.ObjectOptions
function World:add_box(item, layer, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw, options)
  if type(qx) == "table" and options == nil then options, qx = qx, nil end
  local buffer = new_options(self, layer, options)
  self._objects:check_new(item)
  qx, qy, qz, qw = scratch.rotation(qx --[[@as number]], qy, qz, qw)
  put_floats(floats, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
  if transport.object_add_box(self._handle, floats, buffer, number) ~= 0 then
    check.failed(self, scratch.BOX, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
  end
  self._objects:add(item, first_u32(number), self._layers[layer].bit)
end

---Moves an item's centre.
---@param item any
---@param x number
---@param y number
---@param z? number Default: as it is.
function World:move(item, x, y, z)
  local objects = self._objects
  local id = objects.ids[item] or objects:id(item)
  if z == nil then
    if object_move_2d(self._handle, id, x, y) ~= 0 then check.failed(self, "x y", x, y) end
  elseif object_move(self._handle, id, x, y, z) ~= 0 then
    check.failed(self, "x y z", x, y, z)
  end
end

---Makes an item this sphere, whatever it was.
---@param item any
---@param x number
---@param y number
---@param z number
---@param radius number
function World:set_sphere(item, x, y, z, radius)
  local id = self._objects:id(item)
  put_floats(floats, x, y, z, radius)
  if transport.object_set_sphere(self._handle, id, floats) ~= 0 then
    check.failed(self, scratch.SPHERE, x, y, z, radius)
  end
end

---Makes an item this box, whatever it was.
---@type cullis.SetBox
World.set_box = scratch.box_setter("_objects", transport.object_set_box)

---Reads the shape that a call left in `scratch.floats`.
---@return "sphere"|"box" kind, number ...
local function unpack_shape()
  transport.read_u32(floats, SHAPE.kind.word, 1, 1, column)
  if column[1] == abi.SHAPE_BOX then return "box", scratch.get_box(SHAPE.center.word, SHAPE.half_extents.word) end
  -- A sphere's half extents are its radius.
  local x, y, z, radius = scratch.get_box(SHAPE.center.word, SHAPE.half_extents.word)
  return "sphere", x, y, z, radius
end

---Gives "sphere", x, y, z, radius, or "box", x, y, z, half_x, half_y, half_z, qx, qy, qz, qw.
---@param item any
---@return "sphere"|"box" kind, number ...
function World:get_shape(item)
  check.read(self, transport.object_get_shape(self._handle, self._objects:id(item), floats))
  return unpack_shape()
end

---@param item any
---@param result? table To fill in place of a new table.
---@return cullis.ObjectOptions
function World:get_options(item, result)
  return read_options(self, self._objects:id(item)):decode(self, result)
end

---Changes the options that `options` names, the layer among them.
---@param item any
---@param options cullis.ObjectOptions
function World:set_options(item, options)
  local id = self._objects:id(item)
  -- A loop must not go on to hand out an item that has left its layer, or is now disabled.
  give_back_layer_of(self, id)
  check.changed(self, transport.object_set_options(self._handle, id, options_struct:encode(self, options)))
  if self._objects.layer_bits then
    self._objects:set_layer_bit(id, self._layer_list[options_struct:get("layer") + 1].bit)
  end
end

---@param world cullis.World
---@param id integer
---@return number
local function read_elapsed(world, id)
  check.read(world, transport.object_get_elapsed(world._handle, id, seconds_out))
  transport.read_f64(seconds_out, 0, 2, 1, column)
  return column[1]
end

---The `elapsed` that an update of the item would carry now, by which to draw it ahead of its last one.
---@param item any
---@return number seconds
function World:get_elapsed(item)
  local id = self._objects:id(item)
  local seconds = read_elapsed(self, id)
  if seconds > 0 or not self._may_hold_updates then return seconds end
  -- The library counts an item as updated once it is in a batch, though no loop may have reached it.
  queue.give_back_all(self)
  return read_elapsed(self, id)
end

---Makes an item new in some respects, as when it is taken from a pool. With "sight", views forget it without an
---event, and the latest step's lists no longer give it. With "time", its next `elapsed` counts from now. With
---"history", queries of the past forget where it was.
---@param item any
---@param what? ("sight"|"time"|"history")[] Default: all.
function World:restart(item, what)
  local id = self._objects:id(item)
  if what == nil then what = EVERY_RESTART end
  local flags = words.flags("what", what, "word", RESTARTS)
  -- A loop must not go on to hand out an update from the item's former life.
  give_back_layer_of(self, id)
  check.changed(self, transport.object_restart(self._handle, id, flags))
  if Struct.has_bit(flags, abi.RESTART_SIGHT) then
    self._objects:mute(id)
    self._removed_at = self._steps
  end
end

---@param item any
---@return boolean
function World:has(item)
  check.handle(self)
  return self._objects.ids[item] ~= nil
end

---Removes an item, without an event. No loop gives it afterwards.
---@param item any
function World:remove(item)
  local id = self._objects:id(item)
  check.changed(self, transport.object_remove(self._handle, id))
  self._objects:remove(id)
  self._removed_at = self._steps
end

---Counts items, disabled ones too.
---@param layers? cullis.Layers
---@return integer
function World:count(layers)
  check.read(self, transport.objects_count(check.handle(self), masks.encode(self, layers), number))
  return first_u32(number)
end

---Leaves the ids of some layers in `scratch.results`.
---@param world cullis.World
---@param layers? cullis.Layers
---@return integer count
local function list_ids(world, layers)
  local count = world:count(layers)
  local buffer = results:reserve(count)
  check.read(world, transport.objects_list(world._handle, masks.encode(world, layers), buffer, count, number))
  return count
end

---Fills a list with items, disabled ones too, in no set order.
---@param items any[]
---@param layers? cullis.Layers
---@return integer count
function World:list(items, layers)
  list_ids(self, layers)
  return scratch.get_items(items, self._objects, 0, 1)
end

---Removes every item of some layers, without events.
---@param layers? cullis.Layers
function World:clear(layers)
  local count, ids = list_ids(self, layers), {}
  transport.read_u32(results.buffer, 0, 1, count, ids)
  check.changed(self, transport.objects_clear(self._handle, masks.encode(self, layers)))
  for i = 1, count do
    self._objects:remove(ids[i])
  end
  self._removed_at = self._steps
end

---An item's CullisId, for a host's own native code.
---@param item any
---@return integer
function World:get_id(item)
  return self._objects:id(item)
end

---The item of a CullisId, or nil.
---@param id integer
---@return any
function World:get_item(id)
  check.handle(self)
  return self._objects:find(check.count("id", id))
end

return { new_options = new_options, unpack_shape = unpack_shape }
