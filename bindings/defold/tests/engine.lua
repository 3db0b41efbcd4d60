-- The stand-in's scripting: as much of vmath, go, factory, msg, sys and camera as the sample and the tests use.
-- As in Defold, a deletion takes hold at the end of the frame, and so do world positions and cameras.

local engine = {}

local ELEMENTS = { x = 0, y = 1, z = 2, w = 3 }
vmath = {}
for _, kind in ipairs({ "vector3", "vector4", "quat", "matrix4" }) do
  local metatable = stand_in.metatable(kind)
  function metatable.__index(value, key) return stand_in.element(value, ELEMENTS[key]) end
  function metatable.__newindex(value, key, number) stand_in.element(value, ELEMENTS[key], number) end
  function metatable.__tostring() return "vmath." .. kind end
  vmath[kind] = function(...) return stand_in.new_value(kind, ...) end
end

function vmath.matrix4_translation(offset)
  return vmath.matrix4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, offset.x, offset.y, offset.z, 1)
end

-- Hashes and URLs are userdata too, and `about` has what each stands for.
local hashes, about, hash_count = {}, setmetatable({}, { __mode = "k" }), 0

function hash(text)
  if not hashes[text] then
    hash_count = hash_count + 1
    hashes[text] = newproxy()
    about[hashes[text]] = { number = hash_count }
  end
  return hashes[text]
end

local function to_hash(name)
  return type(name) == "string" and hash(name) or name
end

local function number_of(name)
  return about[to_hash(name)].number
end

local objects, doomed, spawned, current = {}, {}, 0, nil

function stand_in.resolve(name)
  if name == nil or type(name) == "string" and name:match("^[.#]") then return current.socket, current.number end
  local known = type(name) == "string" and { number = number_of(name) } or about[name] or error("not a URL", 0)
  return known.socket or current.socket, known.number
end

local function object_of(name)
  local socket, number = stand_in.resolve(name)
  return objects[socket][number] or error("no such instance", 3)
end

function engine.create(collection, id, position, parent)
  local socket, number = number_of(collection), number_of(id)
  stand_in.create(socket, number, position, parent and number_of(parent))
  objects[socket] = objects[socket] or {}
  local object = { collection = collection, socket = socket, number = number, is_shown = true }
  object.x, object.y, object.drawn_x, object.drawn_y = position.x, position.y, position.x, position.y
  objects[socket][number] = object
  return object
end

function engine.unload(collection)
  stand_in.unload(number_of(collection))
  objects[number_of(collection)] = nil
end

function engine.objects(collection)
  return objects[number_of(collection)]
end

-- Calls a function as the script of a game object, or without one as a render script.
function engine.run_as(object, callback, ...)
  current = object
  stand_in.run_as(object and object.socket, object and object.number)
  callback(...)
  current = nil
  stand_in.run_as()
end

-- For the worst case: a deletion in the middle of a script.
function engine.delete_now(name)
  local object = object_of(name)
  stand_in.delete(object.socket, object.number)
  objects[object.socket][object.number] = nil
end

function engine.end_frame()
  for object in pairs(doomed) do
    stand_in.delete(object.socket, object.number)
    objects[object.socket][object.number], doomed[object] = nil, nil
  end
  stand_in.update_transforms()
  for _, collection in pairs(objects) do
    for _, object in pairs(collection) do
      object.drawn_x, object.drawn_y = object.x, object.y
    end
  end
end

go, factory, msg, sys, camera = {}, {}, {}, {}, {}

function sys.get_save_file(_, name)
  return stand_in.project .. "/" .. name
end

function go.set_position(position, name)
  local object = object_of(name)
  stand_in.set_position(object.socket, object.number, position)
  object.x, object.y = position.x, position.y
end

function go.get_position(name)
  local object = object_of(name)
  return vmath.vector3(object.x, object.y, 0)
end

function go.set(name, property, value)
  object_of(name)[property] = value
end

function go.delete(name)
  doomed[object_of(name)] = true
end

function factory.create(_, position)
  spawned = spawned + 1
  local id = hash("/instance" .. spawned)
  engine.create(current.collection, id, position)
  return id
end

-- As in Defold, each call makes a new URL, and those with the same parts are equal.
local any_url = newproxy(true)
local url_type = getmetatable(any_url)
function url_type.__index(url, key) return about[url].parts[key] end
function url_type.__eq(a, b) return a.socket == b.socket and a.path == b.path and a.fragment == b.fragment end
function url_type.__tostring() return "url: [stand-in]" end

function msg.url(socket, path, fragment)
  local url, parts = newproxy(any_url), { socket = to_hash(socket), path = to_hash(path), fragment = to_hash(fragment) }
  about[url] = { socket = socket and number_of(socket), number = number_of(path), parts = parts }
  return url
end

function msg.post(name, message)
  object_of(name).is_shown = assert(({ enable = 1, disable = 0 })[message]) == 1
end

-- Every camera is orthographic, and shows 960 by 640 around its game object.
engine.HALF_WIDTH, engine.HALF_HEIGHT = 480, 320

function camera.get_view(name)
  local object = object_of(name)
  return vmath.matrix4_translation(vmath.vector3(-object.drawn_x, -object.drawn_y, 0))
end

function camera.get_projection()
  return vmath.matrix4(1 / engine.HALF_WIDTH, 0, 0, 0, 0, 1 / engine.HALF_HEIGHT, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1)
end

return engine
