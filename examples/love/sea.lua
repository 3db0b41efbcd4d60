-- The fish: how they move and look. It knows nothing of Cullis.

local sea = { FISH_RADIUS = 8, FISH_RANGE = 54 }

local HALF_WIDTH, HALF_HEIGHT, ORBIT = 2800, 1900, 22
local sin, cos, noise = math.sin, math.cos, love.math.noise
local batch

---@class Fish
---@field x number
---@field y number
---@field velocity_x number
---@field velocity_y number
---@field heading number
---@field home_x number
---@field home_y number
---@field phase number
---@field updated_at number
---@field period number The recent mean of the seconds between updates.

---Each fish circles its home, in step with its neighbours.
---@param fish Fish
---@param time number
function sea.swim(fish, time)
  local surge, sway = time * 0.7 + fish.home_y / 300, time * 2 + fish.phase
  local angle, orbit = fish.phase + time * 1.5 + 0.6 * sin(surge), ORBIT + 5 * sin(sway)
  local forward, outward = orbit * (1.5 + 0.6 * 0.7 * cos(surge)), 5 * 2 * cos(sway)
  local out_x, out_y = cos(angle), sin(angle)
  fish.x, fish.y = fish.home_x + orbit * out_x, fish.home_y + orbit * out_y
  fish.velocity_x, fish.velocity_y = outward * out_x - forward * out_y, outward * out_y + forward * out_x
  fish.heading = angle + math.pi / 2 + 0.2 * sin(time * 9 + fish.home_x)
  fish.period = fish.period + 0.3 * (math.min(time - fish.updated_at, 0.25) - fish.period)
  fish.updated_at = time
end

---@param count integer
---@return Fish[]
function sea.populate(count)
  local fishes, random = {}, love.math.newRandomGenerator(7)
  while #fishes < count do
    local x, y = (random:random() * 2 - 1) * HALF_WIDTH, (random:random() * 2 - 1) * HALF_HEIGHT
    local current = noise(x / 900 + 20, y / 900 + 20)
    if random:random() < 0.12 + sin(current * 9) ^ 2 then
      local fish =
        { x = x, y = y, heading = 0, home_x = x, home_y = y, phase = current * 7, updated_at = 0, period = 0.1 }
      sea.swim(fish, 0)
      fishes[#fishes + 1] = fish
    end
  end
  return fishes
end

function sea.load()
  local sprite = love.graphics.newCanvas(32, 16)
  sprite:renderTo(function()
    love.graphics.ellipse("fill", 20, 8, 11, 4.5)
    love.graphics.polygon("fill", 1, 2, 12, 8, 1, 14)
  end)
  batch = love.graphics.newSpriteBatch(sprite, 10000, "stream")
end

---@param fishes Fish[]
---@param place fun(fish: Fish): number, number Where to draw a fish.
---@param heat (fun(rate: number): number, number, number)|false Colours a fish by its rate of updates.
function sea.draw(fishes, place, heat)
  batch:clear()
  batch:setColor(0.55, 0.8, 0.95)
  for i = 1, #fishes do
    local fish = fishes[i]
    if heat then batch:setColor(heat(1 / fish.period)) end
    local x, y = place(fish)
    batch:add(x, y, fish.heading, 0.5, 0.5, 16, 8)
  end
  love.graphics.setColor(1, 1, 1)
  love.graphics.draw(batch)
end

return sea
