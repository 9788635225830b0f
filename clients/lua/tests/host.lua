-- Plays a scene in plain Lua, or with the adapter that the argument names on a model of its engine.

local frame = require("tests.scenes")(function()
  if arg[1] == "plain" then
    local client = require("logic_cells")
    return client, client.update
  end
  local network = require("logic_cells.core.sockets")(function() return { "127.0.0.1" } end)
  local client = require("tests.models")[arg[1]](network, os.getenv("HOME") .. "/")
  client.url = os.getenv("CELLS_URL")
  return client, network.update
end)

repeat until frame()
