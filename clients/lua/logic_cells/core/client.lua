-- Makes the module that a game requires, from an adapter to its engine. An adapter has these functions:
--
--   post(request, done)     Sends `request.body` to `request.url` with `request.headers`. Later, and within
--                           `request.timeout` seconds, calls `done(status, body)` or `done(nil, cause, unsent)`,
--                           where `unsent` is true if it knows that. May give a function that aborts it.
--   after(seconds, action)  Calls `action` later.
--   now()                   The time in seconds.
--   load(name, done)        Calls `done(text)`, `done(nil)` if nothing is saved, or `done(nil, cause)`.
--   save(name, text, done)  Calls `done()` or `done(cause)`.
--
-- It may also have `watch_interval`, the least seconds between a watch's requests, and `no_https`, the reason
-- why it cannot reach such an address.

local Connection = script and require(script.Parent.connection) or require("logic_cells.core.connection")
local Identity = script and require(script.Parent.identity) or require("logic_cells.core.identity")
local json = script and require(script.Parent.json) or require("logic_cells.core.json")

local DEFAULTS = { agent_name = "lua", timeout = 15, patience = 30 }

return function(engine)
  local identities = {}
  local client = {
    url = os.getenv and os.getenv("CELLS_URL") or "http://127.0.0.1:7420",
    null = json.null,
    object = json.object,
  }

  --- Returns at once, and connects in the background. Takes an address, or a table of options.
  function client.connect(given)
    local options = setmetatable({}, { __index = DEFAULTS })
    for name, value in pairs(type(given) == "table" and given or { url = given }) do
      options[name] = value
    end
    local url = (options.url or client.url):gsub("/+$", "")
    if not url:match("^https?://[^/%s]+%S*$") then
      error("the server's address must start with http:// or https://, and is " .. url, 2)
    elseif engine.no_https and url:match("^https:") then
      error(engine.no_https, 2)
    elseif options.key and not options.key:match("^[!-~]+$") then
      error("the key is empty, or has a space or a line end in it", 2)
    end
    identities[url] = identities[url] or Identity.new(engine, url)
    return Connection.new(engine, identities[url], options)
  end

  return client
end
