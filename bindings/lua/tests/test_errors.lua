local cullis = require("cullis.api")
local t = require("support")
local test, same, raises = t.test, t.same, t.raises

local unpack = table.unpack or unpack
local NAN = 0 / 0

test("a misspelt or mistyped option is named", function()
  raises('unknown world option "voxelsize"; the options are capacity, ', cullis.new, { voxelsize = 1 })
  raises('unknown layer option "hiden_rate"', cullis.new, { layers = { a = { hiden_rate = 1 } } })
  raises('unknown view option "flags"', cullis.new, { view = { flags = 1 } })
  raises("layers must map names to options", cullis.new, { layers = { "a" } })
  raises('voxel_size must be a number (got "1")', cullis.new, { voxel_size = "1" })
  raises("voxel_size must not be negative", cullis.new, { voxel_size = -1 })
  raises("combine_views must be a boolean (got 1)", cullis.new, { combine_views = 1 })
  raises('layer "a": ', cullis.new, { layers = { a = { best_rate = -1 } } })
  for _, count in ipairs({ 5.7, -1, 2 ^ 32 + 5, NAN }) do
    raises("max_updates must be a whole number", cullis.new, { layers = { a = { max_updates = count } } })
  end
  local world = t.crowd(1)
  raises('unknown object option "user_data"', world.add_sphere, world, 2, "a", 0, 0, 0, 1, { user_data = 1 })
  raises('unknown world option "layers"', world.set_config, world, { layers = {} })
  raises('unknown depth range "gl"', world.set_camera, world, {}, {}, "gl")
  raises('unknown kind "voxel"', world.main_view.debug_lines, world.main_view, {}, 1, { "voxel" })
  raises("need the world option combine_views", world.combined_visible, world)
  raises("call methods with a colon", world.step, 0.1)
end)

test("a bad word or value of the throttle is named, and nothing changes", function()
  local world = t.crowd(1)
  raises('unknown word "sigth"; the words are history, sight, time', world.restart, world, 1, { "time", "sigth" })
  raises("unknown word 2", world.restart, world, 1, { 2 })
  raises('what must be a table (got "time")', world.restart, world, 1, "time")
  raises("what must be a table (got false)", world.restart, world, 1, false)
  raises("what must be a list", world.restart, world, 1, { time = true })
  raises('unknown item "ghost"', world.restart, world, "ghost")
  raises('unknown item "ghost"', world.get_elapsed, world, "ghost")
  raises('unknown layer "c"', world.most_urgent_updates, world, { "a", "c" })
  raises("update_cost must not be negative (got -1)", world.set_options, world, 1, { update_cost = -1 })
  raises("every_step must be a boolean (got 1)", world.set_options, world, 1, { every_step = 1 })
  raises('unknown object option "reserved2"', world.set_options, world, 1, { reserved2 = 0 })
  raises("update_budget must not be negative (got -1)", world.set_config, world, { update_budget = -1 })
  same({ world:get_elapsed(1), world:is_visible(1), world:get_options(1).update_cost }, { 0.25, true, 1 })
  same(world:get_config().update_budget, math.huge)
end)

test("an unknown layer or item, or one added twice, is named", function()
  local world = t.crowd(1)
  raises('unknown layer "c"; the layers are a, b', world.updates, world, "c")
  raises("unknown layer nil", world.add_sphere, world, 2, nil, 0, 0, 0, 1)
  raises('unknown layer "c"', world.query_sphere, world, {}, 0, 0, 0, 1, { "a", "c" })
  raises("layers must be a list", world.count, world, { a = true })
  raises('layer "a" was already added', world.add_layer, world, "a")
  for _, method in ipairs({ "move", "remove", "set_sphere", "set_box", "get_shape", "get_options", "is_visible" }) do
    raises('unknown item "ghost"', world[method], world, "ghost", 0, 0, 0, 1)
  end
  raises("unknown item nil", world.move, world, nil, 0, 0, 0)
  raises("item 1 was already added", world.add_sphere, world, 1, "a", 0, 0, 0, 1)
  raises("the item must not be nil", world.add_box, world, nil, "a", 0, 0, 0, 1, 1, 1)
  raises("the item must not be NaN", world.add_sphere, world, NAN, "a", 0, 0, 0, 1)
  raises('unknown zone "z"', world.set_zone_sees, world, "z", {})
  same(world:count(), 1)
end)

