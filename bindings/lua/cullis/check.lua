-- Raises the binding's errors, each of which names its cause and the line of the user's own code.

local transport = require("cullis.transport")

local check = {}

local getinfo = debug and debug.getinfo
local own_folder = getinfo and getinfo(1, "S").source:match("^(.*cullis[/\\.])check")

---@return integer level Of the first caller outside the binding, as `check.raise` counts them.
local function caller_level()
  if not own_folder then return 0 end
  local level = 3
  local info = getinfo(level, "S")
  while info and (info.what == "tail" or info.source:sub(1, #own_folder) == own_folder) do
    level = level + 1
    info = getinfo(level, "S")
  end
  return level - 1
end

---@param format string
---@param ... any
function check.raise(format, ...)
  error("cullis: " .. format:format(...), (caller_level()))
end

---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then return ("%q"):format(value) end
  return value ~= value and "NaN" or tostring(value)
end

---The keys of a table, to tell the user what would have been right.
---@param known table<string, any>
---@return string
function check.choices(known)
  local names = {}
  for name in pairs(known) do
    names[#names + 1] = name
  end
  table.sort(names)
  return table.concat(names, ", ")
end

---@param name string
---@param value any
---@param expected type
function check.type(name, value, expected)
  if type(value) ~= expected or value ~= value then
    check.raise("%s must be a %s (got %s)", name, expected, check.show(value))
  end
end

---@param name string
---@param value any
function check.number(name, value)
  check.type(name, value, "number")
end

---@param name string
---@param value any
function check.finite(name, value)
  check.number(name, value)
  if value - value ~= 0 then check.raise("%s must be finite (got %s)", name, check.show(value)) end
end

---@param left any
---@param top any
---@param width any
---@param height any
function check.rect(left, top, width, height)
  if type(left) == "number" and type(top) == "number" and type(width) == "number" and type(height) == "number" then
    local sum = left + top + width + height
    if width >= 0 and height >= 0 and sum - sum == 0 then return end
  end
  check.finite("left", left)
  check.finite("top", top)
  check.finite("width", width)
  check.finite("height", height)
  if width < 0 then check.raise("width must not be negative (got %s)", check.show(width)) end
  if height < 0 then check.raise("height must not be negative (got %s)", check.show(height)) end
end

---A set or a table of options would otherwise pass for an empty list.
---@param name string
---@param value any
function check.list(name, value)
  check.type(name, value, "table")
  if value[1] == nil and next(value) ~= nil then check.raise("%s must be a list that starts at 1", name) end
end

---@param x any
---@param y any
---@param z any
function check.point(x, y, z)
  check.number("x", x)
  check.number("y", y)
  check.number("z", z)
end

---@param name string
---@param value any
---@return integer count With math.huge as the largest that the library takes.
function check.count(name, value)
  if value == math.huge then return 0xFFFFFFFF end
  if type(value) ~= "number" or value < 0 or value > 0xFFFFFFFF or value % 1 ~= 0 then
    check.raise("%s must be a whole number from 0 to 4294967295 (got %s)", name, check.show(value))
  end
  return value
end

---Names the first of a list's `count` elements that is not a number.
---@param name string
---@param list any[]
---@param count integer
function check.elements(name, list, count)
  for i = 1, count do
    check.number(("%s[%d]"):format(name, i), rawget(list, i))
  end
end

---@param world cullis.World
---@return cullis.Handle
function check.handle(world)
  if type(world) ~= "table" or not world._objects then
    check.raise("expected a world (got %s); call methods with a colon", check.show(world))
  end
  if not world._handle then check.raise("the world was destroyed") end
  return world._handle
end

---Names the first argument that is not a number, or else lists them all.
---@param names? string Separated by spaces.
---@param ... any
---@return string
local function list_arguments(names, ...)
  local listed = {}
  for name in (names or ""):gmatch("%S+") do
    local value = select(#listed + 1, ...)
    check.number(name, value)
    listed[#listed + 1] = name .. " = " .. check.show(value)
  end
  return listed[1] and " (" .. table.concat(listed, ", ") .. ")" or ""
end

---Raises the failure of a call that changes the world.
---@param world cullis.World
---@param names? string The names of the numbers that follow, separated by spaces.
---@param ... any
function check.failed(world, names, ...)
  local handle = check.handle(world)
  list_arguments(names, ...)
  -- The library counts a list from 0.
  check.raise("%s", (transport.last_error(handle):gsub("at index (%d+)$", function(index)
    return ("at index %d"):format(tonumber(index) + 1)
  end)))
end

---Raises the failure of a call that only reads, for which the library keeps no message.
---@param world cullis.World
---@param status integer
---@param names? string The names of the numbers that follow, separated by spaces.
---@param ... any
function check.failed_read(world, status, names, ...)
  check.handle(world)
  check.raise("%s%s", transport.status_message(status), list_arguments(names, ...))
end

---@param world cullis.World
---@param status integer Of a call that changes the world.
function check.changed(world, status)
  if status ~= 0 then check.failed(world) end
end

---@param world cullis.World
---@param status integer Of a call that only reads.
function check.read(world, status)
  if status ~= 0 then check.failed_read(world, status) end
end

return check
