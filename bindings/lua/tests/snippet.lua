-- Runs a block from a guide. If it defines a global `update`, that is then called for a few frames.
-- luacheck: read globals update
dofile(arg[1])
for _ = 1, update and 10 or 0 do update(1 / 60) end
