-- Which libraries can serve these Lua files.

local abi = require("cullis.abi")

local version = {}

---@param number integer A CULLIS_VERSION.
---@return integer major, integer minor, integer patch
local function split(number)
  return math.floor(number / 1000000), math.floor(number / 1000) % 1000, number % 1000
end

---@param number integer
---@return string
function version.format(number)
  return ("%d.%d.%d"):format(split(number))
end

---Says why a library cannot be used, or nothing if it can.
---@param number integer
---@return string?
function version.mismatch(number)
  local major, minor = split(number)
  if major == abi.VERSION_MAJOR and minor >= abi.VERSION_MINOR then return nil end
  return ("it is version %s, and the Lua files are %s"):format(version.format(number), version.format(abi.VERSION))
end

return version
