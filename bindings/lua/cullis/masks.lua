-- Between the names of layers and the library's numbers and masks.

local check = require("cullis.check")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")
local transport = require("cullis.transport")

---A layer's name, a list of names, or true for every layer, later ones too.
---@alias cullis.Layers string|string[]|true

local ALL = 0xFFFFFFFF

local masks = {}

---@param world cullis.World
---@param name string
---@return cullis.Layer
function masks.layer(world, name)
  check.handle(world)
  local layer = world._layers[name]
  if not layer then
    check.raise("unknown layer %s; the layers are %s", check.show(name), check.choices(world._layers))
  end
  return layer
end

---@param world cullis.World
---@param layers? cullis.Layers
---@return integer
function masks.encode(world, layers)
  local layer = world._layers[layers]
  if layer then return layer.bit end
  if layers == nil or layers == true then return ALL end
  if type(layers) ~= "table" then return masks.layer(world, layers --[[@as string]]).bit end
  check.list("layers", layers)
  local mask = 0
  for i = 1, #layers do
    local bit = masks.layer(world, layers[i]).bit
    if not Struct.has_bit(mask, bit) then mask = mask + bit end
  end
  return mask
end

---Makes the registry of items keep each one's layer from now on.
---@param world cullis.World
local function keep_layer_bits(world)
  local registry, ids = world._objects, {}
  local buffer = scratch.results:reserve(world:count())
  registry.layer_bits = {}
  -- Holes would turn the array into a hash.
  for index = 1, #registry.live do
    registry.layer_bits[index] = 1
  end
  for _, layer in ipairs(world._layer_list) do
    check.read(world, transport.objects_list(world._handle, layer.bit, buffer, scratch.results.words, scratch.number))
    local count = transport.first_u32(scratch.number)
    transport.read_u32(buffer, 0, 1, count, ids)
    for i = 1, count do
      registry:set_layer_bit(ids[i], layer.bit)
    end
  end
end

---As `encode`, for a loop that tests its items against the registry's `layer_bits`.
---@param world cullis.World
---@param layers? cullis.Layers
---@param surplus any The argument after `layers`.
---@return integer? mask Nil for all layers.
function masks.of_loop(world, layers, surplus)
  if layers == nil then return nil end
  if world._layers[surplus] then check.raise("several layers go in one list, as in { a, b } (got also %q)", surplus) end
  local mask = masks.encode(world, layers)
  if mask == ALL then return nil end
  if not world._objects.layer_bits then keep_layer_bits(world) end
  return mask
end

---@param world cullis.World
---@param mask integer
---@param old any A list to use again.
---@return cullis.Layers
function masks.decode(world, mask, old)
  if mask == ALL then return true end
  local names, count = type(old) == "table" and old or {}, 0
  for _, layer in ipairs(world._layer_list) do
    if Struct.has_bit(mask, layer.bit) then
      count = count + 1
      names[count] = layer.name
    end
  end
  scratch.truncate(names, count)
  return names
end

return masks
