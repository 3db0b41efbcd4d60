-- Lets a URL name the item that an equal URL was added as. msg.url makes a new value at each call, and a table
-- goes by identity.

---@class cullis.Registry
---@field urls table<any, table>? The URLs that are items, in a set for each path: a hash has one identity.
local Registry = require("cullis.registry")

-- By metatable, so that only the first value of each type is printed.
local are_urls = {}

---@param value any
---@return boolean
local function is_url(value)
  local kind = type(value) == "userdata" and getmetatable(value)
  if not kind then return false end
  if are_urls[kind] == nil then are_urls[kind] = tostring(value):sub(1, 4) == "url:" end
  return are_urls[kind]
end

---From a registry's first URL on, a look-up that misses tries the equal URLs.
---@param registry cullis.Registry
local function start_matching(registry)
  local urls = {}
  local function find(ids, value)
    local known = is_url(value) and urls[value.path or false]
    if not known then return nil end
    for url in pairs(known) do
      if url == value and rawget(ids, url) then return ids[url] end
    end
    return nil
  end
  registry.urls = urls
  setmetatable(registry.ids, { __index = find })
end

local add, remove = Registry.add, Registry.remove

---@param item any
---@param id integer
---@param layer_bit? integer
function Registry:add(item, id, layer_bit)
  add(self, item, id, layer_bit)
  if not is_url(item) then return end
  if not self.urls then start_matching(self) end
  local path = item.path or false
  self.urls[path] = self.urls[path] or {}
  self.urls[path][item] = true
end

---@param id integer
function Registry:remove(id)
  local item = self.urls and self:find(id)
  remove(self, id)
  local known = is_url(item) and self.urls[item.path or false]
  if not known then return end
  known[item] = nil
  if next(known) == nil then self.urls[item.path or false] = nil end
end

---@param item any
---@return string
function Registry.advice(item)
  return is_url(item) and "; a URL only matches an equal URL, so use go.get_id to name a game object" or ""
end
