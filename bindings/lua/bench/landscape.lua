-- The large scene: a perspective camera walks and turns among 50,000 animated props.
-- Each frame shows and hides props, and animates the 500 in view that are most overdue for their size on screen.

local common = require("common")

local PROPS, SIDE, HEIGHT = 50000, 2000, 50
local FOV, ASPECT, NEAR, FAR = math.rad(60), 16 / 9, 0.1, 600
local MAX_UPDATES, BEST_RATE, WORST_RATE, DT = 500, 60, 15, 1 / 60
local sqrt, floor, sin, cos = math.sqrt, math.floor, math.sin, math.cos

-- The rules of the game, which all contenders call.
local function new_game()
  local game, random = { time = 0, props = {}, updates = 0, events = 0, visible = 0 }, common.new_random()
  for i = 1, PROPS do
    local x, y, z = random(SIDE) - SIDE / 2, random(HEIGHT), random(SIDE) - SIDE / 2
    game.props[i] = { x = x, y = y, z = z, radius = 0.5 + random(2), angle = 0, shown = false }
  end

  function game.advance()
    game.time = game.time + DT
    return 300 * cos(game.time / 20), 10, 300 * sin(game.time / 20), game.time / 4
  end

  function game.animate(prop, elapsed)
    game.updates = game.updates + 1
    prop.angle = prop.angle + elapsed
  end

  return common.add_show(game)
end

local function with_cullis()
  local game = new_game()
  local world = common.new_world({ props = { max_updates = MAX_UPDATES } })
  for _, prop in ipairs(game.props) do world:add_sphere(prop, "props", prop.x, prop.y, prop.z, prop.radius) end
  local animate, show, stats = game.animate, game.show, {}

  return game, function()
    local x, y, z, yaw = game.advance()
    world:set_camera_pose(x, y, z, 0, sin(yaw / 2), 0, cos(yaw / 2), FOV, ASPECT, NEAR, FAR)
    world:step(DT)
    for prop, event in world:events() do show(prop, event == "entered") end
    for prop, elapsed in world:updates("props") do animate(prop, elapsed) end
    game.visible = game.visible + world.main_view:get_stats(stats).visible
  end
end

-- Files the props under `columns` squared cells, and lays them out in flat arrays in the order of the cells.
local function lay_out(game, columns)
  local size, cells, props, xs, ys, zs, radii = SIDE / columns, {}, {}, {}, {}, {}, {}
  for i = 0, columns * columns - 1 do
    cells[i + 1] = { x = (i % columns + 0.5) * size - SIDE / 2, z = (floor(i / columns) + 0.5) * size - SIDE / 2 }
  end
  for _, prop in ipairs(game.props) do
    table.insert(cells[floor((prop.z + SIDE / 2) / size) * columns + floor((prop.x + SIDE / 2) / size) + 1], prop)
  end
  for _, cell in ipairs(cells) do
    cell.first = #props + 1
    for _, prop in ipairs(cell) do
      local i = #props + 1
      props[i], xs[i], ys[i], zs[i], radii[i] = prop, prop.x, prop.y, prop.z, prop.radius
    end
    cell.last = #props
  end
  return cells, sqrt(size * size / 2 + HEIGHT * HEIGHT / 4) + 2.5, props, xs, ys, zs, radii
end

-- Tests cells, and then only the props of cells on the edge of the view. It folds the six planes into three tests,
-- finds exits from the last frame's list, orders updates by a counting sort, and makes no garbage.
local function with_cells(columns)
  local game = new_game()
  local cells, cell_radius, props, xs, ys, zs, radii = lay_out(game, columns)
  local animate, show = game.animate, game.show
  local side_angle = math.atan(math.tan(FOV / 2) * ASPECT)
  local side_sin, side_cos, top_sin, top_cos = sin(side_angle), cos(side_angle), sin(FOV / 2), cos(FOV / 2)
  local RANKS = 256
  local seen, updated, nexts, heads, visible, before, before_count, frame = {}, {}, {}, {}, {}, {}, 0, 0
  for i = 1, PROPS do seen[i], updated[i], nexts[i] = -1, 0, 0 end

  local function cull(x, y, z, yaw)
    local yaw_sin, yaw_cos, count, list = sin(yaw), cos(yaw), 0, visible
    local cell_rise = math.abs(HEIGHT / 2 - y) * top_cos
    for c = 1, #cells do
      local cell = cells[c]
      local dx, dz = cell.x - x, cell.z - z
      local depth, across = -dx * yaw_sin - dz * yaw_cos, dx * yaw_cos - dz * yaw_sin
      local clearance = depth * side_sin - (across < 0 and -across or across) * side_cos
      if FAR - depth < clearance then clearance = FAR - depth end
      if clearance > cell_radius and depth * top_sin - cell_rise > cell_radius then
        for i = cell.first, cell.last do
          count = count + 1
          list[count] = i
        end
      elseif clearance >= -cell_radius then
        for i = cell.first, cell.last do
          dx, dz = xs[i] - x, zs[i] - z
          depth = -dx * yaw_sin - dz * yaw_cos
          local radius = radii[i]
          if depth + radius >= NEAR and depth - radius <= FAR then
            local dy = ys[i] - y
            across = dx * yaw_cos - dz * yaw_sin
            if depth * side_sin - (across < 0 and -across or across) * side_cos >= -radius
              and depth * top_sin - (dy < 0 and -dy or dy) * top_cos >= -radius then
              count = count + 1
              list[count] = i
            end
          end
        end
      end
    end
    return count
  end

  return game, function()
    local x, y, z, yaw = game.advance()
    local time, now, list, count = game.time, frame + 1, visible, cull(x, y, z, yaw)
    for rank = 1, RANKS do heads[rank] = 0 end
    for at = 1, count do
      local i = list[at]
      if seen[i] ~= now - 1 then show(props[i], true) end
      seen[i] = now
      local dx, dy, dz = xs[i] - x, ys[i] - y, zs[i] - z
      local rate = WORST_RATE + 1000 * radii[i] / sqrt(dx * dx + dy * dy + dz * dz)
      local rank = (time - updated[i]) * (rate < BEST_RATE and rate or BEST_RATE) * 16 + 1
      rank = rank < RANKS and rank - rank % 1 or RANKS
      nexts[i], heads[rank] = heads[rank], i
    end
    for at = 1, before_count do
      if seen[before[at]] ~= now then show(props[before[at]], false) end
    end
    local left = MAX_UPDATES
    for rank = RANKS, 1, -1 do
      local i = heads[rank]
      while i ~= 0 and left > 0 do
        animate(props[i], time - updated[i])
        updated[i], left, i = time, left - 1, nexts[i]
      end
    end
    frame, visible, before, before_count, game.visible = now, before, list, count, game.visible + count
  end
end

return {
  name = "50,000 props",
  counters = { "updates", "visible", "events" },
  contenders = {
    { "cullis", with_cullis },
    { "grid", function() return with_cells(40) end },
    { "loop", function() return with_cells(1) end },
  },
}
