-- The small scene: 2,048 enemies chase a player among 500 gems, and push each other apart.
-- Each frame shows and hides sprites, moves enemies in view every frame and the others at 4 Hz, separates all
-- that overlap, and picks gems up.

local common = require("common")

local ENEMIES, GEMS = 2048, 500
local ENEMY_RADIUS, GEM_RADIUS, REACH, SPEED = 12, 4, 48, 60
local HALF_WIDTH, HALF_HEIGHT, ARENA = 640, 360, 1500
local HIDDEN_RATE, DT = 4, 1 / 60
local sqrt, floor = math.sqrt, math.floor

-- The rules of the game, which both contenders call.
local function new_game()
  local game = { x = 0, y = 0, time = 0, enemies = {}, gems = {}, updates = 0, pairs = 0, events = 0 }
  local random = common.new_random()
  function game.scatter(thing)
    thing.x, thing.y = random(2 * ARENA) - ARENA, random(2 * ARENA) - ARENA
    return thing
  end
  for i = 1, ENEMIES do
    game.enemies[i] = game.scatter({ x = 0, y = 0, shown = false, updated = -(i % 15) * DT })
  end
  for i = 1, GEMS do game.gems[i] = game.scatter({ x = 0, y = 0, shown = false }) end

  function game.advance()
    game.time = game.time + DT
    game.x, game.y = 400 * math.cos(game.time / 3), 400 * math.sin(game.time / 3)
  end

  function game.chase(enemy, elapsed)
    game.updates = game.updates + 1
    local dx, dy = game.x - enemy.x, game.y - enemy.y
    local distance = sqrt(dx * dx + dy * dy)
    if distance < 2 * REACH then
      game.scatter(enemy)
    else
      enemy.x, enemy.y = enemy.x + dx / distance * SPEED * elapsed, enemy.y + dy / distance * SPEED * elapsed
    end
  end

  function game.separate(a, b)
    game.pairs = game.pairs + 1
    local dx, dy = b.x - a.x, b.y - a.y
    -- A little past touching, or rounding would decide whether they are found again.
    local push = (ENEMY_RADIUS + 0.05) / sqrt(dx * dx + dy * dy + 0.01) - 0.5
    a.x, a.y, b.x, b.y = a.x - dx * push, a.y - dy * push, b.x + dx * push, b.y + dy * push
  end

  return common.add_show(game)
end

local function with_cullis()
  local game = new_game()
  local world = common.new_world({ enemies = { hidden_rate = HIDDEN_RATE }, gems = {} })
  for _, enemy in ipairs(game.enemies) do world:add_sphere(enemy, "enemies", enemy.x, enemy.y, 0, ENEMY_RADIUS) end
  for _, gem in ipairs(game.gems) do world:add_sphere(gem, "gems", gem.x, gem.y, 0, GEM_RADIUS) end
  local chase, separate, show, firsts, seconds, hits = game.chase, game.separate, game.show, {}, {}, {}

  return game, function()
    game.advance()
    local x, y = game.x, game.y
    world:set_camera_2d(x - HALF_WIDTH, y - HALF_HEIGHT, x + HALF_WIDTH, y + HALF_HEIGHT)
    world:step(DT)
    for thing, event in world:events() do show(thing, event == "entered") end
    for enemy, elapsed in world:updates("enemies") do
      chase(enemy, elapsed)
      world:move(enemy, enemy.x, enemy.y, 0)
    end
    for i = 1, world:query_pairs(firsts, seconds, 0, "enemies") do
      local a, b = firsts[i], seconds[i]
      separate(a, b)
      world:move(a, a.x, a.y, 0)
      world:move(b, b.x, b.y, 0)
    end
    for i = 1, world:query_sphere(hits, x, y, 0, REACH, "gems") do
      local gem = game.scatter(hits[i])
      world:move(gem, gem.x, gem.y, 0)
    end
  end
end

-- One pass over the enemies, and a dense grid of linked lists that is rebuilt each frame without garbage.
local function with_grid()
  local game = new_game()
  local enemies, gems, chase, separate, show = game.enemies, game.gems, game.chase, game.separate, game.show
  local CELL = 2 * ENEMY_RADIUS
  local OFFSET = ARENA + 10 * CELL
  local COLUMNS = floor(2 * OFFSET / CELL) + 1
  local heads, nexts, cells, xs, ys = {}, {}, {}, {}, {}
  for cell = 1, COLUMNS * COLUMNS do heads[cell] = 0 end

  local function separate_from(i, other)
    local x, y = xs[i], ys[i]
    repeat
      local dx, dy = xs[other] - x, ys[other] - y
      if dx * dx + dy * dy <= CELL * CELL then separate(enemies[i], enemies[other]) end
      other = nexts[other]
    until other == 0
  end

  return game, function()
    game.advance()
    local x, y, time = game.x, game.y, game.time
    local wide, high = HALF_WIDTH + ENEMY_RADIUS, HALF_HEIGHT + ENEMY_RADIUS
    for i = 1, ENEMIES do
      local enemy = enemies[i]
      local dx, dy = enemy.x - x, enemy.y - y
      local shown = dx >= -wide and dx <= wide and dy >= -high and dy <= high
      if shown ~= enemy.shown then show(enemy, shown) end
      local elapsed = time - enemy.updated
      if shown or elapsed > 1 / HIDDEN_RATE - DT / 2 then
        enemy.updated = time
        chase(enemy, elapsed)
      end
      local cell = floor((enemy.y + OFFSET) / CELL) * COLUMNS + floor((enemy.x + OFFSET) / CELL)
      xs[i], ys[i], cells[i], nexts[i], heads[cell] = enemy.x, enemy.y, cell, heads[cell], i
    end
    for i = 1, ENEMIES do
      local cell = cells[i]
      local own, right = nexts[i], heads[cell + 1]
      local left_up, up, right_up = heads[cell + COLUMNS - 1], heads[cell + COLUMNS], heads[cell + COLUMNS + 1]
      if own ~= 0 then separate_from(i, own) end
      if right ~= 0 then separate_from(i, right) end
      if left_up ~= 0 then separate_from(i, left_up) end
      if up ~= 0 then separate_from(i, up) end
      if right_up ~= 0 then separate_from(i, right_up) end
    end
    for i = 1, ENEMIES do heads[cells[i]] = 0 end
    wide, high = HALF_WIDTH + GEM_RADIUS, HALF_HEIGHT + GEM_RADIUS
    for i = 1, GEMS do
      local gem = gems[i]
      local dx, dy = gem.x - x, gem.y - y
      local shown = dx >= -wide and dx <= wide and dy >= -high and dy <= high
      if shown ~= gem.shown then show(gem, shown) end
      if shown and dx * dx + dy * dy <= (REACH + GEM_RADIUS) ^ 2 then game.scatter(gem) end
    end
  end
end

return {
  name = "2,048 enemies",
  counters = { "updates", "pairs", "events" },
  contenders = { { "cullis", with_cullis }, { "grid", with_grid } },
}
