local cullis = require("cullis.api")

local support = { tests = {} }

function support.test(name, run)
  table.insert(support.tests, { name = name, run = run })
end

local function show(value)
  if type(value) ~= "table" or getmetatable(value) then return tostring(value) end
  local parts = {}
  for key, element in pairs(value) do
    parts[#parts + 1] = tostring(key) .. "=" .. show(element)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function is_same(a, b)
  if a == b then return true end
  if type(a) == "number" and type(b) == "number" then return math.abs(a - b) <= 1e-6 * math.min(math.abs(b), 100) end
  if type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) then return false end
  for key, value in pairs(a) do
    if not is_same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

-- Compares plain tables by content, and numbers to a float's precision.
function support.same(actual, expected)
  if not is_same(actual, expected) then error("expected " .. show(expected) .. ", got " .. show(actual), 2) end
end

function support.raises(words, call, ...)
  local passed, message = pcall(call, ...)
  if passed then error("no error with: " .. words, 2) end
  if not message:find(words, 1, true) then error("expected an error with: " .. words .. "; got: " .. message, 2) end
end

function support.sorted(list)
  table.sort(list)
  return list
end

-- The first value of each turn of a loop, sorted.
function support.items(...)
  local items = {}
  for item in ... do
    items[#items + 1] = item
  end
  return support.sorted(items)
end

-- All the values of each turn of a loop.
function support.rows(...)
  local rows = {}
  for a, b, c, d, e, f, g in ... do
    rows[#rows + 1] = { a, b, c, d, e, f, g }
  end
  return rows
end

-- A world with the layers "a" and "b" that sees -100 to 100 in x and y, and in which no result depends on a clock.
function support.world(options)
  options = options or {}
  options.search_budget, options.ingest_budget = math.huge, math.huge
  options.layers = { a = { update_budget = math.huge }, b = { update_budget = math.huge } }
  options.view = { exit_delay = 0 }
  local world = cullis.new(options)
  world:set_camera_2d(-100, -100, 100, 100)
  return world
end

-- Such a world after a step, with the items 1 to `count` in view in layer "a".
function support.crowd(count)
  local world = support.world()
  for i = 1, count do
    world:add_sphere(i, "a", i % 100, math.floor(i / 100), 0, 0.25)
  end
  world:step(0.25)
  return world
end

-- Gives a function for whole numbers from 0 to below its limit, which are the same on every Lua.
function support.dice()
  local seed = 1
  return function(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit
  end
end

function support.range(first, last, step)
  local numbers = {}
  for i = first, last, step or 1 do
    numbers[#numbers + 1] = i
  end
  return numbers
end

return support
