local t = require("support")
local test, same, raises = t.test, t.same, t.raises

local NAN = 0 / 0
-- The last vertex is in use, so indices that were not counted from 1 would be refused or draw another shape.
local WALL, QUAD = { -5, -5, -10, 5, -5, -10, 5, 5, -10, -5, 5, -10 }, { 1, 2, 3, 1, 3, 4 }
-- Cells of 20 by 10, from x = -20 and z = -40, and 2 below the eye.
local PLACED = { 20, 0, 0, 0, 0, 1, 0, 0, 0, 0, 10, 0, -20, -2, -40, 1 }

local function moved(x, y, z)
  return { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1 }
end

local function ridge(height)
  return { 0, 0, 0, height, height, height, height, height, height, 0, 0, 0 }
end

local function with(list, position, value)
  local copy = {}
  for i = 1, #list do copy[i] = list[i] end
  copy[position] = value
  return copy
end

local function scene()
  local world = t.world()
  world:set_camera_pose(0, 0, 0, 0, 0, 0, 1, math.rad(90), 1, 0.1)
  world:add_spheres({ "ahead", "aside" }, "a", { 0, 0, -50, 1, 40, 35, -50, 1 })
  return world
end

local function sees(world)
  world:step(0.1)
  return t.items(world:visible())
end

test("boxes hide together in a view that fuses them, and then none is the culprit", function()
  local world = scene()
  local view = world.main_view
  world:add_occluder("left", -2, 0, -10, 2, 4, 1)
  world:add_occluder("right", 2, 0, -10, 2, 4, 1)
  same({ view:get_config().fuse_occluders, sees(world) }, { false, { "ahead", "aside" } })
  view:set_config({ fuse_occluders = true })
  same({ sees(world), view:why_hidden("ahead") }, { { "aside" }, "occluder" })
end)

test("a mesh hides where its matrix puts it", function()
  local world = scene()
  world:add_occluder_mesh("wall", WALL, QUAD)
  same({ world:has_occluder("wall"), sees(world), world.main_view:why_hidden("ahead") },
    { true, { "aside" }, "occluder" })
  world:set_occluder_transform("wall", moved(8, 7, 0))
  same(sees(world), { "ahead" })
  world:set_occluder_transform("wall")
  same(sees(world), { "aside" })
  world:remove_occluder("wall")
  world:add_occluder_mesh("wall", WALL, QUAD, moved(8, 7, 0))
  world:add_occluder_mesh("empty", {}, {})
  same(sees(world), { "ahead" })
end)

test("a heightfield hides, but not through a hole", function()
  local world = scene()
  world:add_occluder_heightfield("ridge", ridge(8), 3, 4, PLACED)
  same(sees(world), { "aside" })
  world:set_occluder_transform("ridge", with(PLACED, 14, -20))
  same(sees(world), { "ahead", "aside" })
  world:remove_occluder("ridge")
  world:add_occluder_heightfield("pass", with(with(ridge(8), 5, NAN), 8, NAN), 3, 4, PLACED)
  same(sees(world), { "ahead", "aside" })
end)

test("the depth buffer fills a list in rows from the top left", function()
  local world, depths = scene(), t.range(1, 40000)
  world:add_occluder_mesh("wall", WALL, QUAD, moved(6, 6, 0))
  world:step(0.1)
  same({ world.main_view:depth_buffer(depths) }, { 256, 144 })
  local function at(x, y) return depths[y * 256 + x + 1] end
  same({ #depths, at(64, 36), at(64, 108), at(192, 108) }, { 256 * 144, math.huge, math.huge, math.huge })
  assert(at(192, 36) >= 10 and at(192, 36) < 10.1)
  raises("the list for the results must be a table", world.main_view.depth_buffer, world.main_view)
end)

test("a bad mesh, heightfield or matrix is named, and changes nothing", function()
  local world = scene()
  local function mesh(words, ...) raises(words, world.add_occluder_mesh, world, "bad", ...) end
  mesh("vertices must be a table (got nil)")
  mesh("vertices must have 3 numbers for each vertex (got 13 in all)", with(WALL, 13, 0), QUAD)
  mesh('vertices[5] must be a number (got "1")', with(WALL, 5, "1"), QUAD)
  mesh("vertices[5] must be a number (got NaN)", with(WALL, 5, NAN), QUAD)
  mesh("vertices[5] must be finite", with(WALL, 5, math.huge), QUAD)
  mesh("vertices must be within the limit", with(WALL, 5, 1e20), QUAD)
  mesh("indices must be a list that starts at 1", WALL, { [0] = 1 })
  mesh("indices must have 3 numbers for each triangle (got 2 in all)", WALL, { 1, 2 })
  for _, index in ipairs({ 0, 5, 1.5, 2 ^ 32 + 1, NAN, "1" }) do
    mesh("indices[4] must be a vertex's number, from 1 to 4", WALL, with(QUAD, 4, index))
  end
  mesh("matrix is singular", WALL, QUAD, with(PLACED, 1, 0))

  local function field(words, ...) raises(words, world.add_occluder_heightfield, world, "bad", ...) end
  field("heights must have a number for each of 3 columns by 5 rows (got 12)", ridge(8), 3, 5)
  field("rows must be a whole number", ridge(8), 3, PLACED)
  field("columns must be at least 2", ridge(8), 1, 12)
  field("heights[4] must be a number (got false)", ridge(false), 3, 4)
  field("at index 4", ridge(math.huge), 3, 4)
  field("matrix[2] must be a number (got NaN)", ridge(8), 3, 4, with(PLACED, 2, NAN))
  same({ world:has_occluder("bad"), sees(world) }, { false, { "ahead", "aside" } })

  world:add_occluder_mesh("wall", WALL, QUAD)
  world:add_occluder("box", 0, 0, 50, 1, 1, 1)
  local place = world.set_occluder_transform
  raises('occluder "box" was already added', world.add_occluder_mesh, world, "box", WALL, QUAD)
  raises('occluder "wall" was already added', world.add_occluder_heightfield, world, "wall", ridge(8), 3, 4)
  raises("matrix must be a flat list of 16 numbers (got 4)", place, world, "wall", { {}, {}, {}, {} })
  raises("matrix must be affine", place, world, "wall", with(PLACED, 4, 1))
  raises('unknown occluder "bad"', place, world, "bad")
  raises("is a box", place, world, "box")
  raises("is a mesh or a heightfield", world.set_occluder_box, world, "wall", 0, 0, 0, 1, 1, 1)
  raises('occluder "wall" is a mesh or a heightfield', world.get_occluder_box, world, "wall")
  same(sees(world), { "aside" })
end)
