-- Many objects in one call, all or none. Their numbers come in one flat list.

local abi = require("cullis.abi")
local check = require("cullis.check")
local objects = require("cullis.objects")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local ids = {}

---@param name string
---@param items any[]
---@param numbers number[]
---@param each integer
local function check_length(name, items, numbers, each)
  check.type(name, numbers, "table")
  if #numbers ~= #items * each then
    local place = name == "numbers" and "" or " in " .. name
    check.raise("%d items need %d numbers%s, %d each (got %d)", #items, #items * each, place, each, #numbers)
  end
end

---@param items any[]
---@param numbers number[]
---@param each integer
---@return cullis.Buffer
local function put_numbers(items, numbers, each)
  check_length("numbers", items, numbers, each)
  return (scratch.put_list("numbers", numbers, #items * each))
end

---The library counts a batch from 0.
---@param world cullis.World
---@param items any[]
local function failed(world, items)
  check.raise("%s", (transport.last_error(check.handle(world)):gsub("at index (%d+)$", function(index)
    local position = tonumber(index) + 1
    return ("at items[%d], which is %s"):format(position, check.show(items[position]))
  end)))
end

---Leaves the ids in `ids` too.
---@param world cullis.World
---@param items any[]
---@return cullis.Buffer
local function put_ids(world, items)
  check.handle(world)
  check.list("items", items)
  local registry = world._objects
  local known = registry.ids
  for i = 1, #items do
    ids[i] = known[items[i]] or registry:id(items[i])
  end
  local buffer = scratch.results:reserve(#items)
  transport.write_u32(buffer, 0, 1, #items, ids)
  return buffer
end

---The user data of a batch, which keeps its items in the order of adding.
---@param world cullis.World
---@param count integer
---@return cullis.Buffer
local function take_turns(world, count)
  for i = 1, count do
    ids[i] = world._added + i
  end
  world._added = world._added + count
  local buffer = scratch.second_inputs:reserve(2 * count)
  transport.write_u64(buffer, 0, 2, count, ids)
  return buffer
end

---@param call fun(...): integer
---@param each integer
---@return fun(self: cullis.World, items: any[], layer: string, numbers: number[], options?: cullis.ObjectOptions)
local function adder(call, each)
  return function(world, items, layer, numbers, options)
    local options_buffer, seen = objects.new_options(world, layer, options), {}
    check.list("items", items)
    local count = #items
    for i = 1, count do
      world._objects:check_new(items[i])
      if seen[items[i]] then check.raise("item %s is in the list twice", check.show(items[i])) end
      seen[items[i]] = true
    end
    local shapes, added = put_numbers(items, numbers, each), scratch.results:reserve(count)
    local turns = take_turns(world, count)
    if call(world._handle, shapes, 0, turns, 0, count, options_buffer, added, 0) ~= 0 then
      check.elements("numbers", numbers, count * each)
      failed(world, items)
    end
    transport.read_u32(added, 0, 1, count, ids)
    local layer_bit = world._layers[layer].bit
    for i = 1, count do
      world._objects:add(items[i], ids[i], layer_bit)
    end
  end
end

---@param call fun(...): integer
---@param each integer
---@return fun(self: cullis.World, items: any[], numbers: number[])
local function setter(call, each)
  return function(world, items, numbers)
    local id_buffer = put_ids(world, items)
    if call(world._handle, id_buffer, 0, put_numbers(items, numbers, each), 0, #items) ~= 0 then
      check.elements("numbers", numbers, #items * each)
      failed(world, items)
    end
  end
end

---Takes x, y, z, radius for each item.
World.add_spheres = adder(transport.objects_add_spheres, abi.Sphere.words)
---Takes x, y, z, half_x, half_y, half_z, qx, qy, qz, qw for each item.
World.add_boxes = adder(transport.objects_add_boxes, abi.Box.words)
---Takes x, y, z for each item.
World.move_many = setter(transport.objects_move, 3)
---Takes x, y, z, radius for each item.
World.set_spheres = setter(transport.objects_set_spheres, abi.Sphere.words)
---Takes x, y, z, half_x, half_y, half_z, qx, qy, qz, qw for each item.
World.set_boxes = setter(transport.objects_set_boxes, abi.Box.words)

---Gives each item the box of its local bounds under its matrix. Under shear the box covers the bounds.
---@param items any[]
---@param bounds number[] For each item: min_x, min_y, min_z, max_x, max_y, max_z.
---@param matrices number[] For each item: the 16 numbers of an affine, column-major matrix.
function World:set_transforms(items, bounds, matrices)
  local id_buffer, count = put_ids(self, items), #items
  check_length("bounds", items, bounds, 6)
  check_length("matrices", items, matrices, 16)
  local bounds_buffer, matrix_buffer = scratch.put_list("bounds", bounds), scratch.second_inputs:reserve(#matrices)
  transport.write_f32(matrix_buffer, 0, 1, #matrices, matrices)
  if transport.objects_set_transforms(self._handle, id_buffer, 0, bounds_buffer, 0, matrix_buffer, 0, count) ~= 0 then
    check.elements("bounds", bounds, #bounds)
    check.elements("matrices", matrices, #matrices)
    failed(self, items)
  end
end

---@param items any[]
function World:remove_many(items)
  local id_buffer = put_ids(self, items)
  if transport.objects_remove(self._handle, id_buffer, 0, #items) ~= 0 then failed(self, items) end
  for i = 1, #items do
    self._objects:remove(ids[i])
  end
  self._removed_at = self._steps
end
