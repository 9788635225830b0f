-- HTTP/1.1 and timers on LuaSocket, with kept connections. Nothing waits: `update` does what can be done now.

local socket = require("socket")

local IDLE_SECONDS = 15

local function fail(cause)
  error({ cause = cause })
end

local function receive(link, pattern)
  local text = ""
  while true do
    local whole, cause, part = link:receive(type(pattern) == "number" and pattern - #text or pattern)
    text = text .. (whole or part)
    if whole or (cause == "closed" and pattern == "*a") then
      return text
    elseif cause ~= "timeout" then
      fail(cause)
    end
    coroutine.yield(link, "read")
  end
end

local function send(link, text)
  local sent = 0
  while sent < #text do
    local all, cause, some = link:send(text, sent + 1)
    sent = all or some
    if cause == "timeout" then
      coroutine.yield(link, "write")
    elseif cause then
      fail(cause)
    end
  end
end

local function receive_chunks(link)
  local chunks = {}
  while true do
    local size = tonumber(receive(link, "*l"):match("^%x+") or fail("a bad chunk"), 16)
    if size == 0 then
      repeat until receive(link, "*l") == ""
      return table.concat(chunks)
    end
    chunks[#chunks + 1] = receive(link, size)
    receive(link, "*l")
  end
end

-- The status, the body, and whether the connection can be used again.
local function receive_response(link)
  local version, status = receive(link, "*l"):match("^HTTP/(1%.%d) (%d%d%d)")
  status = tonumber(status or fail("the reply is not HTTP"))
  local headers = {}
  repeat
    local name, value = receive(link, "*l"):lower():match("^([^:]+):%s*(.-)%s*$")
    headers[name or ""] = value
  until not name
  local kept, length = version == "1.1" and headers.connection ~= "close", tonumber(headers["content-length"] or "")
  if headers["transfer-encoding"] == "chunked" then
    return status, receive_chunks(link), kept
  elseif length then
    return status, length > 0 and receive(link, length) or "", kept
  end
  return status, receive(link, "*a"), false
end

local function request_text(request, authority, path)
  local lines = { "POST " .. path .. " HTTP/1.1", "Host: " .. authority, "Content-Length: " .. #request.body }
  for name, value in pairs(request.headers) do
    lines[#lines + 1] = name .. ": " .. value
  end
  return table.concat(lines, "\r\n") .. "\r\n\r\n" .. request.body
end

-- Connects to the first address that accepts.
local function open(exchange, addresses, port)
  for _, address in ipairs(addresses) do
    local link = (address:find(":") and socket.tcp6 or socket.tcp)()
    if link then
      exchange.link = link
      link:settimeout(0)
      local _, cause = link:connect(address, port)
      while cause == "timeout" and not select(2, socket.select(nil, { link }, 0))[1] do
        coroutine.yield(link, "write")
      end
      if link:getpeername() then
        link:setoption("tcp-nodelay", true)
        return link
      end
      link:close()
    end
  end
  fail(#addresses == 0 and "the name is not known" or "the connection was refused")
end

--- An adapter's `post`, `after` and `now`, and its `update`. `resolve(host)` gives a list of addresses, and may yield.
return function(resolve)
  local engine = { now = socket.gettime }
  local timers, exchanges, idle = {}, {}, {}

  function engine.after(seconds, action)
    local timer, at = { due = engine.now() + seconds, action = action }, #timers + 1
    while at > 1 and timers[at - 1].due > timer.due do
      at = at - 1
    end
    table.insert(timers, at, timer)
  end

  local function kept_link(authority)
    for link, kept in pairs(idle) do
      -- An idle connection that can be read has been closed by the server.
      if engine.now() > kept.ends or socket.select({ link }, nil, 0)[1] then
        idle[link] = nil
        link:close()
      elseif kept.authority == authority then
        idle[link] = nil
        return link
      end
    end
  end

  local function converse(exchange, request)
    local authority, path = request.url:match("^http://([^/]+)(.*)$")
    local host, port = authority:match("^%[(.*)%]") or authority:match("^[^:]*"), authority:match(":(%d+)$")
    exchange.link, exchange.unsent = kept_link(authority), true
    local is_address = host:find(":") or host:match("^[%d.]+$")
    local link = exchange.link or open(exchange, is_address and { host } or resolve(host), tonumber(port or 80))
    exchange.unsent = false
    send(link, request_text(request, authority, path))
    local status, body, kept = receive_response(link)
    if kept then
      idle[link], exchange.link = { authority = authority, ends = engine.now() + IDLE_SECONDS }, nil
    end
    return status, body
  end

  local function drop(exchange)
    if exchanges[exchange] and exchange.link then
      exchange.link:close()
    end
    exchanges[exchange] = nil
  end

  local function finish(exchange, status, body)
    drop(exchange)
    engine.after(0, function() exchange.done(status, body, exchange.unsent) end)
  end

  local function resume(exchange)
    local ok, first, second = coroutine.resume(exchange.routine)
    if not ok then
      finish(exchange, nil, type(first) == "table" and first.cause or first)
    elseif coroutine.status(exchange.routine) == "dead" then
      finish(exchange, first, second)
    elseif engine.now() > exchange.ends then
      finish(exchange, nil, "timed out")
    else
      exchange.wants = second
    end
  end

  --- Runs `work`, which may yield, a little in each update, and passes what it gives to `done`.
  function engine.start(timeout, work, done)
    local exchange = { ends = engine.now() + timeout, done = done }
    exchange.routine = coroutine.create(function() return work(exchange) end)
    exchanges[exchange] = true
    resume(exchange)
    return function() drop(exchange) end
  end

  function engine.post(request, done)
    return engine.start(request.timeout, function(exchange) return converse(exchange, request) end, done)
  end

  local function sleep(seconds)
    local links, wake = { read = {}, write = {} }, timers[1] and timers[1].due or math.huge
    for exchange in pairs(exchanges) do
      wake = math.min(wake, exchange.ends)
      table.insert(links[exchange.wants] or {}, exchange.link)
    end
    socket.select(links.read, links.write, math.max(0, math.min(seconds, wake - engine.now())))
  end

  --- Moves every request on, and runs the callbacks that are due. With `seconds`, first waits that long for news.
  -- Gives whether anything is still under way.
  function engine.update(seconds)
    if seconds then
      sleep(seconds)
    end
    for exchange in pairs(exchanges) do
      resume(exchange)
    end
    -- Counted first, so that a callback that calls again cannot hold up the frame.
    local now = engine.now()
    for _ = 1, #timers do
      if not timers[1] or timers[1].due > now then
        break
      end
      table.remove(timers, 1).action()
    end
    return timers[1] ~= nil or next(exchanges) ~= nil
  end

  return engine
end
