-- The transport over LuaJIT's FFI. It only copies: transport.lua says what each function does.
-- It makes no cdata after loading, buffers aside, so that it leaves no garbage even where the JIT gives up.

local abi = require("cullis.abi")
local version = require("cullis.version")

local NAN = 0 / 0
local INDEX_MASK, UPDATE = abi.ID_INDEX_MASK, abi.Update
local KNOWN_FLAGS = abi.UPDATE_ENTERED + abi.UPDATE_OVERDUE + abi.UPDATE_HIDDEN

-- Names of our own keep these apart from a host's declarations of cullis.h, and from other versions.
local PREFIX = ("cullis_lua_%d_"):format(abi.VERSION)

---@param ffi table
local function declare(ffi)
  -- Types are never freed, and there is room for only so many reloads' worth.
  if pcall(ffi.typeof, PREFIX .. "declared") then return end
  local function add(result, name, parameters, symbol)
    ffi.cdef(('%s %s%s(%s) __asm__("%s");'):format(result, PREFIX, name, parameters, symbol or ("cullis_" .. name)))
  end
  for name, parameters in pairs(abi.calls) do
    add("int32_t", name, parameters)
  end
  add("uint32_t", "library_version", "void")
  add("const char *", "status_message", "int32_t")
  add("int32_t", "world_create", "void *, void **")
  add("void", "world_destroy", "void *")
  add("const char *", "world_last_error", "void *")
  add("bool", "world_is_recording", "void *")
  add("bool", "object_is_tracked", "void *, uint32_t")
  add("void", "copy_from_address", "void *, uintptr_t, size_t", "memcpy")
  ffi.cdef(("typedef int %sdeclared;"):format(PREFIX))
end

