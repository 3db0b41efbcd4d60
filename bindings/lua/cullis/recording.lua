-- Recording a world, for the program cullis-replay.

local check = require("cullis.check")
local queue = require("cullis.queue")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

-- Room for a large world's start, and yet a recording that is never taken does not fill a phone.
local DEFAULT_MAX_BYTES = 64 * 1024 * 1024
-- More than any memory, and exact as a number in every Lua.
local NO_LIMIT = 2 ^ 53
local PIECE_WORDS = 16384

---Records the world as the next step finds it, and every change from then on. That step is a long one.
---@param max_bytes? number The recording ends if more would wait to be taken. Default: 64 MiB; math.huge for no limit.
function World:start_recording(max_bytes)
  local handle = check.handle(self)
  if max_bytes == nil then max_bytes = DEFAULT_MAX_BYTES end
  if type(max_bytes) ~= "number" or max_bytes < 0 or max_bytes ~= math.huge and max_bytes % 1 ~= 0 then
    check.raise("max_bytes must be a whole number from 0, or math.huge (got %s)", check.show(max_bytes))
  end
  -- As in stop_recording, since this ends a recording that is under way.
  queue.give_back_all(self)
  check.changed(self, transport.world_start_recording(handle, math.min(max_bytes, NO_LIMIT)))
end

---Ends the recording, if there is one. Its bytes still wait to be taken.
function World:stop_recording()
  local handle = check.handle(self)
  -- Or else the updates that a loop did not reach would be recorded as done.
  queue.give_back_all(self)
  check.changed(self, transport.world_stop_recording(handle))
end

---False after a stop, and once a recording has ended for want of room or memory.
---@return boolean
function World:is_recording()
  return (transport.is_recording(check.handle(self)))
end

---@param world cullis.World
---@return string
local function take_piece(world)
  local handle, buffer = check.handle(world), scratch.results:reserve(PIECE_WORDS)
  check.changed(world, transport.world_take_recording(handle, buffer, PIECE_WORDS * 4, scratch.number))
  return (transport.read_string(buffer, transport.first_u32(scratch.number)))
end

---Moves out all the bytes that wait. Append them to one file, opened in binary mode.
---@return string bytes Empty if there are none.
function World:take_recording()
  local piece = take_piece(self)
  -- Without a table, so that a game that is not recording can call this in every frame and make no garbage.
  if piece == "" then return piece end
  local pieces = {}
  repeat
    pieces[#pieces + 1] = piece
    piece = take_piece(self)
  until piece == ""
  return table.concat(pieces)
end
