local t = require("support")
local test, same = t.test, t.same

-- The items 1 to `count` at that x, with radius 0.25; the odd ones in layer "a".
local function row(count)
  local world = t.world()
  for i = 1, count do world:add_sphere(i, i % 2 == 1 and "a" or "b", i, 0, 0, 0.25) end
  return world
end

test("spheres and boxes, with a list that is used again", function()
  local world, hits = row(10), {}
  same({ world:query_sphere(hits, 5, 0, 0, 1.75), t.sorted(hits) }, { 5, t.range(3, 7) })
  same({ world:query_sphere(hits, 5, 0, 0, 1.75, "b"), t.sorted(hits) }, { 2, { 4, 6 } })
  same({ world:query_box(hits, 2.5, -1, -2, 8, 3, 4, { "a" }), t.sorted(hits) }, { 3, { 3, 5, 7 } })
  same({ world:query_box(hits, 0, -1, 1, 20, 1, 2), hits }, { 0, {} })
end)

test("planes", function()
  local world, hits = row(10), {}
  same({ world:query_planes(hits, { 1, 0, 0, -3.25, -2, 0, 0, 12 }), t.sorted(hits) }, { 4, t.range(3, 6) })
  same({ world:query_planes(hits, { 1, 0, 0, -7 }, "b"), t.sorted(hits) }, { 2, { 8, 10 } })
  same(world:query_planes(hits, {}), 10)
  local function refuses(words, planes) t.raises(words, world.query_planes, world, hits, planes) end
  refuses("planes must be a table (got nil)", nil)
  refuses("planes must have 4 numbers each (got 3 in all)", { 1, 0, 0 })
  refuses('planes[2] must be a number (got "x")', { 1, "x", 0, 0 })
  refuses("planes must have a normal at index 2", { 1, 0, 0, 0, 0, 0, 0, 1 })
  refuses("planes must be finite at index 1", { 1, 0, 0, 1e300, 1, 0, 0, 0 })
  refuses("planes are past the limit of 32 (got 33)", t.range(1, 132))
end)

test("the nearest", function()
  local world, hits, distances = row(10), {}, {}
  same({ world:query_nearest(hits, 3.625, 0, 0, 3), hits }, { 3, { 4, 3, 5 } })
  same(world:query_nearest(hits, 0, 0, 0, math.huge, 4, "a", distances), 2)
  same({ hits, distances }, { { 1, 3 }, { 0.75, 2.75 } })
  same({ world:query_nearest(hits, 0, 0, 0, 0), hits }, { 0, {} })
end)

test("rays", function()
  local world, hits, distances = row(10), {}, {}
  same({ world:query_ray(20, 0, 0, -5, 0, 0) }, { 10, 9.75 })
  same({ world:query_ray(20, 0, 0, -5, 0, 0, nil, "a") }, { 9, 10.75 })
  same({ world:query_ray(20, 0, 0, -5, 0, 0, 9) }, {})
  same(world:query_ray_all(hits, 0, 0, 0, 1, 0, 0, 5, "b", distances), 2)
  same({ hits, distances }, { { 2, 4 }, { 1.75, 3.75 } })
end)

test("pairs", function()
  local world, firsts, seconds = row(3), {}, {}
  same({ world:query_pairs(firsts, seconds, 0.5, "b", "a"), firsts, t.sorted(seconds) }, { 2, { 2, 2 }, { 1, 3 } })
  same({ world:query_pairs(firsts, seconds, 1.5, "a"), firsts[1] + seconds[1] }, { 1, 4 })
  same({ world:query_pairs(firsts, seconds, 0.25), firsts, seconds }, { 0, {}, {} })
end)

test("no result is too large", function()
  local world, scratch = row(3000), require("cullis.scratch")
  local queries = {
    function(hits) return world:query_sphere(hits, 0, 0, 0, 4000) end,
    function(hits) return world:query_box(hits, 0, 0, 0, 4000, 0, 0) end,
    function(hits) return world:query_planes(hits, { 1, 0, 0, 0 }) end,
    function(hits) return world:query_nearest(hits, 0, 0, 0, 4000) end,
    function(hits) return world:query_ray_all(hits, 0, 0, 0, 1, 0, 0) end,
    function(hits) return world:query_sphere_at(hits, 0.5, 0, 0, 0, 4000) end,
    function(hits) return world:query_ray_all_at(hits, 0.5, 0, 0, 0, 1, 0, 0) end,
    function(hits) return world:query_circle(hits, 0, 0, 4000) end,
    function(hits) return world:query_rect(hits, 0, 0, 4000, 0) end,
    function(hits) return world:query_segment(hits, 0, 0, 4000, 0) end,
    function(hits)
      world:add_rect("floor", "a", 0, 0, 4000, 1)
      local count = world:query_overlaps(hits, {})
      world:remove("floor")
      return count
    end,
    function(hits) return world:query_pairs(hits, {}, 0.5) + 1 end,
  }
  for _, query in ipairs(queries) do
    -- Forget the room that earlier results made, so that each query has to make its own.
    scratch.results.words = 16
    local hits = {}
    same(query(hits), 3000)
    assert(hits[2999])
  end
end)
