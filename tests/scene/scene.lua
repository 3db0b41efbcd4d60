-- The scene of main.rs, through the Lua layer.
local cullis = require("cullis")

local OBJECTS, KINDS = 3000, { entered = 1, exited = 2 }
local seed, hash = 1, 0

local function quarters(limit)
  seed = seed * 48271 % 2147483647
  return seed % (limit * 4) / 4
end

local function point()
  return quarters(400) - 200, quarters(20) - 10, quarters(400) - 200
end

local function mix(...)
  for _, value in ipairs({ ... }) do hash = (hash * 31 + math.floor(value * 1024)) % 1000000007 end
end

local world = cullis.new({
  search_budget = math.huge,
  ingest_budget = math.huge,
  layers = { even = { update_budget = math.huge, max_updates = 150, hidden_rate = 2 }, odd = {} },
})

local function add(number)
  local layer = number % 2 == 0 and "even" or "odd"
  local x, y, z = point()
  if number % 3 == 0 then
    world:add_box(number, layer, x, y, z, quarters(4), 1, 2, 1, 2, 3, 4)
  else
    world:add_sphere(number, layer, x, y, z, quarters(4))
  end
end

world:set_bands("even", { 40, 90 }, 2)
world:add_occluder("wall", 0, 0, -40, 20, 20, 1)
for number = 0, OBJECTS - 1 do add(number) end

local found, others = {}, {}
for frame = 0, 99 do
  world:remove(frame * 37 % OBJECTS)
  add(frame * 37 % OBJECTS)
  world:set_camera_pose(frame / 2, 0, 0, 0, frame / 64, 0, 1, 1, 1.5, 0.5, 180)
  world:step(1 / 64)

  for number in world:visible() do mix(number) end
  for number, event, _, band in world:events() do mix(number, KINDS[event], band) end
  for number, band in world:band_changes() do mix(number, 3, band) end
  for number, elapsed, distance, size in world:updates("even") do mix(number, elapsed, distance, size) end
  for i = 0, 19 do world:move((frame * 20 + i) % OBJECTS, point()) end

  local x, y, z = point()
  for i = 1, world:query_sphere(found, x, y, z, 25, "odd") do mix(found[i]) end
  for i = 1, world:query_ray_all(found, x, y, z, 1, 0, 2, nil, nil, others) do mix(found[i], others[i]) end
  for i = 1, world:query_pairs(found, others, 0.25, "even", "odd") do mix(found[i], others[i]) end
end
print(("hash %d"):format(hash))
