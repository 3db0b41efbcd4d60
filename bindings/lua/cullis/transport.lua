-- Picks the transport: the module through which the Lua layer reaches the library.

local abi = require("cullis.abi")
local ffi_transport = require("cullis.ffi_transport")
local version = require("cullis.version")

---Zeroed memory that the collector owns. Sizes and places in it are in words of four bytes, from 0.
---@alias cullis.Buffer userdata
---@alias cullis.Handle userdata

---Copies `count` values, `stride` words apart from the word `first`, to or from `list[1]` and onwards.
---@alias cullis.CopyColumn fun(buffer: cullis.Buffer, first: integer, stride: integer, count: integer, list: table)

---A transport also has each call of `abi.calls`, which takes numbers, buffers and a handle, and returns the status.
---Where a float is written, and in the two `object_move` calls, anything that is not a number becomes NaN.
---@class cullis.Transport
---@field name "ffi"|"c"
---@field version integer The CULLIS_VERSION that it offers.
---@field create fun(config: cullis.Buffer?): cullis.Handle, integer The collector destroys a handle that is dropped.
---@field destroy fun(handle: cullis.Handle)
---@field last_error fun(handle: cullis.Handle): string
---@field status_message fun(status: integer): string
---@field is_recording fun(handle: cullis.Handle): boolean
---@field buffer fun(words: integer): cullis.Buffer
---@field first_u32 fun(buffer: cullis.Buffer): integer
---@field read_string fun(buffer: cullis.Buffer, bytes: integer): string
---@field put_floats fun(buffer: cullis.Buffer, ...: number) Up to 11, and the buffer must have room for 11.
---@field copy_borrowed fun(buffer: cullis.Buffer, pointer: cullis.Buffer, words: integer) From where `pointer` points.
---@field read_u32 cullis.CopyColumn
---@field read_u64 cullis.CopyColumn
---@field read_f32 cullis.CopyColumn
---@field read_f64 cullis.CopyColumn
---@field write_u32 cullis.CopyColumn
---@field write_u64 cullis.CopyColumn
---@field write_f32 cullis.CopyColumn
---Reads a column of ids, and gives for each what `at` has for its dense index.
---@field read_items fun(buffer: cullis.Buffer, first: integer, stride: integer, count: integer, list: any[], at: any[])
---Takes a handle, a batch, the items by dense index, names by update flags + 1, and `pull`. The first result is an
---iterator over the batch's objects that still exist; at the end it passes its argument to `pull`, which refills the
---batch and gives the count. The second empties the batch, and says how many updates were not reached.
---@field update_reader fun(...): cullis.NextUpdate, fun(): integer
---@field [string] fun(...): integer

-- Not literals in a `require`, which Defold would try to bundle as files. Only the LÖVE package has the second.
local C_MODULE, BUNDLED = "cullis.native", "cullis.bundled"

local is_given_by_host = package.loaded[C_MODULE] or package.preload[C_MODULE]

---@param notes string[]
---@return string? path Of the library that came with these files, which serves both transports.
local function find_bundled(notes)
  if is_given_by_host then return nil end
  local is_package, locate = pcall(require, BUNDLED)
  if not is_package then return nil end
  local path, problem = locate()
  notes[#notes + 1] = problem
  return path
end

---@param notes string[]
---@param open fun(name: string): cullis.Transport
---@param name string
---@return cullis.Transport?
local function try_c_module(notes, open, name)
  local found, module = pcall(open, name)
  ---@type any
  local problem = module
  if found then problem = version.mismatch(module.version) end
  if not problem then return module end
  notes[#notes + 1] = "the C module: " .. tostring(problem):gsub("\n%s*", "\n    ")
  return nil
end

---@param path string
---@return cullis.Transport
local function open_bundled(path)
  local open, problem = package.loadlib(path, "luaopen_cullis_native")
  if not open then error(path .. ": " .. problem, 0) end
  return open()
end

---@param notes string[] Gets a line for each place that was tried in vain.
---@param bundled string?
---@return cullis.Transport?
local function load_c_module(notes, bundled)
  return bundled and try_c_module(notes, open_bundled, bundled) or try_c_module(notes, require, C_MODULE)
end

local LOADERS = { c = load_c_module, ffi = ffi_transport.load }

---@return string[]
local function preferences()
  if is_given_by_host then return { "c" } end
  local forced = os.getenv("CULLIS_TRANSPORT")
  if forced and forced ~= "" then
    if not LOADERS[forced] then error(('cullis: CULLIS_TRANSPORT must be ffi or c (got %q)'):format(forced), 0) end
    return { forced }
  end
  local jit = package.loaded.jit
  if not jit then return { "c" } end
  -- The interpreter calls through the FFI several times slower than through the C API.
  return jit.status() and { "ffi", "c" } or { "c", "ffi" }
end

local notes = {}
local bundled = find_bundled(notes)
for _, name in ipairs(preferences()) do
  local transport = LOADERS[name](notes, bundled)
  if transport then return transport end
end
error(("cullis: found no library of version %s. Tried:\n  %s"):format(
  version.format(abi.VERSION), table.concat(notes, "\n  ")), 0)
