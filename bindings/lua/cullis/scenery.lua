-- Occluders and zones. Like an object, each is any Lua value, and one value may be all three.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local floats, number, results = scratch.floats, scratch.number, scratch.results
local BOX = abi.Box.fields

---@param registry string The world's field.
---@param call fun(handle: cullis.Handle, box: cullis.Buffer, id: cullis.Buffer): integer
---@return cullis.SetBox
local function adder(registry, call)
  return function(world, item, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    local handle = check.handle(world)
    world[registry]:check_new(item)
    qx, qy, qz, qw = scratch.rotation(qx, qy, qz, qw)
    transport.put_floats(floats, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    if call(handle, floats, number) ~= 0 then
      check.failed(world, scratch.BOX, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    end
    world[registry]:add(item, transport.first_u32(number))
  end
end

---@param registry string
---@param call fun(...): integer
---@return fun(self: cullis.World, item: any): x: number, y: number, z: number, ...: number
local function getter(registry, call)
  return function(world, item)
    local status = call(world._handle, world[registry]:id(item), floats)
    -- The library keeps no message for a call that only reads.
    if status == abi.ERROR_INVALID_ARGUMENT then
      check.raise("occluder %s is a mesh or a heightfield, and not a box", check.show(item))
    end
    check.read(world, status)
    return scratch.get_box(BOX.center.word, BOX.half_extents.word)
  end
end

---@param registry string
---@param call fun(...): integer
---@return fun(self: cullis.World, item: any)
local function remover(registry, call)
  return function(world, item)
    local id = world[registry]:id(item)
    check.changed(world, call(world._handle, id))
    world[registry]:remove(id)
  end
end

---Marks a box as solid, so that from the next step it hides what is wholly behind it.
World.add_occluder = adder("_occluders", transport.occluder_add)
World.set_occluder_box = scratch.box_setter("_occluders", transport.occluder_set_box)
World.get_occluder_box = getter("_occluders", transport.occluder_get_box)
World.remove_occluder = remover("_occluders", transport.occluder_remove)

---Adds a zone, from which only itself can be seen until `set_zone_sees`.
World.add_zone = adder("_zones", function(handle, box, id) return (transport.zone_add(handle, box, 0, id)) end)
World.set_zone_box = scratch.box_setter("_zones", transport.zone_set_box)
World.get_zone_box = getter("_zones", transport.zone_get_box)
World.remove_zone = remover("_zones", transport.zone_remove)

local ids = {}

---Replaces the list of the zones that can be seen from a zone, besides itself. Sight is one-way.
---@param zone any
---@param seen any[]
function World:set_zone_sees(zone, seen)
  local id = self._zones:id(zone)
  check.list("seen", seen)
  for i = 1, #seen do
    ids[i] = self._zones:id(seen[i])
  end
  local buffer = scratch.inputs:reserve(#seen)
  transport.write_u32(buffer, 0, 1, #seen, ids)
  check.changed(self, transport.zone_set_sees(self._handle, id, buffer, 0, #seen))
end

---@param item any
---@return boolean
function World:has_occluder(item)
  check.handle(self)
  return self._occluders.ids[item] ~= nil
end

---@param zone any
---@return boolean
function World:has_zone(zone)
  check.handle(self)
  return self._zones.ids[zone] ~= nil
end

---@param zone any
---@return any[]
function World:get_zone_sees(zone)
  local status = transport.zone_get_sees(self._handle, self._zones:id(zone), results.buffer, results.words, number)
  if scratch.grew(status, 1) then return self:get_zone_sees(zone) end
  check.read(self, status)
  local seen = {}
  scratch.get_items(seen, self._zones, 0, 1)
  return seen
end
