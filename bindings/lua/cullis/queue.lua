-- A layer's updates one at a time, over the library's batches.

local abi = require("cullis.abi")
local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

local BATCH = 128

---@alias cullis.UpdateState "entered"|"overdue"|"visible"|"hidden"
---@alias cullis.NextUpdate fun(step: integer): any, number, number, number, integer, cullis.UpdateState

-- By flags + 1, which keeps it an array. The transports drop the flags that a later library may add.
local STATES = { "visible" }
STATES[abi.UPDATE_ENTERED + 1] = "entered"
STATES[abi.UPDATE_OVERDUE + 1] = "overdue"
STATES[abi.UPDATE_ENTERED + abi.UPDATE_OVERDUE + 1] = "entered"
STATES[abi.UPDATE_HIDDEN + 1] = "hidden"

---A loop cannot tell that it was left early, so the rest of its batch waits for the next loop, or for `give_back`.
---@param world cullis.World
---@param layer integer
---@return cullis.NextUpdate next_update, fun() give_back
return function(world, layer)
  local batch = transport.buffer(BATCH * abi.Update.words)

  ---@param step integer
  ---@return integer count
  local function pull(step)
    local handle = check.handle(world)
    if step ~= world._steps then check.raise("the world was stepped inside a loop over its updates") end
    check.changed(world, transport.layer_next_updates(handle, layer, batch, BATCH, scratch.number))
    return (transport.first_u32(scratch.number))
  end

  local next_update, drop_rest = transport.update_reader(check.handle(world), batch, world._objects.items, STATES, pull)

  local function give_back()
    local unused = drop_rest()
    if unused > 0 then check.changed(world, transport.layer_return_updates(world._handle, layer, unused)) end
  end

  return next_update, give_back
end
