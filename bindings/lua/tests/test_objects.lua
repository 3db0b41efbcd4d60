local cullis = require("cullis.api")
local t = require("support")
local test, same = t.test, t.same

test("any value is an item and comes back as itself", function()
  local world, seen = t.world(), {}
  local values = { {}, "name", 0, -2.5, false, true, print, coroutine.create(function() end) }
  for i, value in ipairs(values) do world:add_sphere(value, "a", i, 0, 0, 0.1) end
  world:step(0.1)
  local function note(item) seen[item] = (seen[item] or 0) + 1 end
  for item in world:visible() do note(item) end
  for item in world:events() do note(item) end
  for item in world:updates("a") do note(item) end
  for i, value in ipairs(values) do
    same(seen[value], 3)
    assert(world:query_ray(i, 5, 0, 0, -1, 0) == value)
    assert(world:get_item(world:get_id(value)) == value)
    world:remove(value)
    same(world:has(value), false)
  end
end)

test("shapes are read back as they were set", function()
  local world = t.world()
  world:add_sphere("it", "a", 1, 2, 3, 4)
  same({ world:get_shape("it") }, { "sphere", 1, 2, 3, 4 })
  world:set_box("it", 5, 6, 7, -1, 2, 3, 0, 0, 3, 4)
  world:move("it", 8, 9, 10)
  same({ world:get_shape("it") }, { "box", 8, 9, 10, 1, 2, 3, 0, 0, 0.6, 0.8 })
  world:set_sphere("it", 4, 3, 2, 1)
  world:shift_origin(10, 20, 30)
  same({ world:get_shape("it") }, { "sphere", 14, 23, 32, 1 })
  world:add_box("plain", "a", 1, 2, 3, 4, 5, 6, { cost = 7 })
  world:add_box("turned", "a", 1, 2, 3, 4, 5, 6, 1, 0, 0, 0, { cost = 8 })
  same({ world:get_shape("plain") }, { "box", 1, 2, 3, 4, 5, 6, 0, 0, 0, 1 })
  same({ world:get_shape("turned") }, { "box", 1, 2, 3, 4, 5, 6, 1, 0, 0, 0 })
  same({ world:get_options("plain").cost, world:get_options("turned").cost }, { 7, 8 })
end)

test("options change only where they are named", function()
  local world = t.world()
  world:add_sphere("it", "b", 500, 0, 0, 1, { importance = 3, always_active = true })
  world:add_sphere("next", "a", 0, 0, 0, 1)
  local expected = {
    layer = "a", importance = 1, cost = 1, update_cost = 1, always_active = false, every_step = false, disabled = false,
  }
  same(world:get_options("next"), expected)
  world:set_options("it", { layer = "a", cost = 2 })
  world:set_options("next", { disabled = true })
  expected.importance, expected.cost, expected.always_active = 3, 2, true
  same(world:get_options("it"), expected)
  world:step(0.1)
  same(t.items(world:updates("a")), { "it" })
end)

test("settings come from the library, and what is read can be set again", function()
  local world = cullis.new({ voxel_size = 8, combine_views = true })
  local layer, view = world:get_layer_config("default"), world.main_view:get_config()
  same({ layer.best_rate, layer.max_updates, layer.strict }, { 60, math.huge, false })
  same({ view.layers, view.occlusion, view.exit_delay }, { true, true, 0.2 })
  world:set_config({ no_proof_cache = true })
  local config = world:get_config()
  same({ config.voxel_size, config.combine_views, config.no_proof_cache }, { 8, true, true })
  layer.max_updates, layer.cap_rate, view.layers, view.zones = 5, true, { "default" }, false
  config.combine_views = false
  world:set_layer_config("default", layer)
  world.main_view:set_config(view)
  world:set_config(config)
  same({ world:get_layer_config("default"), world.main_view:get_config(), world:get_config() }, { layer, view, config })
end)

test("layers are counted, listed and cleared", function()
  local world, list = t.world(), {}
  for i = 1, 6 do world:add_sphere(i, i <= 4 and "a" or "b", i, 0, 0, 1) end
  same({ world:count(), world:count("b"), world:count({ "a", "a" }), world:count({}) }, { 6, 2, 4, 0 })
  same({ world:list(list), t.sorted(list) }, { 6, t.range(1, 6) })
  world:clear("a")
  same({ world:list(list), t.sorted(list), world:has(1) }, { 2, { 5, 6 }, false })
  world:add_sphere(1, "a", 0, 0, 0, 1)
  world:clear()
  same(world:count(), 0)
end)

