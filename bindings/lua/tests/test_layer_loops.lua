local t = require("support")
local test, same, raises = t.test, t.same, t.raises

local LOOPS = { "events", "visible", "combined_visible", "combined_events" }

-- The items 1 to 6 have just entered; the odd ones are in layer "a".
local function mixed()
  local world = t.world({ combine_views = true })
  for _, layer in ipairs({ "a", "b" }) do world:set_bands(layer, { 50 }) end
  for i = 1, 6 do world:add_circle(i, i % 2 == 1 and "a" or "b", i, 0, 0.25) end
  world:step(0.1)
  return world
end

test("every loop over items takes layers", function()
  local world = mixed()
  for _, loop in ipairs(LOOPS) do
    same({ t.items(world[loop](world, "a")), t.items(world[loop](world, { "b" })) }, { { 1, 3, 5 }, { 2, 4, 6 } })
    same({ t.items(world[loop](world, true)), t.items(world[loop](world, {})) }, { t.range(1, 6), {} })
    raises('unknown layer "c"', world[loop], world, "c")
    raises("several layers go in one list", world[loop], world, "a", "b")
  end
  for i = 1, 2 do
    world:move(i, 80, 0)
    world:move(i + 2, 500, 0)
  end
  world:step(0.1)
  same(t.rows(world:band_changes("b")), { { 2, 1, 0, world.main_view } })
  same(t.rows(world:events("a")), { { 3, "exited", world.main_view, 0 } })
end)

test("loops over layers nest, and follow adds, removals and changes of layer", function()
  local world, turns = mixed(), 0
  for _ in world:visible("a") do
    for _ in world:visible("b") do turns = turns + 1 end
  end
  same(turns, 9)
  world:remove(2)
  world:set_options(1, { layer = "b" })
  raises("importance", world.set_options, world, 3, { layer = "b", importance = -1 })
  same(t.items(world:events("b")), { 1, 4, 6 })
  for i = 3, 32 do world:add_layer("extra" .. i) end
  world:add_rect(7, "b", 0, 0, 1, 1)
  world:add_spheres({ 8 }, "extra32", { 0, 0, 0, 1 })
  world:step(0.1)
  same({ t.items(world:events("b")), t.items(world:events("extra32")) }, { { 7 }, { 8 } })
  raises("stepped inside a loop", function()
    for _ in world:visible("b") do world:step(0.1) end
  end)
end)
