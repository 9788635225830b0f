-- Logic Cells for plain Lua and LuaJIT, on LuaSocket. Call `update` in your loop, or `run` at the end of a script.

local socket = require("socket")

local function resolve(host)
  local addresses = {}
  for index, found in ipairs(socket.dns.getaddrinfo(host) or {}) do
    addresses[index] = found.addr
  end
  return addresses
end

local engine = require("logic_cells.core.sockets")(resolve)
engine.no_https = "plain Lua has no TLS, so the server's address must start with http://"

local client = require("logic_cells.core.client")(engine)
client.update = engine.update
client.save_directory = os.getenv("HOME") or os.getenv("APPDATA") or "."
require("logic_cells.core.files")(engine, function(name) return client.save_directory .. "/." .. name end)

--- Waits until every call is answered and every watch is stopped.
function client.run()
  local busy = client.update()
  while busy do
    busy = client.update(1)
  end
end

return client
