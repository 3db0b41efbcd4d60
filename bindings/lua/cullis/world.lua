-- A world's life, its settings and its step.

local abi = require("cullis.abi")
local check = require("cullis.check")
local lists = require("cullis.lists")
local queue = require("cullis.queue")
local Registry = require("cullis.registry")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")
local views = require("cullis.view")

---@class cullis.World
local World = require("cullis.class")

---@class cullis.WorldOptions: cullis.WorldConfig
---@field layers? table<string, cullis.LayerConfig> Default: one layer, "default".
---@field view? cullis.ViewConfig The main view's settings.

local config = Struct.new(abi.WorldConfig, "world")
local first_config = Struct.new(abi.WorldConfig, "world", { layers = {}, view = {} })
local stats = Struct.new(abi.Stats, "world")

---@param world cullis.World
---@param layers table<string, cullis.LayerConfig>
local function add_layers(world, layers)
  check.type("layers", layers, "table")
  local names = {}
  for name in pairs(layers) do
    if type(name) ~= "string" then
      check.raise("layers must map names to options, as in { gems = {} } (got the key %s)", check.show(name))
    end
    names[#names + 1] = name
  end
  -- The order of `pairs` differs between runs, and the layers' numbers decide the order of results.
  table.sort(names)
  for _, name in ipairs(names) do
    world:add_layer(name, layers[name])
  end
end

---@param options? cullis.WorldOptions
---@return cullis.World
local function new(options)
  local handle, status = transport.create(nil)
  if status ~= 0 then check.raise("%s", transport.status_message(status)) end
  local world = setmetatable({ _handle = handle, _steps = 0, _added = 0, _removed_at = -1 }, World)
  world._cursors = { lent = 0 }
  world._views, world._layers, world._layer_list, world._lists = {}, {}, {}, {}
  world._objects = Registry.new(world, "item")
  world._occluders = Registry.new(world, "occluder")
  world._zones = Registry.new(world, "zone")
  world.main_view = views.wrap(world, abi.MAIN_VIEW)

  -- Set after creation, since only a world can say which field it refuses.
  check.read(world, transport.world_config_init(first_config.buffer, first_config.size))
  check.changed(world, transport.world_set_config(handle, first_config:encode(world, options)))
  options = options or {}
  if options.layers == nil then world:add_layer("default") else add_layers(world, options.layers) end
  world.main_view:set_config(options.view)
  return world
end

---Frees the world now, which the collector would do later. Any other use of it is then an error.
function World:destroy()
  if getmetatable(self) == World and not self._handle then return end
  local handle = check.handle(self)
  queue.give_back_all(self)
  lists.stop_loops(self)
  self._handle = nil
  transport.destroy(handle)
  self._objects:clear()
  self._occluders:clear()
  self._zones:clear()
end

---Advances game time, finds what each view sees, makes the events and opens the update queues.
---@param dt number Seconds, and 0 for a pause.
function World:step(dt)
  local handle = check.handle(self)
  check.number("dt", dt)
  queue.give_back_all(self)
  check.changed(self, transport.world_step(handle, dt))
  self._steps = self._steps + 1
  self._objects:unmute_all()
  lists.stop_loops(self)
end

---@param world cullis.World
---@return cullis.Struct
local function read_config(world)
  check.read(world, transport.world_get_config(check.handle(world), config.buffer, config.size))
  return config
end

---@param result? table To fill in place of a new table.
---@return cullis.WorldConfig
function World:get_config(result)
  return read_config(self):decode(self, result)
end

---Changes the settings that `options` names.
---@param options cullis.WorldConfig
function World:set_config(options)
  check.changed(self, transport.world_set_config(check.handle(self), read_config(self):encode(self, options)))
end

---Adds an offset to everything in the world, without an event.
---@param x number
---@param y number
---@param z number
function World:shift_origin(x, y, z)
  local handle = check.handle(self)
  check.point(x, y, z)
  check.changed(self, transport.world_shift_origin(handle, x, y, z))
end

---What the latest step did. Call it after the updates.
---@param result? table To fill in place of a new table.
---@return cullis.Stats
function World:get_stats(result)
  local handle = check.handle(self)
  queue.give_back_all(self)
  check.read(self, transport.world_get_stats(handle, stats.buffer, stats.size))
  return stats:decode(self, result)
end

---Raises an error if the world's own structures are broken. It is slow, and meant for tests and bug reports.
function World:self_check()
  check.changed(self, transport.world_self_check(check.handle(self)))
end

---For a host's own native code: a CullisWorld pointer under the FFI, or else a value for cullis_lua_to_world.
---@return cullis.Handle
function World:get_handle()
  return check.handle(self)
end

---Adds a view, which sees nothing until it has a camera.
---@type fun(self: cullis.World, options?: cullis.ViewConfig): cullis.View
World.add_view = views.add

---Makes a method that stands for the main view's.
---@param name string
---@return function
local function of_main_view(name)
  return function(world, ...)
    check.handle(world)
    local view = world.main_view
    return view[name](view, ...)
  end
end

-- luacheck: push no max comment line length
---@type fun(self: cullis.World, view_matrix: number[], projection: number[], depth_range?: cullis.DepthRange, is_reversed?: boolean)
World.set_camera = of_main_view("set_camera")
---@type fun(self: cullis.World, x: number, y: number, z: number, qx: number, qy: number, qz: number, qw: number, vertical_fov: number, aspect: number, near: number, far?: number)
World.set_camera_pose = of_main_view("set_camera_pose")
---@type fun(self: cullis.World, items: any[], layers?: cullis.Layers, order?: cullis.DrawOrder, bands?: integer[], distances?: number[], screen_sizes?: number[], depths?: number[]): integer
World.draw_list = of_main_view("draw_list")
-- luacheck: pop
---@type fun(self: cullis.World, min_x: number, min_y: number, max_x: number, max_y: number, angle?: number)
World.set_camera_2d = of_main_view("set_camera_2d")
---@type fun(self: cullis.World, x: number, y: number, z: number)
World.set_focus = of_main_view("set_focus")
---@type fun(self: cullis.World)
World.reset_focus = of_main_view("reset_focus")
---@type fun(self: cullis.World, planes: number[])
World.set_clip_planes = of_main_view("set_clip_planes")
---@type fun(self: cullis.World, layers?: cullis.Layers): (fun(state: integer): any), integer
World.visible = of_main_view("visible")
---@type fun(self: cullis.World, items: any[], layers?: cullis.Layers, order?: cullis.DrawOrder): integer
World.list_visible = of_main_view("list_visible")
---@type fun(self: cullis.World, item: any): boolean
World.is_visible = of_main_view("is_visible")
---@type fun(self: cullis.World, zone: any): boolean
World.is_zone_shown = of_main_view("is_zone_shown")

return { new = new }
