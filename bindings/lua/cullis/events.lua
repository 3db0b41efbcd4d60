-- What changed in the latest step, and what all views saw together.

local abi = require("cullis.abi")
local check = require("cullis.check")
local lists = require("cullis.lists")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local read_u32 = transport.read_u32

---@alias cullis.NextEvent fun(state: integer): any, "entered"|"exited", cullis.View, integer
---@alias cullis.NextBandChange fun(state: integer): any, integer, integer, cullis.View

local NAMES = {
  [abi.EVENT_ENTERED] = "entered",
  [abi.EVENT_EXITED] = "exited",
  [abi.EVENT_ZONE_SHOWN] = "shown",
  [abi.EVENT_ZONE_HIDDEN] = "hidden",
}
local EVENT, ZONE_EVENT = abi.Event, abi.ZoneEvent
local kinds, views = {}, {}

---@param world cullis.World
---@param call fun(...): integer
---@param words_each integer
---@return cullis.Buffer buffer, integer count
local function borrow(world, call, words_each)
  local status = call(world._handle, scratch.pointer, scratch.number)
  if status == abi.ERROR_NOT_ENABLED then check.raise("combined results need the world option combine_views") end
  check.read(world, status)
  return scratch.get_borrowed(words_each)
end

---Reads the columns that all events have into `list.ids`, `kinds` and `views`.
---@param list cullis.List
---@param call fun(...): integer
---@param layout table
---@return cullis.Buffer buffer, integer count
local function read_events(list, call, layout)
  local fields, stride = layout.fields, layout.words
  local buffer, count = borrow(list.owner, call, stride)
  read_u32(buffer, (fields.id or fields.zone).word, stride, count, list.ids)
  read_u32(buffer, fields.kind.word, stride, count, kinds)
  read_u32(buffer, fields.view.word, stride, count, views)
  return buffer, count
end

---Makes the loader of a list whose loop gives the item, the kind, the view and the band.
---@param call fun(...): integer
---@param layout table
---@return fun(list: cullis.List, world: cullis.World): integer
local function named_events(call, layout)
  return function(list, world)
    local buffer, count = read_events(list, call, layout)
    local ids, names, viewers, bands, kept = list.ids, list.a, list.b, list.c, 0
    if layout.fields.band then read_u32(buffer, layout.fields.band.word, layout.words, count, bands) end
    for i = 1, count do
      local name, view = NAMES[kinds[i]], world._views[views[i]]
      if name and (view or views[i] == 0) then
        kept = kept + 1
        ids[kept], names[kept], viewers[kept], bands[kept] = ids[i], name, view, bands[i]
      end
    end
    return kept
  end
end

---@param list cullis.List
---@param world cullis.World
---@return integer
local function load_band_changes(list, world)
  local buffer, count = read_events(list, transport.world_events, EVENT)
  local ids, bands, previous, viewers, kept = list.ids, list.a, list.b, list.c, 0
  read_u32(buffer, EVENT.fields.band.word, EVENT.words, count, bands)
  read_u32(buffer, EVENT.fields.previous_band.word, EVENT.words, count, previous)
  for i = 1, count do
    local view = world._views[views[i]]
    if view and kinds[i] == abi.EVENT_BAND then
      kept = kept + 1
      ids[kept], bands[kept], previous[kept], viewers[kept] = ids[i], bands[i], previous[i], view
    end
  end
  return kept
end

---@param list cullis.List
---@param world cullis.World
---@return integer
local function load_combined_visible(list, world)
  local buffer, count = borrow(world, transport.world_combined_visible, 1)
  read_u32(buffer, 0, 1, count, list.ids)
  return count
end

---Makes the method that loops over a list.
---@param registry string The world's field that knows the list's ids.
---@param load fun(list: cullis.List, world: cullis.World): integer
---@return function
local function looper(registry, load)
  local has_layers = registry == "_objects"
  return function(world, layers, surplus)
    check.handle(world)
    local list = world._lists[load] or lists.new(world[registry], load, world)
    world._lists[load] = list
    if not has_layers then return lists.loop(world, list) end
    return lists.loop(world, list, layers, surplus)
  end
end

---`for item, event, view, band in world:events(layers)`: each view's entries, and then its exits.
---@type fun(self: cullis.World, layers?: cullis.Layers): cullis.NextEvent, integer
World.events = looper("_objects", named_events(transport.world_events, EVENT))

---`for item, band, previous_band, view in world:band_changes(layers)`.
---@type fun(self: cullis.World, layers?: cullis.Layers): cullis.NextBandChange, integer
World.band_changes = looper("_objects", load_band_changes)

---`for zone, event, view in world:zone_events()`.
---@type fun(self: cullis.World): (fun(state: integer): any, "shown"|"hidden", cullis.View), integer
World.zone_events = looper("_zones", named_events(transport.world_zone_events, ZONE_EVENT))

---`for item in world:combined_visible(layers)`: what any view that drives updates saw. Needs `combine_views`.
---@type fun(self: cullis.World, layers?: cullis.Layers): (fun(state: integer): any), integer
World.combined_visible = looper("_objects", load_combined_visible)

---`for item, event in world:combined_events(layers)`: entries into that set, and then exits. Needs `combine_views`.
---@type fun(self: cullis.World, layers?: cullis.Layers): (fun(state: integer): any, "entered"|"exited"), integer
World.combined_events = looper("_objects", named_events(transport.world_combined_events, EVENT))