test("all 32 layers work, the last too", function()
  local world, hits = t.world(), {}
  for i = 3, 32 do world:add_layer("layer" .. i) end
  t.raises('layer "more" is past the limit of 32', world.add_layer, world, "more")
  world:add_sphere("last", "layer32", 0, 0, 0, 1)
  world:add_sphere("first", "a", 0, 0, 0, 1)
  same({ world:query_sphere(hits, 0, 0, 0, 1, { "b", "layer32" }), hits }, { 1, { "last" } })
  world.main_view:set_config({ layers = "layer32" })
  world:step(0.1)
  same({ t.items(world:visible()), world.main_view:get_config().layers }, { { "last" }, { "layer32" } })
end)

test("batches add, change and remove", function()
  local world = t.world()
  world:add_spheres({ "p", "q" }, "b", { 1, 2, 3, 4, 5, 6, 7, 8 }, { cost = 3 })
  world:add_boxes({ "r" }, "a", { 1, 2, 3, 4, 5, 6, 0, 0, 0, 1 })
  same({ world:count("b"), world:get_options("q").cost }, { 2, 3 })
  world:move_many({ "r", "q" }, { 7, 8, 9, -1, -2, -3 })
  same({ world:get_shape("q") }, { "sphere", -1, -2, -3, 8 })
  same({ world:get_shape("r") }, { "box", 7, 8, 9, 4, 5, 6, 0, 0, 0, 1 })
  world:set_spheres({ "r" }, { 4, 3, 2, 1 })
  world:set_boxes({ "p" }, { 6, 5, 4, 3, 2, 1, 0, 1, 0, 0 })
  same({ world:get_shape("r") }, { "sphere", 4, 3, 2, 1 })
  same({ world:get_shape("p") }, { "box", 6, 5, 4, 3, 2, 1, 0, 1, 0, 0 })
  world:remove_many({ "p", "r" })
  world:move_many({}, {})
  same({ world:count(), world:has("p"), world:has("q") }, { 1, false, true })
end)

test("a large batch arrives whole", function()
  local world, items, numbers, list = t.world(), t.range(1, 3000), {}, {}
  for i = 1, 4 * #items do numbers[i] = i end
  world:add_spheres(items, "a", numbers)
  same({ world:get_shape(3000) }, { "sphere", 11997, 11998, 11999, 12000 })
  world:list(list)
  same(t.sorted(list), items)
  world:self_check()
end)

test("statistics fill the caller's table", function()
  local world, stats = t.crowd(10), {}
  same(#t.items(world:updates("a")), 10)
  world:report_cost("a", 0.5)
  assert(world:get_stats(stats) == stats)
  same({ stats.objects, stats.visible, stats.handed_out, stats.time }, { 10, 10, 10, 0.25 })
  assert(stats.bytes_held > 1000 and stats.bytes_held < 1e8)
  same({ world:get_layer_stats("a").update_time, world.main_view:get_stats().visible_cost }, { 0.5, 10 })
end)

test("layers are numbered by name, and later ones in turn", function()
  local world = cullis.new({ layers = { gems = {}, enemies = {} } })
  world:add_layer("birds")
  same({ world:get_layer_number("enemies"), world:get_layer_number("gems"), world:get_layer_number("birds") },
    { 0, 1, 2 })
end)

test("bounds under matrices become boxes, all or none", function()
  local world, items, bounds = t.world(), { "crate", "sign" }, { 0, 0, 0, 2, 2, 2, -1, -1, 5, 1, 1, 5 }
  local matrices = {
    2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 10, 20, 30, 1,
    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 7, 0, 0, 1,
  }
  world:add_spheres(items, "a", { 0, 0, 0, 1, 0, 0, 0, 1 })
  local function refuses(words, ...) t.raises(words, world.set_transforms, world, items, ...) end
  refuses("2 items need 12 numbers in bounds, 6 each (got 1)", { 0 }, matrices)
  refuses("matrices must be a table (got nil)", bounds)
  matrices[20] = 3
  refuses('0, 0, 0, 1 (got 3) at items[2], which is "sign"', bounds, matrices)
  matrices[20] = false
  refuses("matrices[20] must be a number (got false)", bounds, matrices)
  same({ world:get_shape("crate") }, { "sphere", 0, 0, 0, 1 })
  matrices[20] = 0
  world:set_transforms(items, bounds, matrices)
  same({ world:get_shape("crate") }, { "box", 12, 23, 34, 2, 3, 4, 0, 0, 0, 1 })
  same({ world:get_shape("sign") }, { "box", 7, 0, -5, 1, 1, 0, 0, 0, 0, 1 })
end)
