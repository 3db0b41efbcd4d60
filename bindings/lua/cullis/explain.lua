-- The calls that explain a view.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")
local views = require("cullis.view")

---@class cullis.View
local View = views.View

---@param prefix string
---@return table<string, integer> values By the rest of each constant's name, in lower case.
---@return table<integer, string> names
local function constants(prefix)
  local values, names = {}, {}
  for constant, value in pairs(abi) do
    local name = constant:match("^" .. prefix .. "(.*)")
    if name then values[name:lower()], names[value] = value, name:lower() end
  end
  return values, names
end

local _, REASONS = constants("HIDDEN_BY_")
local _, PLANES = constants("PLANE_")
local LINE_KINDS = constants("LINES_")
LINE_KINDS.all = nil

local number, results, culprit_out = scratch.number, scratch.results, transport.buffer(1)
local LINE = abi.Line
local column = {}

---Says what hides an item, or nil if nothing does. The culprit is the occluder, the zone, the name of a camera's
---plane such as "left", or the number of a clip plane, from 1. A reason that only a later library knows is "other".
---@param item any
---@return ("no_camera"|"disabled"|"layer"|"plane"|"distance"|"occluder"|"zone"|"other")? reason
---@return any culprit
function View:why_hidden(item)
  local handle, id = views.unwrap(self)
  local world = self._world
  check.read(world, transport.view_why_hidden(handle, id, world._objects:id(item), number, culprit_out))
  local reason, culprit = REASONS[transport.first_u32(number)] or "other", transport.first_u32(culprit_out)
  if reason == "nothing" then return nil end
  if reason == "occluder" then return reason, world._occluders:find(culprit) end
  if reason == "zone" then return reason, world._zones:find(culprit) end
  if reason ~= "plane" then return reason end
  return reason, culprit < abi.PLANE_FIRST_CLIP and PLANES[culprit] or culprit - abi.PLANE_FIRST_CLIP + 1
end

---@param kinds? string[]
---@return integer
local function line_flags(kinds)
  if kinds == nil then return abi.LINES_ALL end
  check.list("kinds", kinds)
  local flags = 0
  for _, kind in ipairs(kinds) do
    local bit = LINE_KINDS[kind]
    if not bit then check.raise("unknown kind %s; the kinds are %s", check.show(kind), check.choices(LINE_KINDS)) end
    if not Struct.has_bit(flags, bit) then flags = flags + bit end
  end
  return flags
end

---Fills a flat list with outlines to draw: x1, y1, z1, x2, y2, z2 and a colour as 0xRRGGBBAA for each line.
---@param numbers number[]
---@param max_distance number Where the frustum and the shadows are cut off.
---@param kinds? ("voxels"|"hidden_voxels"|"frustum"|"occluders"|"shadows"|"zones")[] Default: all.
---@return integer lines
function View:debug_lines(numbers, max_distance, kinds)
  local handle, id = views.unwrap(self)
  check.type("the list for the results", numbers, "table")
  check.number("max_distance", max_distance)
  local room = math.floor(results.words / LINE.words)
  local status = transport.view_debug_lines(handle, id, line_flags(kinds), max_distance, results.buffer, room, number)
  if scratch.grew(status, LINE.words) then return self:debug_lines(numbers, max_distance, kinds) end
  if status ~= 0 then check.failed_read(self._world, status, "max_distance", max_distance) end

  local count = transport.first_u32(number)
  for line = 0, count - 1 do
    transport.read_f32(results.buffer, line * LINE.words + LINE.fields.start.word, 1, 6, column)
    for i = 1, 6 do
      numbers[line * 7 + i] = column[i]
    end
    transport.read_u32(results.buffer, line * LINE.words + LINE.fields.color.word, 1, 1, column)
    numbers[line * 7 + 7] = column[1]
  end
  scratch.truncate(numbers, count * 7)
  return count
end