---@param ffi table
---@param bundled string?
---@return string[]
local function library_paths(ffi, bundled)
  local chosen = os.getenv("CULLIS_LIBRARY")
  if chosen and chosen ~= "" then return { chosen } end

  local file = ({ Windows = "cullis.dll", OSX = "libcullis.dylib" })[ffi.os] or "libcullis.so"
  local paths = { bundled }
  local love = package.loaded.love
  if love and love.filesystem then
    paths[#paths + 1] = love.filesystem.getSource() .. "/" .. file
    paths[#paths + 1] = love.filesystem.getSourceBaseDirectory() .. "/" .. file
  end
  for template in package.cpath:gmatch("[^;]+") do
    local folder = template:match("^(.*)%?%.%w+$")
    if folder then
      paths[#paths + 1] = folder .. file
      -- The C module has the whole library in it.
      paths[#paths + 1] = template:gsub("%?", "cullis/native")
    end
  end
  paths[#paths + 1] = file
  return paths
end

---@param value any
---@return number
local function real(value)
  return type(value) == "number" and value or NAN
end

---Adds the functions that make and copy buffers.
---@param transport table
---@param ffi table
local function add_buffers(transport, ffi)
  local Words = ffi.typeof("uint32_t[?]")
  local copy_from_address = ffi.C[PREFIX .. "copy_from_address"]
  local is_little_endian = ffi.abi("le")
  local floats_of, doubles_of = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

  function transport.buffer(words)
    local buffer = Words(words)
    floats_of[buffer], doubles_of[buffer] = ffi.cast("float *", buffer), ffi.cast("double *", buffer)
    return buffer
  end

  function transport.first_u32(buffer)
    return buffer[0]
  end

  transport.read_string = ffi.string

  function transport.put_floats(buffer, a, b, c, d, e, f, g, h, i, j, k)
    local to = floats_of[buffer]
    to[0], to[1], to[2], to[3], to[4], to[5] = real(a), real(b), real(c), real(d), real(e), real(f)
    to[6], to[7], to[8], to[9], to[10] = real(g), real(h), real(i), real(j), real(k)
  end

  function transport.copy_borrowed(buffer, pointer, words)
    if words == 0 then return end
    -- Reading a pointer as a pointer makes garbage, so an address that a number can hold travels as one.
    if is_little_endian and pointer[1] < 2 ^ 21 then
      copy_from_address(buffer, pointer[0] + pointer[1] * 2 ^ 32, words * 4)
    else
      ffi.copy(buffer, ffi.cast("void **", pointer)[0], words * 4)
    end
  end

  -- Each type has a loop of its own, which the JIT compiles for that type.
  function transport.read_u32(buffer, first, stride, count, list)
    for i = 0, count - 1 do list[i + 1] = buffer[first + i * stride] end
  end

  function transport.read_u64(buffer, first, stride, count, list)
    local low, high = first, first + 1
    if not is_little_endian then low, high = high, low end
    for i = 0, count - 1 do list[i + 1] = buffer[low + i * stride] + buffer[high + i * stride] * 2 ^ 32 end
  end

  function transport.read_f32(buffer, first, stride, count, list)
    local floats = floats_of[buffer]
    for i = 0, count - 1 do list[i + 1] = floats[first + i * stride] end
  end

  function transport.read_f64(buffer, first, stride, count, list)
    local doubles, start, step = doubles_of[buffer], first / 2, stride / 2
    for i = 0, count - 1 do list[i + 1] = doubles[start + i * step] end
  end

  local band = package.loaded.bit.band
  function transport.read_items(buffer, first, stride, count, list, items)
    for i = 0, count - 1 do list[i + 1] = items[band(buffer[first + i * stride], INDEX_MASK)] end
  end

  function transport.write_u32(buffer, first, stride, count, list)
    for i = 0, count - 1 do buffer[first + i * stride] = list[i + 1] end
  end

  function transport.write_u64(buffer, first, stride, count, list)
    local low, high = first, first + 1
    if not is_little_endian then low, high = high, low end
    for i = 0, count - 1 do
      buffer[low + i * stride], buffer[high + i * stride] = list[i + 1] % 2 ^ 32, math.floor(list[i + 1] / 2 ^ 32)
    end
  end

  function transport.write_f32(buffer, first, stride, count, list)
    local floats = floats_of[buffer]
    for i = 0, count - 1 do floats[first + i * stride] = real(rawget(list, i + 1)) end
  end
end

---@param transport table
---@param ffi table
---@param is_tracked fun(handle: cullis.Handle, id: integer): boolean
local function add_update_reader(transport, ffi, is_tracked)
  local band, fields, STRIDE = package.loaded.bit.band, UPDATE.fields, UPDATE.words
  local ID, DT, FLAGS, BAND = fields.id.word, fields.dt.word, fields.flags.word, fields.band.word
  local DISTANCE, SIZE = fields.distance.word, fields.screen_size.word

  function transport.update_reader(handle, batch, items, states, pull)
    local floats, doubles, position, count = ffi.cast("float *", batch), ffi.cast("double *", batch), 0, 0
    local function next_update(step)
      if position == count then
        position, count = 0, pull(step)
        if count == 0 then return nil end
      end
      local at = position * STRIDE
      position = position + 1
      local id = batch[at + ID]
      -- A tail call, as a loop here would keep the JIT from compiling the user's.
      if not is_tracked(handle, id) then return next_update(step) end
      return items[band(id, INDEX_MASK)], doubles[(at + DT) / 2], floats[at + DISTANCE], floats[at + SIZE],
        batch[at + BAND], states[band(batch[at + FLAGS], KNOWN_FLAGS) + 1]
    end
    return next_update, function()
      local rest = count - position
      count = position
      return rest
    end
  end
end

---Raises an error if the file is not a library that can serve.
---@param ffi table
---@param path string
---@return cullis.Transport
local function open(ffi, path)
  local library = ffi.load(path)
  local transport = { name = "ffi", version = library[PREFIX .. "library_version"]() }
  local mismatch = version.mismatch(transport.version)
  if mismatch then error(mismatch, 0) end
  for name in pairs(abi.calls) do
    transport[name] = library[PREFIX .. name]
  end

  local object_move = transport.object_move
  function transport.object_move(handle, id, x, y, z)
    local status = object_move(handle, id, real(x), real(y), real(z))
    return status
  end

  local object_move_2d = transport.object_move_2d
  function transport.object_move_2d(handle, id, x, y)
    local status = object_move_2d(handle, id, real(x), real(y))
    return status
  end

  -- As a closure over `library`, this keeps it loaded for as long as any world lives.
  local function free(handle)
    library[PREFIX .. "world_destroy"](handle)
  end

  function transport.create(config)
    local created = ffi.new("void *[1]")
    local status = library[PREFIX .. "world_create"](config, created)
    return ffi.gc(created[0], free), status
  end

  function transport.destroy(handle)
    free(ffi.gc(handle, nil))
  end

  function transport.last_error(handle)
    return ffi.string(library[PREFIX .. "world_last_error"](handle))
  end

  function transport.status_message(status)
    return ffi.string(library[PREFIX .. "status_message"](status))
  end

  transport.is_recording = library[PREFIX .. "world_is_recording"]
  add_buffers(transport, ffi)
  add_update_reader(transport, ffi, library[PREFIX .. "object_is_tracked"])
  return transport
end

---@param notes string[] Gets a line for each place that was tried in vain.
---@param bundled string? The library that came with these files.
---@return cullis.Transport?
local function load(notes, bundled)
  -- Not a literal in a `require`, which Defold would try to bundle as a file.
  local has_ffi, ffi = pcall(require, "ffi")
  if not has_ffi then
    notes[#notes + 1] = "the FFI: this Lua has none"
    return nil
  end
  declare(ffi)
  for _, path in ipairs(library_paths(ffi, bundled)) do
    local is_open, result = pcall(open, ffi, path)
    if is_open then return result end
    local reason = tostring(result):gsub("^.-%.lua:%d+: ", "")
    notes[#notes + 1] = reason:find(path, 1, true) and reason or path .. ": " .. reason
  end
  return nil
end

return { load = load }
