local t = require("support")
local test, same, raises = t.test, t.same, t.raises

-- In layer "a", a ball and a crate crossed x = 10 half a second ago. The wall, in "b", has only just come there.
local function range()
  local world = t.world()
  world:set_layer_config("a", { history = 1, history_rate = 10 })
  world:add_sphere("ball", "a", 0, 0, 0, 1)
  world:add_box("crate", "a", 0, -4, 0, 1, 1, 1)
  world:add_box("wall", "b", 50, -8, 0, 1, 1, 1)
  world:step(1)
  world:set_sphere("ball", 20, 0, 0, 3)
  world:move("crate", 20, -4, 0)
  world:step(1)
  world:move("wall", 10, -8, 0)
  return world
end

test("shapes of the past", function()
  local world = range()
  same({ world:get_layer_config("a").history_rate, world:get_layer_config("b").history }, { 10, 0 })
  same({ world:get_shape_at("ball", 0.25) }, { "sphere", 15, 0, 0, 2.5 })
  same({ world:get_shape_at("crate", 1) }, { "box", 0, -4, 0, 1, 1, 1, 0, 0, 0, 1 })
  same({ world:get_shape_at("wall", 9) }, { world:get_shape("wall") })
end)

test("rays and spheres of the past", function()
  local world, hits, distances = range(), {}, {}
  same({ world:query_ray_at(0.5, 10, 10, 0, 0, -2, 0) }, { "ball", 8 })
  same({ world:query_ray_at(0.5, 10, 10, 0, 0, -2, 0, 7) }, {})
  same({ world:query_ray_at(5, 10, 10, 0, 0, -2, 0, nil, "b") }, { "wall", 17 })
  same(world:query_ray_all_at(hits, 0.5, 10, 10, 0, 0, -1, 0, nil, nil, distances), 3)
  same({ hits, distances }, { { "ball", "crate", "wall" }, { 8, 13, 17 } })
  same({ world:query_ray_all_at(hits, 0.5, 10, 10, 0, 0, -1, 0, 9, { "a" }), hits }, { 1, { "ball" } })
  same({ world:query_sphere_at(hits, 0.5, 10, -6, 0, 1.5), t.sorted(hits) }, { 2, { "crate", "wall" } })
  same({ world:query_sphere_at(hits, 0, 10, -6, 0, 1.5, "a"), hits }, { 0, {} })
end)

test("an item that was not there gives nil, and no ray meets it", function()
  local world = range()
  world:restart("ball", { "history" })
  world:add_sphere("late", "a", 10, 5, 0, 1)
  world:set_options("crate", { disabled = true })
  world:step(0.25)
  same({ world:get_shape_at("ball", 0.125), world:get_shape_at("late", 0.125), world:get_shape_at("crate", 0) }, {})
  same({ world:get_shape_at("late", 0) }, { "sphere", 10, 5, 0, 1 })
  same({ world:query_ray_at(0.75, 10, 10, 0, 0, -1, 0) }, { "crate", 13 })
  world:remove("crate")
  same({ world:query_ray_at(0.75, 10, 10, 0, 0, -1, 0) }, { "wall", 17 })
end)

test("a bad time is named, and so is the layer that keeps too little", function()
  local world, hits = range(), {}
  local function all_refuse(words, seconds_ago)
    raises(words, world.get_shape_at, world, "ball", seconds_ago)
    raises(words, world.query_sphere_at, world, hits, seconds_ago, 0, 0, 0, 1)
    raises(words, world.query_ray_at, world, seconds_ago, 0, 0, 0, 1, 0, 0)
    raises(words, world.query_ray_all_at, world, hits, seconds_ago, 0, 0, 0, 1, 0, 0)
  end
  all_refuse('seconds_ago is beyond the history of layer "a", which keeps 1 s (got 1.5)', 1.5)
  all_refuse("seconds_ago must be a number (got nil)", nil)
  all_refuse('seconds_ago must be a number (got "0.5")', "0.5")
  all_refuse("seconds_ago must be a number (got NaN)", 0 / 0)
  all_refuse("(seconds_ago = -0.5", -0.5)
  all_refuse("(seconds_ago = inf", math.huge)
  raises("radius must be a number (got nil)", world.query_sphere_at, world, hits, 0, 0, 0, 0)
  raises("dz must be a number (got nil)", world.query_ray_at, world, 0, 0, 0, 0, 1, 0)

  world:set_layer_config("b", { history = 2 })
  local too_new = 'seconds_ago is before the start of the history of layer "b", which keeps 2 s (got 1.5)'
  raises(too_new, world.get_shape_at, world, "wall", 1.5)
  raises(too_new, world.query_sphere_at, world, hits, 1.5, 0, 0, 0, 1, "b")
  raises("history must not be negative", world.set_layer_config, world, "a", { history = -1 })
end)
