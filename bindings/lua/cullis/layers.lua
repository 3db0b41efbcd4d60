-- Layers, their settings and their update queues.

local abi = require("cullis.abi")
local check = require("cullis.check")
local masks = require("cullis.masks")
local queue = require("cullis.queue")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

---@class cullis.Layer
---@field name string
---@field number integer
---@field bit integer
---@field next_update cullis.NextUpdate
---@field give_back fun()

local config = Struct.new(abi.LayerConfig, "layer")
local stats = Struct.new(abi.LayerStats, "layer")
local hysteresis_out, one = transport.buffer(1), {}

---@param world cullis.World
---@param number integer
---@return cullis.Struct
local function read_config(world, number)
  check.read(world, transport.layer_get_config(world._handle, number, config.buffer, config.size))
  return config
end

---@param name string
---@param options? cullis.LayerConfig
function World:add_layer(name, options)
  local handle = check.handle(self)
  check.type("a layer's name", name, "string")
  if self._layers[name] then check.raise("layer %q was already added", name) end
  local number = #self._layer_list
  if number == abi.MAX_LAYERS then check.raise("layer %q is past the limit of %d layers", name, abi.MAX_LAYERS) end
  check.read(self, transport.layer_config_init(config.buffer, config.size))
  if transport.layer_set_config(handle, number, config:encode(self, options)) ~= 0 then
    check.raise("layer %q: %s", name, transport.last_error(handle))
  end
  local next_update, give_back = queue.of_layer(self, number)
  local layer =
    { name = name, number = number, bit = math.floor(2 ^ number), next_update = next_update, give_back = give_back }
  self._layers[name], self._layer_list[number + 1] = layer, layer
end

---@param layer string
---@param result? table To fill in place of a new table.
---@return cullis.LayerConfig
function World:get_layer_config(layer, result)
  return read_config(self, masks.layer(self, layer).number):decode(self, result)
end

---Changes the settings that `options` names.
---@param layer string
---@param options cullis.LayerConfig
function World:set_layer_config(layer, options)
  local number = masks.layer(self, layer).number
  check.changed(self, transport.layer_set_config(self._handle, number, read_config(self, number):encode(self, options)))
end

---@param world cullis.World
---@param call function
---@param layer string
---@param name string What errors call the edges.
---@param edges number[]
---@param hysteresis? number
local function write_bands(world, call, layer, name, edges, hysteresis)
  local number = masks.layer(world, layer).number
  if hysteresis == nil then hysteresis = 0 end
  check.number("hysteresis", hysteresis)
  local buffer, count = scratch.put_list(name, edges)
  if call(world._handle, number, buffer, 0, count, hysteresis) ~= 0 then
    check.elements(name, edges, count)
    check.failed(world)
  end
end

---@param world cullis.World
---@param call function
---@param layer string
---@return number[] edges, number hysteresis
local function read_bands(world, call, layer)
  local number, buffer, edges = masks.layer(world, layer).number, scratch.results:reserve(abi.MAX_BAND_EDGES), {}
  check.read(world, call(world._handle, number, buffer, abi.MAX_BAND_EDGES, scratch.number, hysteresis_out))
  transport.read_f32(buffer, 0, 1, transport.first_u32(scratch.number), edges)
  transport.read_f32(hysteresis_out, 0, 1, 1, one)
  return edges, one[1]
end

---Gives a layer distance bands: band 0 lies inside the first edge, band 1 from there to the second, and so on.
---@param layer string
---@param edges number[] Rising. An empty list turns bands off.
---@param hysteresis? number How far past an edge an object must be to change band. Default: 0.
function World:set_bands(layer, edges, hysteresis)
  write_bands(self, transport.layer_set_bands, layer, "edges", edges, hysteresis)
end

---There are no edges while the layer has size bands.
---@param layer string
---@return number[] edges, number hysteresis
function World:get_bands(layer)
  return read_bands(self, transport.layer_get_bands, layer)
end

---Gives a layer bands by screen size, in place of any by distance: band 0 lies above the first size, and so on.
---@param layer string
---@param sizes number[] Falling. An empty list turns bands off.
---@param hysteresis? number The fraction, below 1, by which an object must be past an edge to change band. Default: 0.
function World:set_size_bands(layer, sizes, hysteresis)
  write_bands(self, transport.layer_set_size_bands, layer, "sizes", sizes, hysteresis)
end

---There are no sizes while the layer has distance bands.
---@param layer string
---@return number[] sizes, number hysteresis
function World:get_size_bands(layer)
  return read_bands(self, transport.layer_get_size_bands, layer)
end

---Loops over the items that deserve an update now, most urgent first, until the layer's budget is spent:
---`for item, elapsed, distance, screen_size, band, state in world:updates(layer)`.
---@param layer string
---@return cullis.NextUpdate, integer
function World:updates(layer)
  return masks.layer(self, layer).next_update, self._steps
end

---As `updates`, for the most urgent items of several layers, which share the world's `update_budget`:
---`for item, layer, elapsed, distance, screen_size, band, state in world:most_urgent_updates(layers)`.
---@param layers? cullis.Layers
---@return cullis.NextMostUrgent, number
function World:most_urgent_updates(layers)
  check.handle(self)
  return queue.most_urgent(self, masks.encode(self, layers))
end

---Tells what this step's updates of a layer really cost, if the work is done outside the loop.
---@param layer string
---@param seconds number
function World:report_cost(layer, seconds)
  local found = masks.layer(self, layer)
  check.number("seconds", seconds)
  found.give_back()
  check.changed(self, transport.layer_report_cost(self._handle, found.number, seconds))
end

---A layer's number, from 0 to 31, for a host's own native code.
---@param layer string
---@return integer
function World:get_layer_number(layer)
  return masks.layer(self, layer).number
end

---What the latest step did for a layer. Call it after the layer's updates.
---@param layer string
---@param result? table To fill in place of a new table.
---@return cullis.LayerStats
function World:get_layer_stats(layer, result)
  local found = masks.layer(self, layer)
  found.give_back()
  check.read(self, transport.layer_get_stats(self._handle, found.number, stats.buffer, stats.size))
  return stats:decode(self, result)
end
