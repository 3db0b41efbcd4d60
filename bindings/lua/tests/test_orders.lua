local t = require("support")
local test, same = t.test, t.same

local KEYS = {
  added = function() return 0 end,
  y = function(item) return item.bottom end,
  ["-y"] = function(item) return -item.top end,
  near_first = function(item) return -item.z end,
  far_first = function(item) return item.z end,
}

test("each order is that of a plain sort, with equals as they were added, also once ids are used again", function()
  local world, roll, live, turn = t.world(), t.dice(), {}, 0
  local function new_item(layer)
    turn = turn + 1
    local top = roll(20)
    live[#live + 1] = { turn = turn, top = top, bottom = top + roll(6), z = roll(3), layer = layer }
    return live[#live], (live[#live].bottom - top) / 2
  end
  local is_reused = false
  for _ = 1, 900 do
    local rect = new_item("a")
    world:add_rect(rect, "a", roll(90), rect.top, 4, rect.bottom - rect.top)
    world:move(rect, roll(90), (rect.top + rect.bottom) / 2, rect.z)
    world:set_options(rect, { importance = 2 })
    local batch, numbers = {}, {}
    for i = 1, 3 do
      local ball, radius = new_item("b")
      batch[i] = ball
      for _, number in ipairs({ roll(90), ball.top + radius, ball.z, radius }) do numbers[#numbers + 1] = number end
    end
    world:add_spheres(batch, "b", numbers)
    is_reused = is_reused or world:get_id(rect) > 2 ^ 22
    for _ = 1, 3 do world:remove(table.remove(live, roll(#live) + 1)) end
  end
  assert(is_reused)
  world:step(0.1)
  world:remove(table.remove(live))

  for order, key in pairs(KEYS) do
    for _, layers in ipairs({ true, "b" }) do
      local listed, expected = {}, {}
      for _, item in ipairs(live) do
        if layers == true or item.layer == layers then expected[#expected + 1] = item end
      end
      table.sort(expected, function(a, b) return key(a) < key(b) or key(a) == key(b) and a.turn < b.turn end)
      same(world:list_visible(listed, layers, order), #expected)
      for i, item in ipairs(expected) do assert(listed[i] == item, order .. " differs at " .. i) end
    end
  end
end)

test("the order of adding outlasts 32 bits", function()
  local world, listed = t.world(), {}
  world._added = 2 ^ 32 - 3
  world:add_circle(1, "a", 0, 0, 1)
  world:add_spheres({ 2, 3, 4 }, "a", t.range(1, 12))
  world:add_circle(5, "a", 0, 0, 1)
  world:step(0.1)
  same({ world:list_visible(listed, nil, "added"), listed }, { 5, t.range(1, 5) })
end)

test("a turned box is sorted by its corners, and keeps its band and depth", function()
  local world, listed, bands, depths = t.world(), {}, {}, {}
  world:set_bands("a", { 20 })
  world:add_sphere("pole", "a", 0, 0, -3, 1)
  world:add_circle("ball", "a", 50, 0, 5)
  world:set_rect("pole", -10, -1, 20, 2, math.pi / 2)
  world:step(0.1)
  world:draw_list(listed, nil, "y", bands, nil, nil, depths)
  same({ listed, bands, depths }, { { "ball", "pole" }, { 1, 0 }, { 0, 3 } })
  same({ world:list_visible(listed, "b"), listed }, { 0, {} })
  t.raises('unknown order "x"; the orders are -y, added, any, ', world.list_visible, world, listed, nil, "x")
  t.raises('unknown layer "y"', world.list_visible, world, listed, "y")
end)