test("each argument that is not a number is named, and nothing changes", function()
  local world = t.crowd(1)
  local box = "x y z half_x half_y half_z qx qy qz qw"
  local calls = {
    { "step", "dt" },
    { "move", "x y z", 1 },
    { "add_sphere", "x y z radius", 2, "a" },
    { "add_box", box, 2, "a" },
    { "set_sphere", "x y z radius", 1 },
    { "set_box", box, 1 },
    { "add_occluder", box, 1 },
    { "add_zone", box, 1 },
    { "shift_origin", "x y z" },
    { "set_focus", "x y z" },
    { "set_camera_2d", "min_x min_y max_x max_y angle" },
    { "set_camera_pose", "x y z qx qy qz qw vertical_fov aspect near far" },
    { "report_cost", "seconds", "a" },
    { "set_bands", "hysteresis", "a", { 1 } },
    { "query_sphere", "x y z radius", {} },
    { "query_box", "min_x min_y min_z max_x max_y max_z", {} },
    { "query_nearest", "x y z k max_distance", {} },
    { "query_ray", "x y z dx dy dz max_distance" },
    { "query_ray_all", "x y z dx dy dz max_distance", {} },
    { "move", "x y", 1 },
    { "add_circle", "x y radius", 2, "a" },
    { "add_rect", "left top width height", 2, "a" },
    { "set_rect", "left top width height angle", 1 },
    { "query_circle", "x y radius", {} },
    { "query_rect", "left top width height", {} },
    { "query_point", "x y", {} },
    { "query_segment", "x1 y1 x2 y2", {} },
    { "query_pairs", "distance", {}, {} },
  }
  for _, call in ipairs(calls) do
    local arguments, names = { unpack(call, 3) }, {}
    for name in call[2]:gmatch("%S+") do
      arguments[#arguments + 1] = 1
      names[#arguments] = name
    end
    for at, name in pairs(names) do
      for _, bad in ipairs({ NAN, "1", true }) do
        arguments[at] = bad
        raises("cullis: " .. name .. " must be a ", world[call[1]], world, unpack(arguments))
      end
      arguments[at] = 1
    end
  end
  raises("y must be a number (got nil)", world.move, world, 1, 5)
  raises("radius must be a number (got nil)", world.query_sphere, world, {}, 5, 5, 5)
  raises("view_matrix[16] must be a number (got nil)", world.set_camera, world, t.range(1, 15), t.range(1, 16))
  raises("edges[2] must be a number (got NaN)", world.set_bands, world, "a", { 1, NAN })
  raises("planes must have 4 numbers each", world.set_clip_planes, world, { 1, 2, 3 })
  raises("the list for the results must be a table", world.query_sphere, world, 5, 5, 5, 1, 1)
  same({ world:count(), world:has(2), world:get_shape(1) }, { 1, false, "sphere", 1, 0, 0, 0.25 })
end)

test("the library's own refusals come through", function()
  local world = t.crowd(1)
  raises("radius must not be negative (got -13)", world.add_sphere, world, 2, "a", 0, 0, 0, -13)
  raises("must be finite", world.move, world, 1, math.huge, 0, 0)
  raises("radius = -2)", world.query_sphere, world, {}, 0, 0, 0, -2)
  raises("edges must rise (got 2) at index 2", world.set_bands, world, "a", { 3, 2 })
  raises("main view", world.main_view.remove, world.main_view)
end)

test("a failed batch names its item and changes nothing", function()
  local world = t.crowd(2)
  raises('at items[2], which is "q"', world.add_spheres, world, { "p", "q" }, "a", { 0, 0, 0, 1, 0, 0, 0, -1 })
  raises('item "p" is in the list twice', world.add_spheres, world, { "p", "p" }, "a", t.range(1, 8))
  raises("numbers[5] must be a number (got NaN)", world.move_many, world, { 1, 2 }, { 9, 9, 9, 9, NAN, 9 })
  raises("2 items need 6 numbers", world.move_many, world, { 1, 2 }, { 9, 9, 9 })
  raises("2 items need 6 numbers", world.move_many, world, { 1, 2 }, { 9, 9, 9, 1, 9, 9, 9, 1 })
  raises("unknown item 3", world.remove_many, world, { 1, 3 })
  raises("which is 1", world.remove_many, world, { 1, 2, 1 })
  same({ world:count(), world:has("p"), world:get_shape(1) }, { 2, false, "sphere", 1, 0, 0, 0.25 })
end)

test("an error points at the user's line", function()
  local world = t.crowd(1)
  raises("test_errors.lua:", function() world:move(1, NAN, 0, 0) end)
  raises("test_errors.lua:", function() world:set_focus(NAN, 0, 0) end)
  raises("test_errors.lua:", function() cullis.new({ view = { wrong = 1 } }) end)
end)

test("every method of a destroyed world says so", function()
  local world = t.crowd(1)
  local view = world:add_view()
  world:destroy()
  world:destroy()
  local arguments = {
    query_nearest = { {}, 0, 0, 0, 1 },
    query_pairs = { {}, {}, 1 },
  }
  local count = 0
  for methods, receiver in pairs({ [cullis.World] = world, [cullis.View] = view }) do
    for name, method in pairs(methods) do
      if type(method) == "function" and name ~= "destroy" then
        raises("the world was destroyed", method, receiver, unpack(arguments[name] or { 1 }))
        count = count + 1
      end
    end
  end
  assert(count > 70)
end)
