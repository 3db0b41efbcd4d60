-- Between the words that Lua uses and the library's constants.

local abi = require("cullis.abi")
local check = require("cullis.check")
local Struct = require("cullis.struct")

local words = {}

---@param prefix string
---@return table<string, integer> values By the rest of each constant's name, in lower case.
---@return table<integer, string> names
function words.constants(prefix)
  local values, names = {}, {}
  for constant, value in pairs(abi) do
    local name = constant:match("^" .. prefix .. "(.*)")
    if name then values[name:lower()], names[value] = value, name:lower() end
  end
  return values, names
end

---@param name string Of the argument.
---@param list string[]
---@param noun string What errors call an element.
---@param bits table<string, integer>
---@return integer
function words.flags(name, list, noun, bits)
  check.list(name, list)
  local flags = 0
  for _, word in ipairs(list) do
    local bit = bits[word]
    if not bit then check.raise("unknown %s %s; the %ss are %s", noun, check.show(word), noun, check.choices(bits)) end
    if not Struct.has_bit(flags, bit) then flags = flags + bit end
  end
  return flags
end

return words
