-- The calls that explain a view.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")
local views = require("cullis.view")
local words = require("cullis.words")

---@class cullis.View
local View = views.View

local _, REASONS = words.constants("HIDDEN_BY_")
local _, PLANES = words.constants("PLANE_")
local LINE_KINDS = words.constants("LINES_")
LINE_KINDS.all = nil

local number, results, culprit_out = scratch.number, scratch.results, transport.buffer(1)
local LINE, PIXELS = abi.Line, abi.DEPTH_BUFFER_WIDTH * abi.DEPTH_BUFFER_HEIGHT
local column = {}

---Says what hides an item, or nil if nothing does. The culprit is the occluder, the zone, the name of a camera's
---plane such as "left", or the number of a clip plane, from 1. A reason that only a later library knows is "other".
---Behind a mesh, a heightfield or boxes that only hide it together, the reason is "occluder" and the culprit is nil.
---@param item any
---@return ("no_camera"|"disabled"|"layer"|"plane"|"distance"|"occluder"|"zone"|"size"|"receiver"|"other")? reason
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

---Fills a flat list with outlines to draw: x1, y1, z1, x2, y2, z2 and a colour as 0xRRGGBBAA for each line.
---@param numbers number[]
---@param max_distance number Where the frustum and the shadows are cut off.
---@param kinds? ("voxels"|"hidden_voxels"|"frustum"|"occluders"|"shadows"|"zones")[] Default: all.
---@return integer lines
function View:debug_lines(numbers, max_distance, kinds)
  local handle, id = views.unwrap(self)
  check.type("the list for the results", numbers, "table")
  check.number("max_distance", max_distance)
  local flags = abi.LINES_ALL
  if kinds ~= nil then flags = words.flags("kinds", kinds, "kind", LINE_KINDS) end
  local room = math.floor(results.words / LINE.words)
  local status = transport.view_debug_lines(handle, id, flags, max_distance, results.buffer, room, number)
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

---Fills a flat list with the depth buffer that the view drew in the latest step, in rows from the top left. A pixel
---has the depth behind which all of it is hidden, or math.huge.
---@param depths number[]
---@return integer width, integer height
function View:depth_buffer(depths)
  local handle, id = views.unwrap(self)
  check.type("the list for the results", depths, "table")
  local buffer = results:reserve(PIXELS)
  check.read(self._world, transport.view_depth_buffer(handle, id, buffer, PIXELS, number))
  transport.read_f32(buffer, 0, 1, PIXELS, depths)
  scratch.truncate(depths, PIXELS)
  return abi.DEPTH_BUFFER_WIDTH, abi.DEPTH_BUFFER_HEIGHT
end
