local cullis = require("cullis.api")
local t = require("support")
local test, same = t.test, t.same

local LOOPS = { "events", "band_changes", "zone_events", "visible", "combined_visible", "combined_events" }
local ORDERS = { "added", "y", "-y", "near_first", "far_first" }

local function collect()
  collectgarbage()
  collectgarbage()
end

local function busy_frame()
  local world, hits, others, stats = t.world({ combine_views = true }), {}, {}, {}
  local layers, options, batch, centers = { "a", "b" }, { importance = 2 }, { 1, 2 }, t.range(1, 6)
  local matrix = { 0.01, 0, 0, 0, 0, 0.01, 0, 0, 0, 0, -0.01, 0, 0, 0, 0, 1 }
  local identity = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }
  local view, frame, turns, what = world:add_view(), 0, 0, { "time" }
  local planes, placed, bounds = { 1, 0, 0, -20, -1, 0, 0, 30 }, { 7 }, { 6, 0, 0, 8, 1, 1 }
  world:set_bands("a", { 50 })
  local sun, bands, sizes, depths, pixels = world:add_view(), {}, {}, {}, {}
  world:set_layer_config("a", { history = 0.25 })
  world:add_zone("zone", 0, 0, 0, 1, 1, 1)
  world:add_occluder_mesh("sail", { 0, 50, 0, 9, 50, 0, 0, 59, 0 }, { 1, 2, 3 })
  for i = 1, 200 do world:add_sphere(i, "a", i, 0, 0, 1) end
  return function()
    frame = frame + 1
    local x = frame % 2 * 60
    world:set_camera_2d(x - 100, -100, x + 100, 100)
    view:set_camera(identity, matrix)
    sun:set_camera(identity, matrix)
    sun:set_receiver(view, -50, x)
    world:set_focus(x, 0, 0)
    world:step(1 / 60)
    for _, loop in ipairs(LOOPS) do
      for _ in world[loop](world) do turns = turns + 1 end
      for _ in world[loop](world, layers) do turns = turns + 1 end
    end
    for item in view:visible() do
      if item > 3 then break end
    end
    for item in world:updates("a") do
      world:move(item, item, frame % 2, 0)
      if item == 50 then break end
    end
    for item in world:most_urgent_updates(layers) do
      turns = turns + world:get_elapsed(item % 200 + 1)
      if item == 60 then break end
    end
    world:restart(5)
    world:restart(6, what)
    world:move_many(batch, centers)
    world:set_box(3, 3, 0, 0, 1, 1, 1)
    world:set_transforms(placed, bounds, identity)
    world:set_options(4, options)
    world:set_occluder_transform("sail", identity)
    view:depth_buffer(pixels)
    assert(world:take_recording() == "" and not world:is_recording())
    world:list_visible(hits)
    world:draw_list(hits, layers, "far_first", bands, others, sizes, depths)
    sun:draw_list(hits)
    world:query_sphere(hits, x, 0, 0, 10, layers)
    world:query_box(hits, 0, 0, 0, x, 1, 1, "a")
    world:query_planes(hits, planes, layers)
    world:query_nearest(hits, x, 0, 0, 3, nil, nil, others)
    world:query_ray_all(hits, x, 0, 0, 1, 0, 0, 20)
    world:query_ray(x, 9, 0, 0, -1, 0)
    world:query_sphere_at(hits, 0.01, x, 0, 0, 10, layers)
    world:query_ray_all_at(hits, 0.01, x, 0, 0, 1, 0, 0, 20, nil, others)
    world:query_ray_at(0.01, x, 9, 0, 0, -1, 0)
    world:get_shape_at(3, 0.01)
    world:get_shape_at(5, 0.01)
    world:query_pairs(hits, others, 0)
    world:query_overlaps(hits, others, layers)
    world:query_overlaps_2d(hits, others)
    world:query_circle(hits, x, 0, 10, layers)
    world:query_rect(hits, 0, 0, x, 1, "a")
    world:query_point(hits, x, 0)
    world:query_segment(hits, x, 0, 20, 1, nil, others)
    world:move(8, 8, frame % 2)
    world:set_rect(9, 8.1, -1, 2, 2, x)
    sun:set_camera_2d(-9, -9, 9, 9, x)
    for _, order in ipairs(ORDERS) do world:list_visible(hits, layers, order) end
    world:is_visible(1)
    world:get_shape(3)
    world:get_stats(stats)
    return turns
  end
end

test("a steady frame makes no garbage", function()
  local frame = busy_frame()
  -- LuaJIT's own traces count as memory, so it gets a few rounds to finish compiling.
  local grown
  collectgarbage("stop")
  for _ = 1, 100 do
    local before = collectgarbage("count")
    for _ = 1, 20 do frame() end
    grown = collectgarbage("count") - before
    if grown == 0 then break end
  end
  collectgarbage("restart")
  same(grown, 0)
  assert(frame() > 1000)
end)

test("a world keeps its items and itself alive", function()
  local world = t.world()
  for i = 1, 100 do world:add_sphere({ number = i }, "a", i, 0, 0, 0.5, { cost = i }) end
  local view = world.main_view
  collect()
  world:step(0.1)
  world = nil -- luacheck: ignore
  collect()
  local sum = 0
  for item in view:visible() do sum = sum + item.number end
  same({ sum, view:get_stats().visible_cost }, { 5050, 5050 })
end)

test("the collector frees removed items, and worlds that are dropped", function()
  local weak = setmetatable({}, { __mode = "v" })
  local world = t.world()
  local function fill()
    local dropped, removed = t.crowd(10), {}
    dropped:add_sphere({ world = dropped }, "a", 0, 0, 0, 1)
    world:add_sphere(removed, "a", 0, 0, 0, 1)
    world:step(0.1)
    t.items(world:updates("a"))
    t.items(world:events())
    world:remove(removed)
    weak.world, weak.handle, weak.removed = dropped, dropped:get_handle(), removed
  end
  fill()
  -- A compiled trace holds the closures that it was recorded for.
  if jit then jit.flush() end
  collect()
  same({ next(weak) }, {})
end)

test("the module can be loaded again and again, and old worlds keep working", function()
  local old, saved = t.crowd(3), {}
  for name, module in pairs(package.loaded) do
    if name:find("^cullis%.") and name ~= "cullis.native" then saved[name] = module end
  end
  local function reload()
    for name in pairs(saved) do package.loaded[name] = nil end
    local again = require("cullis.api")
    assert(again ~= cullis)
    same({ again.transport, again.new():count() }, { cullis.transport, 0 })
  end
  -- Enough to fill LuaJIT's table of C types, if each load added to it.
  for _ = 1, cullis.transport == "ffi" and 200 or 3 do reload() end
  for name, module in pairs(saved) do package.loaded[name] = module end
  collect()
  same(t.items(old:visible()), { 1, 2, 3 })
end)
