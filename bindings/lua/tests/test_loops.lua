local t = require("support")
local test, same = t.test, t.same

local function take(world, count, taken)
  for item in world:updates("a") do
    taken[#taken + 1] = item
    if #taken == count then break end
  end
  return taken
end

test("a later loop of the step goes on where one was left", function()
  local world, taken = t.crowd(300), {}
  take(world, 5, taken)
  t.raises("on purpose", function()
    for item in world:updates("a") do
      taken[#taken + 1] = item
      if #taken == 140 then error("on purpose") end
    end
  end)
  same(world:get_layer_stats("a").handed_out, 140)
  same(t.sorted(take(world, nil, taken)), t.range(1, 300))
end)

test("what a loop did not reach keeps its time for the next step", function()
  local world, total = t.crowd(300), {}
  for step = 1, 4 do
    local turns = 0
    for item, elapsed in world:updates("a") do
      total[item], turns = (total[item] or 0) + elapsed, turns + 1
      if step < 4 and turns == 7 * step then break end
    end
    world:step(0.25)
  end
  for item = 1, 300 do same(total[item], 1) end
end)

test("no loop gives an item that was removed, nor its successor", function()
  for _, loop in ipairs({ "visible", "events", "updates", "most_urgent_updates" }) do
    local world, turns = t.crowd(3000), 0
    for item in world[loop](world, "a") do
      turns = turns + 1
      -- Enough that ids are used again.
      for _ = 1, 3 do
        world:clear()
        for i = 1, 3000 do world:add_sphere(-i, "a", 0, i, 0, 1) end
      end
      assert(item > 0)
    end
    same(turns, 1)
  end
end)

test("a list of visible items leaves out those removed since the step", function()
  for _, remove in ipairs({ { "remove", 2 }, { "remove_many", { 2 } }, { "clear", "b" } }) do
    local world, list = t.crowd(3), {}
    world:set_options(2, { layer = "b" })
    same({ world:list_visible(list), t.sorted(list) }, { 3, { 1, 2, 3 } })
    world[remove[1]](world, remove[2])
    same({ world:list_visible(list), t.sorted(list) }, { 2, { 1, 3 } })
  end
end)

test("adds, moves and queries leave a loop whole", function()
  for _, loop in ipairs({ "visible", "events", "updates", "most_urgent_updates" }) do
    local world, hits, seen = t.crowd(300), {}, {}
    for item in world[loop](world, "a") do
      seen[#seen + 1] = item
      world:move(item, 1000 + item, 0, 0)
      world:add_sphere(-item, "b", 1000 + item, 0, 0, 0.1)
      same({ world:query_sphere(hits, 1000 + item, 0, 0, 0), t.sorted(hits) }, { 2, { -item, item } })
    end
    same(t.sorted(seen), t.range(1, 300))
  end
end)

test("an item that is disabled inside a loop gets no update", function()
  local world, turns = t.crowd(50), 0
  for _ in world:updates("a") do
    turns = turns + 1
    for item = 1, 50 do world:set_options(item, { disabled = true }) end
  end
  same(turns, 1)
end)

test("loops nest, also when inner ones are left early", function()
  local world, turns = t.crowd(100), 0
  for i = 1, 3 do world:add_sphere(-i, "b", 0, 0, 0, 1) end
  world:step(0.25)
  for _ in world:updates("a") do
    turns = turns + #t.items(world:updates("b"))
  end
  for _ in world:visible() do
    for other in world:visible() do
      if other == 50 then break end
    end
    turns = turns + #t.items(world:visible())
  end
  same(turns, 3 + 103 * 103)
end)

test("loops in coroutines take turns", function()
  local world = t.crowd(3)
  local function start()
    return coroutine.wrap(function()
      for item in world:visible() do coroutine.yield(item) end
    end)
  end
  local first, second = start(), start()
  local order = { first() }
  same(second(), order[1])
  order[2], order[3] = first(), first()
  same(first(), nil)
  for _ in world:visible() do same(#t.items(world:visible()), 3) end
  same({ second(), (second()) }, { order[2], order[3] })
end)

test("stepping or destroying the world inside a loop is an error", function()
  for _, loop in ipairs({ "visible", "events", "updates", "most_urgent_updates" }) do
    for method, words in pairs({ step = "stepped inside a loop", destroy = "the world was destroyed" }) do
      local world = t.crowd(3)
      t.raises(words, function()
        for _ in world[loop](world, "a") do world[method](world, 0.1) end
      end)
    end
  end
end)

test("after 100,000 steps without events, 5,000 all arrive", function()
  local world, entered = t.world(), 0
  for step = 1, 100001 do
    if step == 100001 then
      for i = 1, 5000 do world:add_sphere(i, "a", i % 100, i / 100, 0, 1) end
    end
    world:step(1 / 60)
    for _ in world:events() do entered = entered + 1 end
  end
  same(entered, 5000)
end)
