-- Derives from include/cullis.h all that the binding knows of the C interface, so that a new setting needs no edit.
-- Run it from the project's root with any Lua. With --check it writes nothing, and fails if a file is out of date.

local NOTICE = "Made by bindings/lua/generate.lua from include/cullis.h; do not edit."

-- Each transport has its own code for the first seven, and Lua is offered no callbacks.
local NOT_MIRRORED = {
  library_version = true,
  status_message = true,
  world_create = true,
  world_destroy = true,
  world_last_error = true,
  world_is_recording = true,
  object_is_tracked = true,
  library_set_allocator = true,
  world_set_clock = true,
  world_set_job_system = true,
}

-- The prefix of the constants that go into a struct's `flags`.
local FLAGS_OF = { WorldConfig = "WORLD_", ObjectOptions = "OBJECT_", ViewConfig = "VIEW_", LayerConfig = "LAYER_" }

-- Fields that mean nothing in Lua, and those that the Lua layer gives a form of its own.
local HIDDEN = { struct_size = true, reserved = true, reserved2 = true, user_data = true, flags = true }
local LUA_TYPES = { layer = "string", layers = "cullis.Layers" }

local KINDS = { uint32_t = "u32", uint64_t = "u64", float = "f32", double = "f64" }
local WORDS = { u32 = 1, f32 = 1, u64 = 2, f64 = 2 }
local C_TYPES = { u32 = "uint32_t", f32 = "float", f64 = "double" }

---@param path string
---@return string?
local function read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return (text:gsub("\r", ""))
end

local header = assert(read("include/cullis.h"), "run this from the project's root")

for alias in header:gmatch("typedef uint32_t (%w+);") do
  KINDS[alias] = "u32"
end

---Calls `visit` with each line of code and the comment above it.
---@param text string
---@param visit fun(line: string, comment: string)
local function each_line(text, visit)
  local comment = {}
  for line in text:gmatch("([^\n]*)\n") do
    local words = line:match("^%s*// ?(.*)")
    if words then
      comment[#comment + 1] = words
    else
      visit(line, table.concat(comment, " "))
      comment = {}
    end
  end
end

local constants, structs, functions = {}, {}, {}

each_line(header, function(line, comment)
  local name, value = line:match("^#define CULLIS_([%w_]+) (%d%S*)$")
  if name then constants[#constants + 1] = { name = name, value = value, comment = comment } end
end)

for name, body in header:gmatch("typedef struct Cullis(%w+) {\n(.-)}") do
  local struct = { name = name, words = 0, fields = {}, flags = {} }
  each_line(body, function(line, comment)
    local c_type, field, length = line:match("([%w_]+) ([%w_]+)%[?(%d*)")
    local kind = assert(KINDS[c_type], "a field has an unknown type: " .. line)
    table.insert(struct.fields, { name = field, kind = kind, word = struct.words, comment = comment })
    -- The header has no implicit padding.
    struct.words = struct.words + WORDS[kind] * (tonumber(length) or 1)
  end)
  for _, constant in ipairs(FLAGS_OF[name] and constants or {}) do
    local flag = constant.name:match("^" .. FLAGS_OF[name] .. "(.*)")
    if flag then
      table.insert(struct.flags, { name = flag:lower(), bit = constant.value, comment = constant.comment })
    end
  end
  structs[#structs + 1] = struct
end

for name, list in header:gmatch("\nCullisStatus cullis_([%w_]+)(%b());") do
  if not NOT_MIRRORED[name] then
    local call = { name = name, ffi = {}, c = {} }
    for parameter in list:sub(2, -2):gmatch("[^,]+") do
      local c_type = parameter:match("^%s*(.-)%s*[%w_]+$")
      local at = #call.c + 1
      if c_type:find("CullisWorld %*$") then
        call.ffi[at], call.c[at] = "void *", ("WORLD(%d)"):format(at)
      elseif c_type:find("%*$") then
        call.ffi[at], call.c[at] = "void *", ("BUFFER(%d, %s)"):format(at, c_type)
      else
        local kind = assert(KINDS[c_type], "a parameter has an unknown type: " .. parameter)
        call.ffi[at], call.c[at] = C_TYPES[kind] or "uint64_t", ("%s(%d)"):format(kind:upper(), at)
      end
    end
    functions[#functions + 1] = call
  end
end

---@alias cullis.Emit fun(format: string, ...: any)

---@param emit cullis.Emit
local function emit_abi(emit)
  emit("-- %s\n\nreturn {", NOTICE)
  for _, constant in ipairs(constants) do
    emit("  %s = %s,", constant.name, constant.value)
  end
  emit("\n  -- Sizes and places are in words of four bytes.")
  for _, struct in ipairs(structs) do
    emit("  %s = {\n    words = %d,\n    fields = {", struct.name, struct.words)
    for _, field in ipairs(struct.fields) do
      local hidden = HIDDEN[field.name] and ", hidden = true" or ""
      emit('      %s = { kind = "%s", word = %d%s },', field.name, field.kind, field.word, hidden)
    end
    local flags = {}
    for i, flag in ipairs(struct.flags) do
      flags[i] = (" %s = %s"):format(flag.name, flag.bit)
    end
    emit("    },\n    flags = {%s},\n  },", table.concat(flags, ",") .. (flags[1] and " " or ""))
  end
  emit("\n  -- The parameters of the calls that return a status, for the FFI.\n  calls = {")
  for _, call in ipairs(functions) do
    emit('    %s = "%s",', call.name, table.concat(call.ffi, ", "))
  end
  emit("  },\n}")
end

---@param emit cullis.Emit
local function emit_calls(emit)
  emit("// %s\n// cullis_lua.c includes this twice, and defines the macros.\n", NOTICE)
  for _, call in ipairs(functions) do
    emit("CALL(%s, (%s))", call.name, table.concat(call.c, ", "))
  end
end

---@param emit cullis.Emit
local function emit_types(emit)
  emit("---@meta\n-- %s", NOTICE)
  for _, struct in ipairs(structs) do
    if struct.fields[1].name == "struct_size" then
      local optional = FLAGS_OF[struct.name] and "?" or ""
      emit("\n---@class cullis.%s", struct.name)
      for _, field in ipairs(struct.fields) do
        if LUA_TYPES[field.name] then
          emit("---@field %s%s %s", field.name, optional, LUA_TYPES[field.name])
        elseif not HIDDEN[field.name] then
          emit("---@field %s%s number %s", field.name, optional, field.comment)
        end
      end
      for _, flag in ipairs(struct.flags) do
        emit("---@field %s? boolean %s", flag.name, flag.comment)
      end
    end
  end
end

local outputs = {
  ["bindings/lua/cullis/abi.lua"] = emit_abi,
  ["bindings/lua/cullis/types.lua"] = emit_types,
  ["bindings/lua/src/cullis_lua_calls.h"] = emit_calls,
}
for path, produce in pairs(outputs) do
  local lines = {}
  produce(function(format, ...) lines[#lines + 1] = format:format(...) .. "\n" end)
  local text = table.concat(lines)
  if arg[1] == "--check" then
    assert(read(path) == text, path .. " is out of date; run: lua bindings/lua/generate.lua")
  else
    local file = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:close())
  end
end
