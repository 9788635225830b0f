-- Logic Cells for LÖVE. Call `update` from `love.update`.

-- These two calls block, so each runs on a thread.
local RESOLVE = [[
  local channel, host = ...
  local addresses = {}
  for index, found in ipairs(require("socket").dns.getaddrinfo(host) or {}) do
    addresses[index] = found.addr
  end
  channel:push(addresses)
]]
local HTTPS = [[
  local channel, url, headers, body = ...
  local status, text = require("https").request(url, { method = "POST", headers = headers, data = body })
  channel:push(status and status > 0 and { status = status, body = text } or { body = text or "no connection" })
]]

local function on_thread(code, ...)
  local channel, thread = love.thread.newChannel(), love.thread.newThread(code)
  thread:start(channel, ...)
  while thread:isRunning() do
    coroutine.yield()
  end
  return channel:pop() or error(thread:getError(), 0)
end

local engine = require("logic_cells.core.sockets")(function(host) return on_thread(RESOLVE, host) end)
local post_plainly = engine.post

if not pcall(require, "https") then
  engine.no_https = "https:// needs the module `https`: LÖVE 12 has it, and for LÖVE 11 it is lua-https"
end

function engine.post(request, done)
  if request.url:match("^http:") then
    return post_plainly(request, done)
  end
  return engine.start(request.timeout, function()
    local response = on_thread(HTTPS, request.url, request.headers, request.body)
    return response.status, response.body
  end, done)
end

function engine.load(name, done)
  -- LÖVE also reads from the game's own folder, where an identity would be shared by every copy.
  if love.filesystem.getRealDirectory(name) ~= love.filesystem.getSaveDirectory() then
    return done(nil)
  end
  local text, cause = love.filesystem.read(name)
  done(text, not text and cause or nil)
end

function engine.save(name, text, done)
  local saved, cause = love.filesystem.write(name, text)
  done(not saved and cause or nil)
end

local client = require("logic_cells.core.client")(engine)

function client.update()
  engine.update()
end

return client
