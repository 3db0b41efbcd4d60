-- A game that plays with each copy of Cullis that COPIES names, on the transport EXPECTED. With JIT=off the JIT is off.
-- OUTSIDE names a module that may come from outside the copies. It runs in LÖVE and in plain LuaJIT.

if os.getenv("JIT") == "off" then jit.off() end

local seen = {}
for name in os.getenv("COPIES"):gmatch("%S+") do
  local cullis = require(name)
  assert(cullis.transport == os.getenv("EXPECTED"), name .. " took the transport " .. cullis.transport)
  assert(not seen[cullis.World], name .. " shares its modules with another copy")

  local world, coin, hits = cullis.new({ layers = { coins = {} } }), {}, {}
  world:add_sphere(coin, "coins", 8, 4, 0, 0.5)
  world:set_camera_2d(0, 0, 16, 9)
  world:step(1 / 60)
  for item, elapsed in world:updates("coins") do item.elapsed = elapsed end
  assert(coin.elapsed and world:query_sphere(hits, 8, 4, 0, 2) == 1 and hits[1] == coin)

  local _, message = pcall(function() world:add_sphere({}, "gems", 0, 0, 0, 1) end)
  assert(message:find("main%.lua:%d+: cullis: "), "an error must name the game's line: " .. message)

  -- The world lives until Lua closes, when its own library must still be there to free it.
  seen[cullis.World] = world
end
package.loaded.worlds = seen

if not package.loaded.cullis then
  for name in pairs(package.loaded) do
    assert(not name:find("^cullis%.") or name == os.getenv("OUTSIDE"), name .. " was loaded")
  end
end
if love and love.thread then
  local thread = love.thread.newThread("require(...).new():step(1)\n")
  thread:start(os.getenv("COPIES"):match("%S+"))
  thread:wait()
  assert(not thread:getError(), thread:getError())
end
print("played")
if love and love.event then love.event.quit() end
