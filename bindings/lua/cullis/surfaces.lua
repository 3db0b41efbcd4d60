-- Occluders that are meshes or heightfields.
-- Their lists go through buffers of their own, since the shared ones would keep a level's size for good.

local check = require("cullis.check")
local scratch = require("cullis.scratch")
local transport = require("cullis.transport")

---@class cullis.World
local World = require("cullis.class")

local floats, number = scratch.floats, scratch.number
local INDEX_SIZE = 4

---@param matrix? number[]
---@return cullis.Buffer? buffer Nil for the identity.
local function put_matrix(matrix)
  if matrix == nil then return nil end
  check.type("matrix", matrix, "table")
  if #matrix ~= 16 then check.raise("matrix must be a flat list of 16 numbers (got %d)", #matrix) end
  transport.write_f32(floats, 0, 1, 16, matrix)
  return floats
end

---@param world cullis.World
---@param matrix? number[]
local function failed(world, matrix)
  if matrix then check.elements("matrix", matrix, 16) end
  check.failed(world)
end

---@param name string
---@param list number[]
---@return cullis.Buffer
local function new_floats(name, list)
  -- The transport would make anything else a NaN, which in a heightfield is a hole.
  for i = 1, #list do
    local value = rawget(list, i)
    if type(value) ~= "number" then check.number(("%s[%d]"):format(name, i), value) end
  end
  local buffer = transport.buffer(#list)
  transport.write_f32(buffer, 0, 1, #list, list)
  return buffer
end

---@param indices integer[]
---@param vertex_count integer
---@return cullis.Buffer
local function new_indices(indices, vertex_count)
  local from_zero = {}
  for i = 1, #indices do
    local index = indices[i]
    if type(index) ~= "number" or index < 1 or index > vertex_count or index % 1 ~= 0 then
      check.raise("indices[%d] must be a vertex's number, from 1 to %d (got %s)", i, vertex_count, check.show(index))
    end
    from_zero[i] = index - 1
  end
  local buffer = transport.buffer(#indices)
  transport.write_u32(buffer, 0, 1, #indices, from_zero)
  return buffer
end

---@param name string
---@param list any
---@param noun string What three of its numbers make.
---@return integer count
local function count_triples(name, list, noun)
  check.list(name, list)
  if #list % 3 ~= 0 then check.raise("%s must have 3 numbers for each %s (got %d in all)", name, noun, #list) end
  return math.floor(#list / 3)
end

---Copies triangles, each opaque from both sides. They need not be closed or welded.
---@param item any
---@param vertices number[] For each vertex: x, y, z.
---@param indices integer[] For each triangle: the numbers of three vertices, from 1.
---@param matrix? number[] The 16 numbers of an affine, column-major matrix. Default: the identity.
function World:add_occluder_mesh(item, vertices, indices, matrix)
  local handle = check.handle(self)
  self._occluders:check_new(item)
  local count = count_triples("vertices", vertices, "vertex")
  count_triples("indices", indices, "triangle")
  local points, corners = new_floats("vertices", vertices), new_indices(indices, count)
  local placement = put_matrix(matrix)
  if transport.occluder_add_mesh(handle, points, 0, count, corners, INDEX_SIZE, #indices, placement, number) ~= 0 then
    -- The library would give the vertex's number, and not its place in the flat list.
    for i, value in ipairs(vertices) do
      if value - value ~= 0 then check.finite(("vertices[%d]"):format(i), value) end
    end
    failed(self, matrix)
  end
  self._occluders:add(item, transport.first_u32(number))
end

---Copies a terrain, which is solid below. It hides nothing from an eye below its surface.
---@param item any
---@param heights number[] Before the matrix, `heights[z * columns + x + 1]` is the y at x, z. NaN makes a hole.
---@param columns integer
---@param rows integer
---@param matrix? number[] The 16 numbers of an affine, column-major matrix. Default: the identity.
function World:add_occluder_heightfield(item, heights, columns, rows, matrix)
  local handle = check.handle(self)
  self._occluders:check_new(item)
  check.list("heights", heights)
  columns, rows = check.count("columns", columns), check.count("rows", rows)
  if #heights ~= columns * rows then
    check.raise("heights must have a number for each of %.0f columns by %.0f rows (got %d)", columns, rows, #heights)
  end
  local samples = new_floats("heights", heights)
  if transport.occluder_add_heightfield(handle, samples, 0, columns, rows, put_matrix(matrix), number) ~= 0 then
    failed(self, matrix)
  end
  self._occluders:add(item, transport.first_u32(number))
end

---Replaces the matrix of a mesh or a heightfield.
---@param item any
---@param matrix? number[] The 16 numbers of an affine, column-major matrix. Default: the identity.
function World:set_occluder_transform(item, matrix)
  local handle = check.handle(self)
  if transport.occluder_set_transform(handle, self._occluders:id(item), put_matrix(matrix)) ~= 0 then
    failed(self, matrix)
  end
end
