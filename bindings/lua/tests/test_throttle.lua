local t = require("support")
local test, same = t.test, t.same

-- The items 1 to 300 in view, the odd ones in layer "a" and the even ones in "b".
local function two_crowds()
  local world = t.world()
  for i = 1, 300 do world:add_sphere(i, i % 2 == 1 and "a" or "b", i % 100, i / 100, 0, 0.25) end
  world:step(0.25)
  return world
end

local function take(taken, count, ...)
  for item in ... do
    taken[#taken + 1], count = item, count - 1
    if count == 0 then break end
  end
end

test("an every-step item goes first in every step, past the layer's limits", function()
  local world = t.crowd(50)
  world:set_layer_config("a", { best_rate = 2, worst_rate = 1, cap_rate = true, max_updates = 0 })
  world:add_sphere("hero", "a", 90, 90, 0, 0.01, { every_step = true, update_cost = 20 })
  same({ world:get_options("hero").every_step, world:get_options("hero").update_cost }, { true, 20 })
  for _ = 1, 5 do
    world:step(0.01)
    same(t.items(world:updates("a")), { "hero" })
  end
end)

test("the world's budget holds for both kinds of loop", function()
  local world = two_crowds()
  world:set_config({ update_budget = 0 })
  same({ t.items(world:most_urgent_updates()), t.items(world:updates("a")) }, { {}, {} })
  world:set_config({ update_budget = math.huge })
  world:step(0.25)
  same(t.items(world:most_urgent_updates()), t.range(1, 300))
end)

test("a loop over several layers gives the most urgent first, each with its layer", function()
  local world = t.world()
  world:add_layer("c")
  world:add_sphere("small", "a", 0, 0, 0, 10)
  world:add_sphere("large", "a", 0, 0, 0, 90)
  world:add_sphere(false, "b", 0, 0, 0, 50)
  world:add_sphere("other", "c", 0, 0, 0, 50)
  world:step(0.25)
  same(t.rows(world:most_urgent_updates({})), {})
  same(t.rows(world:most_urgent_updates({ "a", "b" })), {
    { "large", "a", 0.25, 0, 0.9, 0, "entered" },
    { false, "b", 0.25, 0, 0.5, 0, "entered" },
    { "small", "a", 0.25, 0, 0.1, 0, "entered" },
  })
  same(t.items(world:most_urgent_updates()), { "other" })
end)

test("loops of both kinds go on where the others were left", function()
  local world, taken = two_crowds(), {}
  for _ = 1, 3 do
    take(taken, 3, world:most_urgent_updates())
    take(taken, 3, world:updates("a"))
    take(taken, 3, world:updates("b"))
    take(taken, 3, world:most_urgent_updates("a"))
    same(taken[#taken] % 2, 1)
    take(taken, 3, world:most_urgent_updates("b"))
    same(taken[#taken] % 2, 0)
  end
  same(world:get_layer_stats("a").handed_out + world:get_layer_stats("b").handed_out, 45)
  take(taken, math.huge, world:most_urgent_updates())
  same(t.sorted(taken), t.range(1, 300))
end)

test("what a loop over several layers did not reach keeps its time for the next step", function()
  local world, total = two_crowds(), {}
  for step = 1, 4 do
    local turns = 0
    for item, _, elapsed in world:most_urgent_updates() do
      total[item], turns = (total[item] or 0) + elapsed, turns + 1
      if step < 4 and turns == 7 * step then break end
    end
    world:step(0.25)
  end
  for item = 1, 300 do same(total[item], 1) end
end)

test("nested loops each keep to their own layers", function()
  local world, outer, inner = two_crowds(), {}, {}
  for item, layer in world:most_urgent_updates("a") do
    outer[#outer + 1] = item
    take(inner, 1, world:most_urgent_updates("b"))
    same(layer, "a")
  end
  same({ t.sorted(outer), t.sorted(inner) }, { t.range(1, 299, 2), t.range(2, 300, 2) })
end)

test("get_elapsed is what an update would carry, also in a loop and after a break", function()
  for _, loop in ipairs({ "updates", "most_urgent_updates" }) do
    local world, reached, turns = t.crowd(20), {}, 0
    local function check_all()
      for item = 1, 20 do same(world:get_elapsed(item), reached[item] and 0 or 0.25) end
    end
    for item in world[loop](world, "a") do
      reached[item], turns = true, turns + 1
      if turns == 5 then break end
      check_all()
    end
    check_all()
    same(#t.items(world[loop](world, "a")), 15)
    world:set_layer_config("a", { max_dt = 0.5 })
    world:step(2)
    same(world:get_elapsed(1), 0.5)
  end
end)
