-- A connection: the methods that a game calls, and the queue that sends them one at a time, in order.

local json = script and require(script.Parent.json) or require("logic_cells.core.json")
local post = script and require(script.Parent.post) or require("logic_cells.core.post")
local watch = script and require(script.Parent.watch) or require("logic_cells.core.watch")

local NO_CREDITS_SECONDS = 30
local NO_IDENTITY_SECONDS = 5
local MAX_QUEUE = 10000

local Connection = {}
Connection.__index = Connection

local function copy(fields)
  local result = json.object()
  for name, value in pairs(fields or {}) do
    result[name] = value
  end
  return result
end

-- Prints a failure, but not the same one in every frame.
local function printer()
  local last
  return function(failure)
    if tostring(failure) ~= last then
      last = tostring(failure)
      print("logic_cells: " .. last)
    end
  end
end

function Connection.new(engine, identity, options)
  local self = setmetatable({
    _engine = engine, _identity = identity, _options = options, _on_error = options.on_error or printer(),
    _queue = {}, _first = 1, _last = 0, _watches = {}, _keys = 0,
  }, Connection)
  -- Unique to this run, without disturbing the game's own random numbers.
  self._run = ("%d-%.6f-%.6f-%s"):format(os.time(), engine.now(), os.clock(), tostring(self):match("%x+$"))
  self:_advance()
  return self
end

-- Seconds for which calls still fail locally.
function Connection:_held_for()
  return self._hold and math.max(0, self._hold.ends - self._engine.now()) or 0
end

function Connection:_hold_off(seconds, failure)
  self._hold = { ends = self._engine.now() + seconds, failure = failure }
end

function Connection:_key()
  return self._options.key or self._identity.key
end

function Connection:_request(tool, arguments)
  self._keys = self._keys + 1
  local name = tool:gsub("[^%w._-]", function(byte) return ("%%%02X"):format(byte:byte()) end)
  return {
    url = self._identity.url .. "/v1/tools/" .. name,
    body = json.encode(arguments),
    idempotency_key = not arguments.idempotency_key and self._run .. "-" .. self._keys or nil,
    timeout = self._options.timeout + (tonumber(arguments.wait) or 0),
    deadline = self._engine.now() + self._options.patience,
  }
end

function Connection:_send(request, done)
  request.token = self:_key()
  return post.send(self._engine, request, function(reply, failure)
    if failure and failure.code == "insufficient_credits" then
      self:_hold_off(NO_CREDITS_SECONDS, failure)
    end
    done(reply, failure)
  end)
end

function Connection:_deliver(callback, reply, failure)
  if failure then
    self._on_error(failure)
  end
  if callback then
    callback(reply or {}, failure)
  end
end

-- Why a call fails without being sent, if it does.
function Connection:_refusal(request)
  if self._closed then
    return post.failure("cancelled", "the connection is closed")
  elseif self:_held_for() > 0 then
    return self._hold.failure
  elseif self._engine.now() > request.deadline then
    return post.failure("unavailable", "the call was not sent within " .. self._options.patience .. " seconds")
  end
  return nil
end

function Connection:_pop()
  local call = self._queue[self._first]
  self._queue[self._first], self._first = nil, self._first + 1
  return call
end

-- Fails the calls at the front that cannot be sent. Those that their callbacks add wait for the next frame.
function Connection:_refuse()
  local last, thrown = self._last, nil
  while self._first <= last do
    local failure = self:_refusal(self._queue[self._first].request)
    if not failure then
      break
    end
    local ok, cause = pcall(self._deliver, self, self:_pop().callback, nil, failure)
    thrown = thrown or not ok and cause
  end
  self._busy = false
  self:_advance()
  if thrown then
    error(thrown, 0)
  end
end

function Connection:_identify()
  self._identity:get(self._options, function(_, failure)
    if failure then
      self:_hold_off(NO_IDENTITY_SECONDS, failure)
    end
    self._busy = false
    self:_advance()
  end)
end

-- Does the next thing. It calls no callback itself, and the queue moves on before one that may throw.
function Connection:_advance()
  local call = self._queue[self._first]
  if self._busy then
    return
  elseif call and self:_refusal(call.request) then
    self._busy = true
    self._engine.after(0, function() self:_refuse() end)
  elseif not self:_key() and not self._closed and self:_held_for() == 0 then
    self._busy = true
    self:_identify()
  elseif call then
    self._busy = true
    self:_send(call.request, function(reply, failure)
      self:_pop()
      self._busy = false
      self:_advance()
      self:_deliver(call.callback, reply, failure)
    end)
  end
