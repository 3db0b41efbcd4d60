-- Loops over a step's lists of visible objects and events. They may nest, and they make no garbage.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")

local INDEX_RANGE = abi.ID_INDEX_MASK + 1
-- A loop that is left early keeps its cursor until the next step. Past this many, cursors are left to the collector.
local MOST_KEPT = 64

---A copy of one of the library's lists, made when a step's first loop asks for it.
---@class cullis.List
---@field registry cullis.Registry
---@field load fun(list: cullis.List, owner: any): integer Fills the columns, and returns their length.
---@field owner any
---@field step integer When it was loaded.
---@field count integer
---@field ids integer[]
---@field a any[] These three are what a loop gets after the item.
---@field b any[]
---@field c any[]

---@class cullis.Cursor
---@field start fun(list: cullis.List, mask: integer?): function, integer
---@field stop fun()

---@class cullis.Cursors
---@field lent integer
---@field [integer] cullis.Cursor

local lists = {}

---@param registry cullis.Registry
---@param load fun(list: cullis.List, owner: any): integer
---@param owner any
---@return cullis.List
function lists.new(registry, load, owner)
  return { registry = registry, load = load, owner = owner, step = -1, count = 0, ids = {}, a = {}, b = {}, c = {} }
end

---@param world cullis.World
---@return cullis.Cursor
local function new_cursor(world)
  local cursor, cursors = {}, world._cursors
  local items, live, ids, a, b, c, layer_bits, mask
  -- The ticket tells the loop that holds the cursor now from one that held it before.
  local ticket, position, count = 0, 0, 0

  local function advance(given)
    if given ~= ticket then
      check.handle(world)
      check.raise("the world was stepped inside a loop over its results")
    end
    local at = position + 1
    if at > count then
      if cursors[cursors.lent] == cursor then cursors.lent = cursors.lent - 1 end
      return nil
    end
    position = at
    local id = ids[at]
    local index = id % INDEX_RANGE
    -- A tail call, as a loop here would keep LuaJIT from compiling the user's.
    if live[index] ~= id then return advance(given) end
    return items[index], a[at], b[at], c[at]
  end

  local function advance_in_layers(given)
    if given == ticket then
      while position < count do
        local id = ids[position + 1]
        local index = id % INDEX_RANGE
        local bit = live[index] == id and layer_bits[index]
        if bit and mask % (bit + bit) >= bit then break end
        position = position + 1
      end
    end
    return advance(given)
  end

  function cursor.start(list, wanted)
    items, live, ids, a, b, c = list.registry.items, list.registry.live, list.ids, list.a, list.b, list.c
    ticket, position, count = ticket + 1, 0, list.count
    layer_bits, mask = list.registry.layer_bits, wanted
    return wanted and advance_in_layers or advance, ticket
  end

  function cursor.stop()
    ticket = ticket + 1
  end

  return cursor
end

---@param world cullis.World
---@param list cullis.List
---@param layers? cullis.Layers Of a list of items, only those that are in these when their turn comes.
---@param surplus? any The argument after `layers`.
---@return function iterator, integer state
function lists.loop(world, list, layers, surplus)
  check.handle(world)
  local mask = masks.of_loop(world, layers, surplus)
  if list.step ~= world._steps then list.count, list.step = list.load(list, list.owner), world._steps end
  local cursors = world._cursors
  local lent = cursors.lent + 1
  local cursor = cursors[lent] or new_cursor(world)
  cursors[lent], cursors.lent = cursor, lent
  return cursor.start(list, mask)
end

---Ends every loop that is still open.
---@param world cullis.World
function lists.stop_loops(world)
  local cursors = world._cursors
  for i = cursors.lent, 1, -1 do
    cursors[i].stop()
    if i > MOST_KEPT then cursors[i] = nil end
  end
  cursors.lent = 0
end

return lists
