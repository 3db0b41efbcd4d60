-- For `--tour FILE`: presses each key, checks what the demo does, saves a screenshot and quits.
-- Every frame counts as 1/60 s, so that a slow software renderer shows the same rates as a real one.

local recorder = require("recorder")
local sea = require("sea")

---@param frames integer
local function wait(frames)
  for _ = 1, frames do coroutine.yield() end
end

---The root mean square of how far a drawn fish goes from one frame to the next. It is least for an even pace.
---@return number
local function measure_jumps()
  local draw, xs, ys, sum, count = sea.draw, {}, {}, 0, 0
  function sea.draw(fishes, place, heat)
    for _, fish in ipairs(fishes) do
      local x, y = place(fish)
      if xs[fish] then sum, count = sum + (x - xs[fish]) ^ 2 + (y - ys[fish]) ^ 2, count + 1 end
      xs[fish], ys[fish] = x, y
    end
    draw(fishes, place, heat)
  end
  wait(12)
  sea.draw = draw
  return math.sqrt(sum / count)
end

---@param world cullis.World
local function compare_motion(world)
  local config = world:get_layer_config("fish")
  -- A count in place of the time budget, so that the rates are the same on every machine.
  world:set_layer_config("fish", { update_budget = math.huge, max_updates = 500 })
  wait(20)
  local smooth = measure_jumps()
  love.keypressed("m")
  local plain = measure_jumps()
  love.keypressed("m")
  assert(smooth > 0 and smooth < plain / 2, ("jumps should shrink, but went from %g to %g"):format(plain, smooth))
  world:set_layer_config("fish", config)
end

---@param demo Demo
---@param world cullis.World
local function check_net(demo, world)
  local net, fishes, surely, maybe = demo.net, {}, 0, 0
  for i = 1, world:list(fishes) do
    local gap = math.sqrt((fishes[i].x - net.x) ^ 2 + (fishes[i].y - net.y) ^ 2) - net.radius - sea.FISH_RADIUS
    surely, maybe = surely + (gap < -0.01 and 1 or 0), maybe + (gap < 0.01 and 1 or 0)
  end
  assert(surely > 0 and surely <= #net.fishes and #net.fishes <= maybe, "the net should hold the fish that touch it")
end

---@param world cullis.World
local function end_recording(world)
  assert(world:is_recording(), "the recording should have lasted")
  love.keypressed("r")
  local path = assert(recorder.status():match('cullis%-replay "(.*)"'), "the notice should name the file")
  local file = assert(io.open(path, "rb"))
  assert(not world:is_recording() and file:seek("end") > 1e6, "the file should hold the sea")
  file:close()
end

---@param demo Demo
---@param world cullis.World
---@param path string
local function tour(demo, world, path)
  compare_motion(world)
  for _, key in ipairs({ "r", "h", "v", "q" }) do love.keypressed(key) end
  wait(10)
  local drawn = demo.drawn
  love.wheelmoved(0, 3)
  wait(2)
  assert(demo.drawn > 0 and demo.drawn < drawn, "zooming in should leave fewer fish in view")
  love.wheelmoved(0, -3)
  for _, key in ipairs({ "h", "v", "e", "c" }) do love.keypressed(key) end
  wait(20)
  local all = demo.updated
  love.keypressed("c")
  love.mousemoved(860, 260, 0, 0)
  wait(10)
  end_recording(world)
  love.keypressed("space")
  wait(78)
  check_net(demo, world)
  assert(demo.updated > 0 and demo.updated <= demo.drawn and demo.drawn < all / 4, "Cullis should spare most fish")
  love.graphics.captureScreenshot(function(image)
    local file = assert(io.open(path, "wb"))
    assert(file:write(image:encode("png"):getString()))
    assert(file:close())
    love.event.quit()
  end)
  wait(math.huge)
end

---@param demo Demo
---@param world cullis.World
---@param path string
return function(demo, world, path)
  local update, resume = love.update, coroutine.wrap(tour)
  function love.update()
    resume(demo, world, path)
    update(1 / 60)
  end
end
