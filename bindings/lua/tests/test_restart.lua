local t = require("support")
local test, same = t.test, t.same

local function events_of(world)
  local events = {}
  for item, event in world:events() do events[item] = event end
  return events
end

test("each word restarts its own part, and no list means all", function()
  local world = t.crowd(5)
  world:restart(1)
  world:restart(2, { "sight" })
  world:restart(3, { "time", "time" })
  world:restart(4, { "history" })
  world:restart(5, {})
  world:step(0.5)
  local elapsed = {}
  for item, seconds in world:updates("a") do elapsed[item] = seconds end
  same({ events_of(world), elapsed }, { { "entered", "entered" }, { 0.5, 0.75, 0.5, 0.75, 0.75 } })
end)

test("an item from a pool gets neither the exit nor the time of its former life", function()
  local world = t.crowd(2)
  world.main_view:set_config({ exit_delay = 20 })
  for item = 1, 2 do world:set_options(item, { disabled = true }) end
  world:step(10)
  for item = 1, 2 do
    world:set_options(item, { disabled = false })
    world:move(item, 500, 0, 0)
  end
  world:restart(1)
  same({ world:get_elapsed(1), world:get_elapsed(2) }, { 0, 10.25 })
  world:step(30)
  same(events_of(world), { [2] = "exited" })
end)

test("the latest step's lists leave out an item whose sight was restarted, and the next step's have it", function()
  local world, list = t.world({ combine_views = true }), {}
  local loops = { "visible", "events", "combined_visible", "combined_events", "updates" }
  for item = 1, 2 do world:add_sphere(item, "a", 0, 0, 0, 1) end
  world:step(0.25)
  same(t.items(world:events()), { 1, 2 })
  world:restart(1, { "sight" })
  world:restart(1, { "sight" })
  world:restart(2, { "time" })
  for _, loop in ipairs(loops) do same(t.items(world[loop](world, "a")), { 2 }) end
  same({ world:list_visible(list), list, world:is_visible(1) }, { 1, { 2 }, false })
  same({ world:has(1), world:get_item(world:get_id(1)), world:query_sphere(list, 0, 0, 0, 1) }, { true, 1, 2 })
  world:step(0.25)
  for _, loop in ipairs(loops) do same(t.items(world[loop](world, "a"))[1], 1) end
end)

test("a restarted item can be removed in the same step", function()
  local world = t.crowd(2)
  local id = world:get_id(1)
  world:restart(1)
  world:remove(1)
  world:add_sphere(3, "a", 0, 0, 0, 1)
  world:step(0.25)
  same({ t.items(world:visible()), world:get_item(id) }, { { 2, 3 } })
end)

test("a loop gives nothing from before a restart inside it", function()
  for _, loop in ipairs({ "visible", "events", "updates", "most_urgent_updates" }) do
    local world, turns = t.crowd(50), 0
    for _ in world[loop](world, "a") do
      turns = turns + 1
      for item = 1, 50 do world:restart(item) end
    end
    same(turns, 1)
  end
  local world, total = t.crowd(50), 0
  for _, elapsed in world:updates("a") do
    total = total + elapsed
    for item = 1, 50 do world:restart(item, { "time" }) end
  end
  same(total, 0.25)
end)
