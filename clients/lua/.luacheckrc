std = "min"
max_line_length = 120
-- Roblox requires modules by instance, through `script`.
read_globals = { "script" }

files["logic_cells/init.lua"] = { read_globals = { "love" } }
files["logic_cells/love.lua"] = { std = "+love" }
files["logic_cells/roblox.lua"] = { read_globals = { "game", "task" } }
files["logic_cells/defold.lua"] = { read_globals = { "http", "socket", "sys", "timer" } }
files["logic_cells/solar2d.lua"] = { read_globals = { "network", "system", "timer" } }
files["arena"] = { std = "luajit+love" }
files["tests"] = { std = "max+love", allow_defined_top = true, ignore = { "131" } }
