-- A top-down scene that is drawn from back to front: 20,000 sprites, of which about 4,000 are in view.

local common = require("common")

local SPRITES, SIDE, HALF_VIEW = 20000, 4000, 880

local function by_feet(a, b)
  if a.feet ~= b.feet then return a.feet < b.feet end
  return a.turn < b.turn
end

local function contender(list)
  return function()
    local world, random = common.new_world({ sprites = {} }), common.new_random()
    local game, visible, frame = { sprites = 0 }, {}, 0
    for turn = 1, SPRITES do
      local top, height = math.floor(random(SIDE)), 16 + math.floor(random(32))
      world:add_rect({ turn = turn, feet = top + height }, "sprites", math.floor(random(SIDE)), top, 16, height)
    end
    return game, function()
      frame = frame + 1
      local x = SIDE / 2 + 500 * math.sin(frame / 100)
      world:set_camera_2d(x - HALF_VIEW, SIDE / 2 - HALF_VIEW, x + HALF_VIEW, SIDE / 2 + HALF_VIEW)
      world:step(1 / 60)
      list(world, visible)
      local place = frame % (#visible - 1) + 1
      assert(by_feet(visible[place], visible[place + 1]), "the list is out of order")
      game.sprites = game.sprites + #visible
    end
  end
end

local function sort_natively(world, visible)
  world:list_visible(visible, nil, "y")
end

local function sort_in_lua(world, visible)
  world:list_visible(visible)
  table.sort(visible, by_feet)
end

return {
  name = "sorting",
  counters = { "sprites" },
  contenders = { { "cullis", contender(sort_natively) }, { "table.sort", contender(sort_in_lua) } },
}
