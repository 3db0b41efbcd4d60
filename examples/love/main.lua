-- 60,000 fish, of which Cullis updates those in view, within a time budget, and the nearest most often.
-- A query finds those in the net around the pointer.

local cullis = require("cullis")
local panel = require("panel")
local recorder = require("recorder")
local sea = require("sea")

local ONLY_TIME = { "time" }
local NET_RADIUS = 110

---@class Demo
local demo = {
  x = 0, y = 0, zoom = 0.8,
  uses_cullis = true, is_smooth = true, shows_heat = true, shows_voxels = false,
  budget = 0.001,
  -- On the screen.
  pointer_x = 860, pointer_y = 260,
  -- What the latest frame did.
  seconds = 0, updated = 0, drawn = 0,
  net = { x = 0, y = 0, radius = NET_RADIUS, fishes = {} },
}

local world = cullis.new({
  search_budget = math.huge,
  -- max_dt limits how far ahead a fish is drawn.
  layers = { fish = { best_rate = 60, worst_rate = 8, max_dt = 0.5, update_budget = demo.budget } },
  -- Without a margin, a fish that left the screen would stop there, and never swim back in.
  view = { margin = sea.FISH_RANGE },
})
local fishes, visible, lines, voxel_lines = sea.populate(60000), {}, {}, { "voxels" }
local time = 0

for _, fish in ipairs(fishes) do
  world:add_circle(fish, "fish", fish.x, fish.y, sea.FISH_RADIUS)
end

---@param dt number
---@return integer updated
local function update_with_cullis(dt)
  local half_width, half_height = love.graphics.getWidth() / 2 / demo.zoom, love.graphics.getHeight() / 2 / demo.zoom
  world:set_camera_2d(demo.x - half_width, demo.y - half_height, demo.x + half_width, demo.y + half_height)
  world:set_focus(demo.x + panel.WIDTH / 2 / demo.zoom, demo.y, 0)
  world:step(dt)
  local updated = 0
  for fish in world:updates("fish") do
    sea.swim(fish, time)
    world:move(fish, fish.x, fish.y)
    updated = updated + 1
  end
  -- In the order of adding, so that fish that cross never swap places.
  world:list_visible(visible, "fish", "added")
  local net = demo.net
  net.x = demo.x + demo.pointer_x / demo.zoom - half_width
  net.y = demo.y + demo.pointer_y / demo.zoom - half_height
  world:query_circle(net.fishes, net.x, net.y, net.radius, "fish")
  return updated
end

---@return integer updated
local function update_everything()
  for i = 1, #fishes do
    sea.swim(fishes[i], time)
  end
  return #fishes
end

---Between its updates a fish is drawn ahead, so that it glides and does not jump.
---@param fish Fish
---@return number x, number y
local function place(fish)
  local ahead = demo.uses_cullis and demo.is_smooth and world:get_elapsed(fish) or 0
  return fish.x + fish.velocity_x * ahead, fish.y + fish.velocity_y * ahead
end

local function draw_net()
  local net = demo.net
  love.graphics.setColor(0.03, 0.04, 0.08, 0.7)
  love.graphics.circle("fill", net.x, net.y, net.radius)
  sea.draw(net.fishes, place, false)
  love.graphics.circle("line", net.x, net.y, net.radius)
end

---@param less string
---@param more string
---@return integer
local function axis(less, more)
  return (love.keyboard.isScancodeDown(more) and 1 or 0) - (love.keyboard.isScancodeDown(less) and 1 or 0)
end

function love.load(arguments)
  sea.load()
  panel.load()
  if arguments[1] == "--tour" then require("tour")(demo, world, arguments[2]) end
end

function love.update(dt)
  time = time + dt
  local stride = 600 * dt / demo.zoom
  demo.x = demo.x + (axis("a", "d") + axis("left", "right")) * stride
  demo.y = demo.y + (axis("w", "s") + axis("up", "down")) * stride
  local start = love.timer.getTime()
  demo.updated = demo.uses_cullis and update_with_cullis(dt) or update_everything()
  demo.seconds = love.timer.getTime() - start
  demo.drawn = demo.uses_cullis and #visible or #fishes
  panel.record(demo)
  recorder.save(world)
end

function love.draw()
  love.graphics.clear(0.03, 0.04, 0.08)
  love.graphics.push()
  love.graphics.translate(love.graphics.getWidth() / 2, love.graphics.getHeight() / 2)
  love.graphics.scale(demo.zoom)
  love.graphics.translate(-demo.x, -demo.y)
  sea.draw(demo.uses_cullis and visible or fishes, place, demo.shows_heat and panel.heat)
  if demo.uses_cullis then draw_net() end
  if demo.uses_cullis and demo.shows_voxels then
    love.graphics.setColor(1, 1, 1, 0.2)
    for at = 0, 7 * world.main_view:debug_lines(lines, 1, voxel_lines) - 1, 7 do
      love.graphics.line(lines[at + 1], lines[at + 2], lines[at + 4], lines[at + 5])
    end
  end
  love.graphics.pop()
  panel.draw(demo, #fishes)
  panel.draw_notice(recorder.status())
end

function love.keypressed(key)
  recorder.dismiss_notice()
  if key == "c" then
    demo.uses_cullis = not demo.uses_cullis
    -- The world was told of no move or update while it was off.
    for _, fish in ipairs(fishes) do
      world:move(fish, fish.x, fish.y)
      world:restart(fish, ONLY_TIME)
    end
  elseif key == "m" then
    demo.is_smooth = not demo.is_smooth
  elseif key == "h" then
    demo.shows_heat = not demo.shows_heat
  elseif key == "v" then
    demo.shows_voxels = not demo.shows_voxels
  elseif key == "q" or key == "e" then
    demo.budget = math.min(math.max(demo.budget * (key == "e" and 2 or 0.5), 0.000125), 0.016)
    world:set_layer_config("fish", { update_budget = demo.budget })
  elseif key == "r" then
    recorder.toggle(world)
  elseif key == "escape" then
    love.event.quit()
  end
end

function love.quit()
  recorder.stop(world)
end

function love.mousemoved(x, y, dx, dy)
  demo.pointer_x, demo.pointer_y = x, y
  if love.mouse.isDown(1) then demo.x, demo.y = demo.x - dx / demo.zoom, demo.y - dy / demo.zoom end
end

function love.wheelmoved(_, turns)
  demo.zoom = math.min(math.max(demo.zoom * 1.15 ^ turns, 0.1), 4)
end
