-- Turns tables of options into the library's config structs, and its structs into tables, by the tables of abi.lua.

local check = require("cullis.check")
local transport = require("cullis.transport")

local READERS =
  { u32 = transport.read_u32, u64 = transport.read_u64, f32 = transport.read_f32, f64 = transport.read_f64 }
local WRITERS = { u32 = transport.write_u32, u64 = transport.write_u64, f32 = transport.write_f32 }

---How a field differs in Lua. Without `encode`, the option is not a field, and the struct's owner sees to it.
---@class cullis.Conversion
---@field encode? fun(world: cullis.World, value: any): integer
---@field decode? fun(world: cullis.World, value: integer, old: any): any

---@class cullis.Struct
---@field buffer cullis.Buffer
---@field size integer In bytes.
---@field private noun string
---@field private layout table
---@field private conversions table<string, cullis.Conversion>
---@field private known table<string, boolean>
local Struct = {}
Struct.__index = Struct

local one = {}

---Lua 5.1 has no bitwise operators.
---@param mask integer
---@param bit integer
---@return boolean
function Struct.has_bit(mask, bit)
  return mask % (bit + bit) >= bit
end

---@param layout table From abi.lua.
---@param noun string What errors call the struct.
---@param conversions? table<string, cullis.Conversion>
---@return cullis.Struct
function Struct.new(layout, noun, conversions)
  local known = {}
  for name, field in pairs(layout.fields) do known[name] = not field.hidden or nil end
  for name in pairs(layout.flags) do known[name] = true end
  for name in pairs(conversions or {}) do known[name] = true end
  return setmetatable({
    buffer = transport.buffer(layout.words),
    size = layout.words * 4,
    noun = noun,
    layout = layout,
    conversions = conversions or {},
    known = known,
  }, Struct)
end

---@param name string
---@return any
function Struct:get(name)
  local field = self.layout.fields[name]
  READERS[field.kind](self.buffer, field.word, 0, 1, one)
  return one[1]
end

---@param name string
---@param value number
function Struct:set(name, value)
  local field = self.layout.fields[name]
  one[1] = value
  WRITERS[field.kind](self.buffer, field.word, 0, 1, one)
end

---@param world cullis.World
---@param name any
---@param value any
function Struct:set_option(world, name, value)
  if not self.known[name] then
    check.raise("unknown %s option %s; the options are %s", self.noun, check.show(name), check.choices(self.known))
  end
  local bit, conversion = self.layout.flags[name], self.conversions[name]
  if bit then
    check.type(name, value, "boolean")
    local flags = self:get("flags")
    if value ~= Struct.has_bit(flags, bit) then self:set("flags", value and flags + bit or flags - bit) end
  elseif conversion then
    if conversion.encode then self:set(name, conversion.encode(world, value)) end
  elseif self.layout.fields[name].kind == "u32" then
    self:set(name, check.count(name, value))
  else
    check.number(name, value)
    self:set(name, value)
  end
end

---Changes the fields that `options` names, and leaves the others.
---@param world cullis.World
---@param options? table
---@return cullis.Buffer
function Struct:encode(world, options)
  if options ~= nil then
    check.type("the options", options, "table")
    for name, value in pairs(options) do
      self:set_option(world, name, value)
    end
  end
  return self.buffer
end

---@param world cullis.World
---@param result? table Filled and returned in place of a new table.
---@return table
function Struct:decode(world, result)
  result = result or {}
  check.type("the table for the result", result, "table")
  for name, field in pairs(self.layout.fields) do
    if not field.hidden then
      local value, conversion = self:get(name), self.conversions[name]
      if conversion then
        value = conversion.decode(world, value, result[name])
      elseif field.kind == "u32" and value == 0xFFFFFFFF then
        value = math.huge
      end
      result[name] = value
    end
  end
  for name, bit in pairs(self.layout.flags) do
    result[name] = Struct.has_bit(self:get("flags"), bit)
  end
  return result
end

return Struct
