-- The program that users were promised, with just enough around it to see that it works.
-- luacheck: ignore 111 113 421 431
local player = { x = 0, y = 0 }
local enemy, gem = { x = 100, y = 0 }, {}
local x, y = 40, 0
local min_x, min_y, max_x, max_y = -200, -200, 200, 200
local function chase(chaser, target, elapsed)
  chaser.x = chaser.x + (target.x - chaser.x) * elapsed
end

local cullis = require("cullis")
local world = cullis.new({ layers = { enemies = { hidden_rate = 4, max_updates = 600 }, gems = {} } })
local hits = {}

world:add_sphere(enemy, "enemies", x, y, 0, 16)
world:add_sphere(gem, "gems", x, y, 0, 4)

function update(dt)
  world:set_camera_2d(min_x, min_y, max_x, max_y)
  world:set_focus(player.x, player.y, 0)
  world:step(dt)
  for item, event in world:events() do item.shown = event == "entered" end
  for enemy, elapsed, distance in world:updates("enemies") do -- luacheck: ignore distance
    chase(enemy, player, elapsed)
    world:move(enemy, enemy.x, enemy.y, 0)
  end
  for i = 1, world:query_sphere(hits, player.x, player.y, 0, 48, "gems") do
    world:remove(hits[i])
  end
end

update(0.5)
update(0.5)
assert(enemy.shown and gem.shown and enemy.x == 25 and not world:has(gem))
assert(cullis.transport == arg[1], "the transport is " .. cullis.transport)
