-- Updates one at a time, over the library's batches.
-- A loop cannot tell that it was left early, so the rest of its batch waits for the next loop, or to be given back.
-- Only a layer's latest pull can be given back, so each pull first gives back what other loops hold of its layers.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")

local BATCH = 128

---@alias cullis.UpdateState "entered"|"overdue"|"visible"|"hidden"
---@alias cullis.NextUpdate fun(step: number): any, number, number, number, integer, cullis.UpdateState
---@alias cullis.NextMostUrgent fun(ticket: number): any, string, number, number, number, integer, cullis.UpdateState

-- By flags + 1, which keeps it an array. The transports drop the flags that a later library may add.
local STATES = { "visible" }
STATES[abi.UPDATE_ENTERED + 1] = "entered"
STATES[abi.UPDATE_OVERDUE + 1] = "overdue"
STATES[abi.UPDATE_ENTERED + abi.UPDATE_OVERDUE + 1] = "entered"
STATES[abi.UPDATE_HIDDEN + 1] = "hidden"

local MASK_RANGE = 2 ^ 32
-- Few enough that a count of steps and a mask fit in one number.
local STEP_RANGE = 2 ^ 20

---@class cullis.SharedQueue
---@field next_update cullis.NextMostUrgent
---@field give_back fun(layer: integer) If the batch is of that layer.

local queue = {}

local layer_out = transport.buffer(1)

---@param world cullis.World
---@param is_same_step boolean
---@return cullis.Handle
local function begin_pull(world, is_same_step)
  local handle = check.handle(world)
  if not is_same_step then check.raise("the world was stepped inside a loop over its updates") end
  world._may_hold_updates = true
  return handle
end

---@param world cullis.World
---@param layer integer
---@param count integer
local function return_updates(world, layer, count)
  if count > 0 then check.changed(world, transport.layer_return_updates(world._handle, layer, count)) end
end

---@param world cullis.World
---@param layer integer
---@return cullis.NextUpdate next_update, fun() give_back
function queue.of_layer(world, layer)
  local batch = transport.buffer(BATCH * abi.Update.words)

  local function give_back_shared()
    if world._shared_queue then world._shared_queue.give_back(layer) end
  end

  ---@param step integer
  ---@return integer count
  local function pull(step)
    local handle = begin_pull(world, step == world._steps)
    give_back_shared()
    check.changed(world, transport.layer_next_updates(handle, layer, batch, BATCH, scratch.number))
    return (transport.first_u32(scratch.number))
  end

  local next_update, drop_rest = transport.update_reader(check.handle(world), batch, world._objects.items, STATES, pull)

  local function give_back()
    return_updates(world, layer, drop_rest())
    give_back_shared()
  end

  return next_update, give_back
end

---@param world cullis.World
---@return cullis.SharedQueue
local function new_shared_queue(world)
  local batch, layers = transport.buffer(BATCH * abi.Update.words), world._layer_list
  -- The layer of the batch, and the ticket of the loop that pulled it.
  local layer, holder = 0, -1

  ---@param ticket number
  ---@return integer count
  local function pull(ticket)
    local mask = ticket % MASK_RANGE
    local handle = begin_pull(world, ticket - mask == world._steps % STEP_RANGE * MASK_RANGE)
    for i = 1, #layers do
      if Struct.has_bit(mask, layers[i].bit) then layers[i].give_back() end
    end
    check.changed(world, transport.world_next_updates(handle, mask, batch, BATCH, scratch.number, layer_out))
    layer = transport.first_u32(layer_out)
    return (transport.first_u32(scratch.number))
  end

  local read, drop_rest = transport.update_reader(check.handle(world), batch, world._objects.items, STATES, pull)

  ---@type cullis.NextMostUrgent
  local function next_update(ticket)
    if ticket ~= holder then
      return_updates(world, layer, drop_rest())
      holder = ticket
    end
    local item, elapsed, distance, screen_size, band, state = read(ticket)
    return item, item ~= nil and layers[layer + 1].name or "", elapsed, distance, screen_size, band, state
  end

  ---@param wanted integer
  local function give_back(wanted)
    if wanted == layer then return_updates(world, layer, drop_rest()) end
  end

  return { next_update = next_update, give_back = give_back }
end

---A loop's step and mask travel in its ticket, so that loops over different layers nest without garbage.
---@param world cullis.World
---@param mask integer
---@return cullis.NextMostUrgent, number ticket
function queue.most_urgent(world, mask)
  world._shared_queue = world._shared_queue or new_shared_queue(world)
  return world._shared_queue.next_update, world._steps % STEP_RANGE * MASK_RANGE + mask
end

---Takes back the updates that loops have not reached.
---@param world cullis.World
function queue.give_back_all(world)
  if not world._may_hold_updates then return end
  world._may_hold_updates = false
  local layers = world._layer_list
  for i = 1, #layers do
    layers[i].give_back()
  end
end

return queue
