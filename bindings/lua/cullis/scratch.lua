-- The buffers that carry arguments and results. All worlds share them, and nothing stays in one between calls.

local abi = require("cullis.abi")
local check = require("cullis.check")
local transport = require("cullis.transport")

local first_u32, read_items = transport.first_u32, transport.read_items

---@class cullis.Array
---@field buffer cullis.Buffer
---@field words integer
local Array = {}
Array.__index = Array

---Makes room, and may lose the contents.
---@param words integer
---@return cullis.Buffer
function Array:reserve(words)
  if words > self.words then
    words = math.max(words, 2 * self.words)
    self.buffer, self.words = transport.buffer(words), words
  end
  return self.buffer
end

---@return cullis.Array
local function new_array()
  return setmetatable({ buffer = transport.buffer(1024), words = 1024 }, Array)
end

local scratch = {
  ---A shape, or the few other floats of a call.
  floats = transport.buffer(16),
  ---A count or an id that a call gives back.
  number = transport.buffer(1),
  ---Only ever holds a C bool, so it is 0 for false.
  boolean = transport.buffer(1),
  ---Only ever holds a pointer.
  pointer = transport.buffer(2),
  inputs = new_array(),
  ---For a call that takes two lists of numbers.
  second_inputs = new_array(),
  results = new_array(),
}

local floats, number, results = scratch.floats, scratch.number, scratch.results

scratch.SPHERE = "x y z radius"
scratch.BOX = "x y z half_x half_y half_z qx qy qz qw"

---A rotation that is left out altogether is none.
---@param qx? number
---@param qy? number
---@param qz? number
---@param qw? number
---@return number, number, number, number
function scratch.rotation(qx, qy, qz, qw)
  if qx == nil and qy == nil and qz == nil and qw == nil then return 0, 0, 0, 1 end
  ---@diagnostic disable-next-line: return-type-mismatch
  return qx, qy, qz, qw
end

-- luacheck: push no max comment line length
---@alias cullis.SetBox fun(self: cullis.World, item: any, x: number, y: number, z: number, half_x: number, half_y: number, half_z: number, qx?: number, qy?: number, qz?: number, qw?: number)
-- luacheck: pop

---Makes the method that reshapes an object, an occluder or a zone.
---@param registry string The world's field.
---@param call fun(handle: cullis.Handle?, id: integer, box: cullis.Buffer): integer
---@return cullis.SetBox
function scratch.box_setter(registry, call)
  return function(world, item, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    local id = world[registry]:id(item)
    qx, qy, qz, qw = scratch.rotation(qx, qy, qz, qw)
    transport.put_floats(floats, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    if call(world._handle, id, floats) ~= 0 then
      check.failed(world, scratch.BOX, x, y, z, half_x, half_y, half_z, qx, qy, qz, qw)
    end
  end
end

local unpacked = {}

---@param first integer The word of `scratch.floats` at which a centre starts.
---@param rest integer Where the half extents start, which the rotation follows.
---@return number x, number y, number z, number half_x, number half_y, number half_z
---@return number qx, number qy, number qz, number qw
function scratch.get_box(first, rest)
  transport.read_f32(floats, 0, 1, rest + 7, unpacked)
  local at = unpacked
  return at[first + 1], at[first + 2], at[first + 3], at[rest + 1], at[rest + 2], at[rest + 3],
    at[rest + 4], at[rest + 5], at[rest + 6], at[rest + 7]
end

---Copies the front of a list of numbers to `scratch.inputs`.
---@param name string
---@param list number[]
---@param count? integer All of it by default.
---@return cullis.Buffer buffer, integer count
function scratch.put_list(name, list, count)
  check.list(name, list)
  count = count or #list
  local buffer = scratch.inputs:reserve(count)
  transport.write_f32(buffer, 0, 1, count, list)
  return buffer, count
end

---Whether a call that was copying to `scratch.results` must be made again, now that there is room.
---@param status integer
---@param words_each integer
---@return boolean
function scratch.grew(status, words_each)
  if status ~= abi.ERROR_BUFFER_TOO_SMALL then return false end
  results:reserve(first_u32(number) * words_each)
  return true
end

---Clears what an earlier, longer result left in a list, so that `#` and `ipairs` work.
---@param list any[]
---@param count integer
function scratch.truncate(list, count)
  if list[count + 1] == nil then return end
  for i = #list, count + 1, -1 do
    list[i] = nil
  end
end

---Fills a list with the items of the ids that a call left in `scratch.results`.
---@param list any[]
---@param registry cullis.Registry
---@param first integer
---@param stride integer
---@return integer count
function scratch.get_items(list, registry, first, stride)
  if type(list) ~= "table" then check.type("the list for the results", list, "table") end
  local count = first_u32(number)
  read_items(results.buffer, first, stride, count, list, registry.items)
  scratch.truncate(list, count)
  return count
end

---Copies the array that a call has just lent, through `scratch.pointer` and `scratch.number`, to `scratch.results`.
---@param words_each integer
---@return cullis.Buffer buffer, integer count
function scratch.get_borrowed(words_each)
  local count = first_u32(number)
  local buffer = results:reserve(count * words_each)
  transport.copy_borrowed(buffer, scratch.pointer, count * words_each)
  return buffer, count
end

return scratch
