-- The world's method table, which world.lua, objects.lua, layers.lua and the others fill.

---@class cullis.World
---@field main_view cullis.View The view that exists from the start.
---@field _handle cullis.Handle? Nil once destroyed.
---@field _steps integer
---@field _added integer Counts adds. Each item has its turn as user data, by which draw lists are sorted.
---@field _removed_at integer The step in which an object was last removed, or forgotten by the views.
---@field _objects cullis.Registry
---@field _occluders cullis.Registry
---@field _zones cullis.Registry
---@field _views table<integer, cullis.View> By id.
---@field _layers table<any, cullis.Layer> By name.
---@field _layer_list cullis.Layer[] By number, from 1.
---@field _shared_queue cullis.SharedQueue? Made by the first loop over several layers.
---@field _may_hold_updates boolean? Whether a loop has pulled since all updates were last given back.
---@field _lists table<function, cullis.List> By loader.
---@field _cursors cullis.Cursors
local World = {}
World.__index = World

return World
