local t = require("support")
local test, same, raises = t.test, t.same, t.raises

-- With a right angle of view, a screen size is the radius over the distance.
local function look_from(view, z)
  view:set_camera_pose(0, 0, z, 0, 0, 0, 1, math.pi / 2, 1, 0.1)
end

local function perspective_world()
  local world = t.world()
  look_from(world, 0)
  return world
end

local function band_after_step(world)
  local bands = {}
  world:step(0.1)
  same(world:draw_list({}, nil, nil, bands), 1)
  return bands[1]
end

-- A sun that shines straight down on everything within 500 of the origin.
local function add_sun(world)
  local sun = world:add_view()
  sun:set_camera({ 1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1 },
    { 0.002, 0, 0, 0, 0, 0.002, 0, 0, 0, 0, -0.002, 0, 0, 0, 0, 1 })
  return sun
end

test("a least size hides specks, by the view's detail scale", function()
  local world = perspective_world()
  local view = world.main_view
  same({ world:get_layer_config("a").min_screen_size, view:get_config().detail_scale }, { 0, 1 })
  world:add_spheres({ "speck", "rock" }, "a", { 0, 0, -200, 1, 0, 0, -200, 4 })
  world:set_layer_config("a", { min_screen_size = 0.01 })
  world:step(0.1)
  same({ t.items(world:visible()), { view:why_hidden("speck") } }, { { "rock" }, { "size" } })
  view:set_config({ detail_scale = 3 })
  world:step(0.1)
  same(t.items(world:visible()), { "rock", "speck" })
  raises("min_screen_size", world.set_layer_config, world, "a", { min_screen_size = -1 })
  raises("detail_scale", view.set_config, view, { detail_scale = 0 })
  same({ world:get_layer_config("a").min_screen_size, view:get_config().detail_scale }, { 0.01, 3 })
end)

test("size bands replace distance bands, and bad ones change nothing", function()
  local world = perspective_world()
  world:add_sphere("tree", "a", 0, 0, 0, 1)
  world:set_bands("a", { 1000 }, 2)
  same({ world:get_size_bands("a") }, { {}, 0 })
  world:set_size_bands("a", { 0.1, 0.01 }, 0.2)
  for _, case in ipairs({ { 9, 0 }, { 12, 0 }, { 13, 1 }, { 500, 2 } }) do
    look_from(world, case[1])
    same(band_after_step(world), case[2])
  end
  raises("must fall", world.set_size_bands, world, "a", { 0.01, 0.1 })
  raises('sizes[2] must be a number (got "x")', world.set_size_bands, world, "a", { 0.1, "x" })
  raises("sizes must be a table", world.set_size_bands, world, "a", 0.1)
  raises("hysteresis", world.set_size_bands, world, "a", { 0.1 }, 1)
  raises('unknown layer "c"', world.get_size_bands, world, "c")
  same({ { world:get_size_bands("a") }, { world:get_bands("a") } }, { { { 0.1, 0.01 }, 0.2 }, { {}, 0 } })
end)

test("distance bands can measure to the surface", function()
  local world = perspective_world()
  world:add_box("bridge", "a", 0, -2, -300, 3, 1, 295)
  world:set_bands("a", { 50 })
  same(band_after_step(world), 1)
  world:set_layer_config("a", { bands_from_surface = true })
  same(band_after_step(world), 0)
end)

test("a draw list fills the lists that are asked for, in order", function()
  local world = perspective_world()
  world:add_spheres({ "far", "near" }, "a", { 0, 30, -40, 5, 0, 0, -10, 2 })
  world:add_sphere("middle", "b", 0, 0, -20, 1)
  world:set_bands("a", { 25 })
  world:step(0.1)
  local items, bands, distances, sizes, depths = t.range(1, 9), t.range(1, 9), {}, {}, {}
  same(world.main_view:draw_list(items, nil, "near_first", bands, distances, sizes, depths), 3)
  same({ items, bands, distances, sizes, depths },
    { { "near", "middle", "far" }, { 0, 0, 1 }, { 10, 20, 50 }, { 0.2, 0.05, 0.1 }, { 10, 20, 40 } })
  same(world:draw_list(items, "a", "far_first", nil, nil, nil, depths), 2)
  same({ items, depths }, { { "far", "near" }, { 40, 10 } })
  same(world:draw_list(items, { "a", "b" }, "any"), 3)
  same(t.sorted(items), { "far", "middle", "near" })
  same({ world:add_view():draw_list(items, nil, nil, bands), items, bands }, { 0, {}, {} })
end)

test("a draw list leaves out what was removed or restarted, and what took its place", function()
  local world, items = t.crowd(4), {}
  world:remove(1)
  world:add_sphere("heir", "a", 0, 0, 0, 1)
  world:restart(3)
  for _, order in ipairs({ "any", "near_first" }) do
    world:draw_list(items, nil, order)
    same(t.sorted(items), { 2, 4 })
  end
end)

test("a long draw list is whole, and items at one depth keep their order", function()
  local world, items, depths = t.crowd(9000), {}, {}
  same(world:draw_list(items, nil, "far_first", nil, nil, nil, depths), 9000)
  same({ items, #depths }, { t.range(1, 9000), 9000 })
end)

test("a draw list names a bad argument, and writes nothing", function()
  local world, items, other = t.crowd(3), { "old" }, {}
  local view, list = world.main_view, world.main_view.draw_list
  raises('unknown order "user_data"; the orders are -y, added, any, far_first', list, view, items, nil, "user_data")
  raises("unknown order false", list, view, items, nil, false)
  raises('unknown layer "c"', list, view, items, "c")
  raises("the list for the results must be a table", list, view)
  raises("depths must be a table (got true)", list, view, items, nil, nil, nil, nil, nil, true)
  raises("bands must be a table of its own", list, view, items, nil, nil, items)
  raises("screen_sizes must be a table of its own", list, view, items, nil, nil, other, nil, other)
  same({ items, other }, { { "old" }, {} })
end)

test("a shadow view keeps what can cast on its receiver, and measures from the camera", function()
  local world = perspective_world()
  local sun, items, distances = add_sun(world), {}, {}
  local function casters()
    world:step(0.1)
    return t.items(sun:visible())
  end
  world:add_spheres({ "above", "behind", "beyond" }, "a", { 0, 40, -30, 1, 0, 0, 50, 1, 0, 0, -200, 1 })
  sun:set_receiver(world.main_view, 0, 100)
  same({ casters(), { sun:why_hidden("behind") } }, { { "above" }, { "receiver" } })
  sun:draw_list(items, nil, nil, nil, distances)
  same(distances, { 50 })
  sun:set_receiver(world.main_view)
  same(casters(), { "above", "beyond" })
  sun:reset_receiver()
  same(casters(), { "above", "behind", "beyond" })
end)

test("a bad receiver is named", function()
  local world = perspective_world()
  local sun, main, removed = add_sun(world), world.main_view, world:add_view()
  removed:remove()
  raises("camera must be a view (got nil)", sun.set_receiver, sun)
  raises("camera is a view of another world", sun.set_receiver, sun, t.world().main_view)
  raises("camera is a view that was removed", sun.set_receiver, sun, removed)
  raises("must be another view", sun.set_receiver, sun, sun)
  raises("near_depth must be a number (got NaN)", sun.set_receiver, sun, main, 0 / 0)
  raises("far_depth must be above near_depth", sun.set_receiver, sun, main, 5, 5)
  raises("the view was removed", removed.reset_receiver, removed)
end)
