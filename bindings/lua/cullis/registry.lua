-- The two-way map between the user's values and the library's ids.

local abi = require("cullis.abi")
local check = require("cullis.check")

local INDEX_RANGE = abi.ID_INDEX_MASK + 1

---@class cullis.Registry
---@field world cullis.World
---@field noun string What errors call an item.
---@field ids table<any, integer> By item.
---@field items any[] By dense index.
---@field live integer[] The id that has each dense index, or 0. It tells a stale id from its successor.
---@field muted integer[] The dense indices whose ids are negated in `live`, so that loops over lists skip them.
---@field layer_bits integer[]? By dense index. It is only kept once a loop has asked for some layers.
local Registry = {}
Registry.__index = Registry

---@param world cullis.World
---@param noun string
---@return cullis.Registry
function Registry.new(world, noun)
  return setmetatable({ world = world, noun = noun, ids = {}, items = {}, live = {}, muted = {} }, Registry)
end

---What the error for an unknown item ends with. A host may replace it.
---@param _ any The item.
---@return string
function Registry.advice(_)
  return ""
end

---@param item any
---@return integer
function Registry:id(item)
  local id = self.ids[item]
  if not id then
    check.handle(self.world)
    check.raise("unknown %s %s: it was never added, or was removed%s", self.noun, check.show(item), self.advice(item))
  end
  return id
end

---@param id integer
---@return any item Nil if the id is stale.
function Registry:find(id)
  local index = id % INDEX_RANGE
  if id == 0 or math.abs(self.live[index] or 0) ~= id then return nil end
  return self.items[index]
end

---@param item any
function Registry:check_new(item)
  if item == nil or item ~= item then check.raise("the %s must not be %s", self.noun, check.show(item)) end
  if self.ids[item] then check.raise("%s %s was already added", self.noun, check.show(item)) end
end

---@param item any
---@param id integer
---@param layer_bit? integer
function Registry:add(item, id, layer_bit)
  local index = id % INDEX_RANGE
  self.ids[item], self.items[index], self.live[index] = id, item, id
  if self.layer_bits then self.layer_bits[index] = layer_bit end
end

---@param id integer
---@param layer_bit integer
function Registry:set_layer_bit(id, layer_bit)
  self.layer_bits[id % INDEX_RANGE] = layer_bit
end

---@param id integer
function Registry:remove(id)
  local index = id % INDEX_RANGE
  self.ids[self.items[index]] = nil
  -- Holes would turn the arrays into hashes.
  self.items[index], self.live[index] = false, 0
end

---Keeps an item out of the loops over lists, until `unmute_all`.
---@param id integer
function Registry:mute(id)
  local index = id % INDEX_RANGE
  if self.live[index] == id then self.live[index], self.muted[#self.muted + 1] = -id, index end
end

function Registry:unmute_all()
  local live, muted = self.live, self.muted
  for i = #muted, 1, -1 do
    live[muted[i]], muted[i] = math.abs(live[muted[i]]), nil
  end
end

function Registry:clear()
  for _, id in pairs(self.ids) do
    self:remove(id)
  end
end

return Registry
