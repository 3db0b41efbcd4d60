local engine = require("engine")
local t = require("support")
local same, raises = t.same, t.raises

local vector3 = vmath.vector3

local function x_of(world, item)
  return (select(2, world:get_shape(item)))
end

local function add_tracked(world, item)
  engine.create("level", "/" .. item, vector3(item, 0, 0))
  world:add_sphere(item, "a", 0, 0, 0, 0.25)
  world:track(item, "/" .. item)
end

-- A test that runs as a script of a new collection, with the items 1 to 10 tracking "/1" to "/10".
local function test(name, run)
  t.test(name, function()
    engine.run_as(engine.create("level", "/script", vector3(0, 0, 0)), function()
      local world = t.world()
      for item = 1, 10 do add_tracked(world, item) end
      run(world)
    end)
    engine.unload("level")
  end)
end

test("a restarted item is still tracked, and still leaves with its game object", function(world)
  world:step(0.1)
  world:restart(3)
  world:restart(4)
  go.set_position(vector3(50, 0, 0), "/3")
  engine.delete_now("/4")
  world:step(0.1)
  same({ x_of(world, 3), t.items(world:events()), t.items(world:deleted()) }, { 50, { 3 }, { 4 } })
end)

test("an item follows its game object from the moment it is tracked until it is untracked", function(world)
  same(x_of(world, 3), 3)
  go.set_position(vector3(500, 0, 0), "/3")
  go.set_position(vector3(500, 0, 0), "/4")
  world:untrack(4)
  world:step(0.1)
  same({ x_of(world, 3), world:is_visible(3), x_of(world, 4) }, { 500, false, 4 })
  world:track(3, "/5")
  engine.delete_now("/3")
  engine.delete_now("/4")
  world:step(0.1)
  same({ x_of(world, 3), world:count() }, { 5, 10 })
end)

test("a game object is named by a hash, a string, a URL or the item, and a child is where it is drawn", function(world)
  engine.create("level", "/child", vector3(20, 0, 0), "/7")
  engine.end_frame()
  for _, item in ipairs({ hash("/child"), "/child", msg.url(nil, "/child") }) do
    world:add_sphere(item, "b", 0, 0, 0, 1)
    world:track(item)
    same(x_of(world, item), 27)
  end
end)

test("a game object that is deleted in a loop drops out at the next step, and is reported once", function(world)
  world:step(0.1)
  for item in world:updates("a") do
    if item % 3 == 0 then go.delete("/" .. item) end
    if item == 1 then engine.delete_now("/10") end
  end
  engine.end_frame()
  same({ world:count(), t.items(world:deleted()) }, { 10, {} })
  world:step(0.1)
  same(t.items(world:deleted()), { 3, 6, 9, 10 })
  same(t.items(world:updates("a")), { 1, 2, 4, 5, 7, 8 })
  same(t.items(world:events()), {})
  world:step(0.1)
  same(t.items(world:deleted()), {})
end)

test("deletions can be asked for by layer", function(world)
  world:set_options(2, { layer = "b" })
  for item = 1, 3 do engine.delete_now("/" .. item) end
  world:step(0.1)
  same({ t.items(world:deleted("a")), t.items(world:deleted({ "b" })) }, { { 1, 3 }, { 2 } })
  raises('unknown layer "c"', world.deleted, world, "c")
end)

test("a removed item is not reported, and does not pass its game object on", function(world)
  world:remove(2)
  world:add_sphere(2, "a", 50, 0, 0, 1)
  world:remove_many({ 3, 10 })
  engine.delete_now("/3")
  world:step(0.1)
  same({ x_of(world, 2), t.items(world:deleted()) }, { 50, {} })
end)