end

-- A call outside the queue, for a long poll. Gives a function that cancels it.
function Connection:_aside(tool, arguments, callback)
  local request = self:_request(tool, arguments)
  local failure = self:_refusal(request)
  if failure then
    return self:_deliver(callback, nil, failure)
  end
  return self:_send(request, function(...) self:_deliver(callback, ...) end)
end

--- Calls any tool. The callback gets `(reply, failure)`, and after a failure the reply is an empty table.
function Connection:call(tool, arguments, callback)
  if type(arguments) == "function" then
    arguments, callback = nil, arguments
  end
  local request = self:_request(tool, copy(arguments))
  if self:pending() >= MAX_QUEUE then
    local failure = post.failure("queue_full", MAX_QUEUE .. " calls are waiting: put a frame's calls in one batch")
    return self._engine.after(0, function() self:_deliver(callback, nil, failure) end)
  end
  self._last = self._last + 1
  self._queue[self._last] = { request = request, callback = callback }
  self:_advance()
end

local function with_results(callback)
  return callback and function(reply, failure) callback(reply.results or {}, failure, reply) end
end

local function goal_arguments(namespace, goal, bindings)
  local arguments = copy(type(goal) == "table" and goal or { prolog = goal })
  arguments.namespace, arguments.bindings = namespace, bindings or arguments.bindings
  return arguments
end

--- Stores a fact or a list of them. The options, which may be left out, are those of `logic.assert`.
function Connection:assert(namespace, facts, options, callback)
  if type(options) == "function" then
    options, callback = nil, options
  end
  local arguments = copy(options)
  arguments.namespace, arguments.facts = namespace, facts
  self:call("logic.assert", arguments, callback)
end

--- Runs a goal: Prolog text, or a table of `logic.query`'s parameters. The callback gets `(rows, failure, reply)`.
function Connection:query(namespace, goal, bindings, callback)
  if type(bindings) == "function" then
    bindings, callback = nil, bindings
  end
  self:call("logic.query", goal_arguments(namespace, goal, bindings), with_results(callback))
end

--- Runs up to twenty operations, all or nothing. The callback gets `(results, failure, reply)`.
function Connection:batch(namespace, ops, callback)
  self:call("logic.batch", { namespace = namespace, ops = ops }, with_results(callback))
end

--- Calls back with `(rows, failure, update)` now and at each change. `options` has `bindings` and `interval`.
function Connection:watch(namespace, goal, callback, options)
  if type(callback) == "table" then
    callback, options = options, { bindings = callback }
  end
  options = options or {}
  local arguments = goal_arguments(namespace, goal, options.bindings and copy(options.bindings))
  return watch(self, arguments, options.interval or self._engine.watch_interval or 0, callback)
end

--- The batteries' tools, called with a dot: `connection:batteries().install(id, namespace, callback)`.
function Connection:batteries()
  return {
    list = function(callback) self:call("batteries.search", {}, callback) end,
    search = function(text, callback) self:call("batteries.search", { query = text }, callback) end,
    describe = function(id, callback) self:call("batteries.describe", { id = id }, callback) end,
    installed = function(namespace, callback) self:call("batteries.installed", { namespace = namespace }, callback) end,
    install = function(ids, namespace, callback)
      ids = type(ids) == "table" and ids or { ids }
      self:call("batteries.install_many", { ids = ids, namespace = namespace }, callback)
    end,
    remove = function(id, namespace, callback)
      self:call("batteries.remove", { id = id, namespace = namespace }, callback)
    end,
  }
end

--- How many calls have not been answered yet.
function Connection:pending()
  return self._last - self._first + 1
end

--- "connecting", "connected", "out_of_credits" or "closed".
function Connection:status()
  if self._closed then
    return "closed"
  elseif not self:_key() then
    return "connecting"
  end
  return self:_held_for() > 0 and "out_of_credits" or "connected"
end

--- Gives up the saved identity, and its cells, for a new one: the way on from `unauthorized`.
function Connection:new_identity()
  self._identity:renew()
  self._hold = nil
  self:_advance()
end

--- Stops the watches, and fails the calls that have not been sent.
function Connection:close()
  self._closed = true
  for handle in pairs(self._watches) do
    handle.stop()
  end
end

return Connection
