-- For `--tour FILE`: presses each key, checks what the demo does, saves a screenshot and quits.
-- Every frame counts as 1/60 s, so that a slow software renderer shows the same rates as a real one.

---@param frames integer
local function wait(frames)
  for _ = 1, frames do coroutine.yield() end
end

---@param demo Demo
---@param path string
local function tour(demo, path)
  for _, key in ipairs({ "h", "v", "q" }) do love.keypressed(key) end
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
  wait(88)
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
---@param path string
return function(demo, path)
  local update, resume = love.update, coroutine.wrap(tour)
  function love.update()
    resume(demo, path)
    update(1 / 60)
  end
end