test("under a budget each step reads that many, and a round misses none", function(world)
  local budget, last_read, next_item = 3, {}, 11
  world:set_tracking_budget(budget)
  same(world:get_tracking_budget(), budget)
  for frame = 1, 200 do
    local items, read = {}, 0
    for i = 1, world:list(items) do go.set_position(vector3(-frame, 0, 0), "/" .. items[i]) end
    world:step(0.1)
    for _, item in ipairs(items) do
      if x_of(world, item) == -frame then read, last_read[item] = read + 1, frame end
      last_read[item] = last_read[item] or frame
      assert(frame - last_read[item] <= 2 * math.ceil(#items / budget), "an item lost its turn")
    end
    same(read, budget)
    if frame % 3 == 0 then
      local leaving = items[frame % #items + 1]
      world:untrack(leaving)
      world:remove(leaving)
      add_tracked(world, next_item)
      next_item = next_item + 1
    end
  end
  raises("at least 1", world.set_tracking_budget, world, 0)
  raises("whole number", world.set_tracking_budget, world, 1.5)
end)

test("a step that fails names its cause, and loses no deletion", function(world)
  engine.delete_now("/1")
  go.set_position(vector3(0 / 0, 0, 0), "/2")
  go.set_position(vector3(30, 0, 0), "/3")
  raises("the game object of item 2", world.step, world, 0.1)
  raises('cannot track "/2"', world.track, world, 3, "/2")
  raises("give the game object a position", world.track, world, 3, "/2")
  go.set_position(vector3(2, 0, 0), "/2")
  raises("dt", world.step, world, -1)
  world:step(0.1)
  same({ t.items(world:deleted()), x_of(world, 3) }, { { 1 }, 30 })
  same(select(2, stand_in.scopes("CullisTracking")), 0)
end)

test("what cannot be tracked is named", function(world)
  raises("unknown item 99: add it to the world before you track it", world.track, world, 99, "/1")
  raises("unknown item 99", world.untrack, world, 99)
  raises("a hash, a string or a URL (got 1); pass its id after the item", world.track, world, 1)
  raises('cannot track "/nobody"', world.track, world, 1, "/nobody")
  raises("pass an id from factory.create or go.get_id", world.track, world, 1, hash("/nobody"))
  engine.create("menu", "/1", vector3(0, 0, 0))
  raises("no such game object in this script's collection", world.track, world, 1, msg.url("menu", "/1"))
  engine.unload("menu")
  world:destroy()
  raises("destroyed", world.track, world, 1, "/1")
  raises("destroyed", world.step, world, 0.1)
  raises("destroyed", world.deleted, world)
end)

test("a world outlives its collection", function(world)
  engine.unload("level")
  engine.run_as(nil, function()
    raises("no game object; step the world from a script", world.step, world, 0.1)
    raises("no game object; call track from a script", world.track, world, 1, "/1")
  end)
  engine.run_as(engine.create("menu", "/script", vector3(0, 0, 0)), function()
    raises("another collection; step it from a script there", world.step, world, 0.1)
    raises("another collection; make a world for each", world.track, world, 1, "/script")
  end)
  engine.run_as(engine.create("level", "/1", vector3(40, 0, 0)), function()
    world:step(0.1)
    same({ x_of(world, 1), t.items(world:deleted()) }, { 40, t.range(2, 10) })
  end)
  world:clear()
  engine.run_as(nil, world.step, world, 0.1)
  engine.unload("menu")
end)

test("steps, updates, queries and tracking have profiler scopes", function(world)
  for scope, call in pairs({
    CullisTracking = function() world:step(0.1) end,
    CullisStep = function() world:step(0.1) end,
    CullisUpdates = function() t.items(world:updates("b")) end,
    CullisQuery = function() world:query_sphere({}, 0, 0, 0, 1) end,
    CullisPairs = function() world:query_pairs({}, {}, 0) end,
  }) do
    local before = stand_in.scopes(scope)
    call()
    same({ stand_in.scopes(scope) }, { before + 1, 0 })
  end
end)

test("tracking and vectors make no garbage", function(world)
  local point, hits, grown = vector3(1, 0, 0), {}, nil
  local url = msg.url(nil, "/1")
  world:add_circle(msg.url(nil, "/1"), "b", point, 1)
  collectgarbage("stop")
  -- LuaJIT's own traces count as memory, so it gets a few rounds to finish compiling.
  for _ = 1, 100 do
    local before = collectgarbage("count")
    for _ = 1, 20 do
      world:move(1, point)
      world:step(0.1)
      world:query_sphere(hits, point, 3)
      world:query_segment(hits, point, point)
      world:set_rect(2, point, point, 1)
      world:move(url, 1, 2)
      for item in world:deleted("a") do error(item) end
    end
    grown = collectgarbage("count") - before
    if grown == 0 then break end
  end
  collectgarbage("restart")
  same(grown, 0)
end)
