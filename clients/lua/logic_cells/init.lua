-- Logic Cells for LÖVE or plain Lua. Other engines require their own adapter, such as `logic_cells.defold`.

-- The name is put together here, so that Defold does not bundle modules that it lacks.
return require("logic_cells." .. (love and "love" or "plain"))
