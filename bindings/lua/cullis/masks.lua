-- Between the names of layers and the library's numbers and masks.

local check = require("cullis.check")
local scratch = require("cullis.scratch")
local Struct = require("cullis.struct")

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
