-- A layer's updates one at a time, over the library's batches.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

local INDEX_RANGE = abi.ID_INDEX_MASK + 1
local BATCH = 128
local STRIDE, FIELDS = abi.Update.words, abi.Update.fields
local batch = transport.buffer(BATCH * STRIDE)

---@alias cullis.UpdateState "entered"|"overdue"|"visible"|"hidden"
---@alias cullis.NextUpdate fun(step: integer): any, number, number, number, integer, cullis.UpdateState

local STATES = {
  [0] = "visible",
  [abi.UPDATE_ENTERED] = "entered",
  [abi.UPDATE_OVERDUE] = "overdue",
  [abi.UPDATE_ENTERED + abi.UPDATE_OVERDUE] = "entered",
  [abi.UPDATE_HIDDEN] = "hidden",
}

---A loop cannot tell that it was left early, so the rest of its batch waits for the next loop, or for `give_back`.
---@param world cullis.World
---@param layer integer
---@return cullis.NextUpdate next_update, fun() give_back
return function(world, layer)
  local items, live = world._objects.items, world._objects.live
  local ids, elapsed, distances, sizes, bands, flags = {}, {}, {}, {}, {}, {}
  local position, count = 0, 0

  ---@param step integer
  local function pull(step)
    local handle = check.handle(world)
    if step ~= world._steps then check.raise("the world was stepped inside a loop over its updates") end
    position, count = 0, 0
    check.changed(world, transport.layer_next_updates(handle, layer, batch, BATCH, scratch.number))
    count = transport.first_u32(scratch.number)
    transport.read_u32(batch, FIELDS.id.word, STRIDE, count, ids)
    transport.read_f64(batch, FIELDS.dt.word, STRIDE, count, elapsed)
    transport.read_f32(batch, FIELDS.distance.word, STRIDE, count, distances)
    transport.read_f32(batch, FIELDS.screen_size.word, STRIDE, count, sizes)
    transport.read_u32(batch, FIELDS.band.word, STRIDE, count, bands)
    transport.read_u32(batch, FIELDS.flags.word, STRIDE, count, flags)
  end

  local function next_update(step)
    if position == count then
      pull(step)
      if count == 0 then return nil end
    end
    local at = position + 1
    position = at
    local id = ids[at]
    local index = id % INDEX_RANGE
    -- A tail call, as a loop here would keep LuaJIT from compiling the user's.
    if live[index] ~= id then return next_update(step) end
    return items[index], elapsed[at], distances[at], sizes[at], bands[at], STATES[flags[at]]
  end

  local function give_back()
    local unused = count - position
    if unused == 0 then return end
    count = position
    check.changed(world, transport.layer_return_updates(world._handle, layer, unused))
  end

  return next_update, give_back
end
