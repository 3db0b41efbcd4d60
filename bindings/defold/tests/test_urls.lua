local t = require("support")
local test, same, raises = t.test, t.same, t.raises

local function url(fragment)
  return msg.url("main", "/imp", fragment)
end

test("an equal URL finds the item, and the first URL comes back", function()
  local world, first, hits = t.world(), url("body"), {}
  world:add_circle(first, "a", 0, 0, 1)
  world:add_spheres({ url("sword") }, "a", { 50, 0, 0, 1 })
  world:move(url("body"), 10, 0)
  world:move_many({ url("sword") }, { 60, 0, 0 })
  same({ world:query_point(hits, 10, 0), rawequal(hits[1], first), world:query_point(hits, 60, 0) }, { 1, true, 1 })
  same({ world:has(url("body")), world:has(url()), world:has(msg.url("menu", "/imp", "body")) }, { true, false, false })
  raises("was already added", world.add_circle, world, url("body"), "a", 0, 0, 1)
  world:remove(url("body"))
  same({ world:has(first), world:has(url("body")), world:has(url("sword")) }, { false, false, true })
  world:add_circle(url("body"), "a", 0, 0, 1)
  world:clear()
  same({ world:has(url("body")), world._objects.urls }, { false, {} })
  world:add_zone(url(), 0, 0, 0, 1, 1, 1)
  same(world:has_zone(url()), true)
end)

test("a URL for an item that was added by its id says what to use", function()
  local world = t.world()
  world:add_circle(hash("/imp"), "a", 0, 0, 1)
  raises("use go.get_id", world.move, world, url(), 1, 1)
  raises("use go.get_id", world.track, world, url())
  local _, message = pcall(world.move, world, hash("/ogre"), 1, 1)
  same(message:match("or was removed$"), "or was removed")
end)
