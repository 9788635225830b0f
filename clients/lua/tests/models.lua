-- Models of the engines that cannot be installed here: their HTTP, timer and storage calls, on real sockets.
-- Each takes the sockets and a folder for saves, and gives the client from that engine's adapter.

local models = {}

local function send(network, url, method, headers, body, timeout, done)
  assert(method == "POST" and type(body) == "string")
  return network.post({ url = url, headers = headers, body = body, timeout = timeout }, done)
end

function models.defold(network, saves)
  _G.socket = require("socket")
  _G.timer = { delay = function(seconds, repeats, action) network.after(seconds, action); assert(not repeats) end }
  _G.sys = {
    get_config_string = function() return "game" end,
    get_save_file = function(application, name) return saves .. application .. "-" .. name end,
  }
  _G.http = {
    request = function(url, method, callback, headers, body, options)
      send(network, url, method, headers, body, options.timeout, function(status, text)
        callback({}, 1, { status = status or 0, response = status and text or "", error = not status and text or nil })
      end)
    end,
  }
  return require("logic_cells.defold")
end

function models.solar2d(network, saves)
  local started = network.now()
  _G.timer = { performWithDelay = function(milliseconds, listener) network.after(milliseconds / 1000, listener) end }
  _G.system = {
    DocumentsDirectory = saves,
    getTimer = function() return (network.now() - started) * 1000 end,
    pathForFile = function(name, folder) return folder .. name end,
  }
  _G.network = {
    cancel = function(id) id() end,
    request = function(url, method, listener, params)
      return send(network, url, method, params.headers, params.body, params.timeout, function(status, text)
        listener({ isError = not status, status = status or -1, response = text })
      end)
    end,
  }
  return require("logic_cells.solar2d")
end

local function resume(thread, ...)
  local ok, cause = coroutine.resume(thread, ...)
  assert(ok, cause)
end

-- Roblox's services yield the calling thread, and throw when they fail.
local function roblox_services(network, saves)
  local function yield_until(start)
    local thread = coroutine.running()
    start(function(...) resume(thread, ...) end)
    return coroutine.yield()
  end
  local function opened(key, mode)
    assert(#key <= 50)
    yield_until(function(done) network.after(0, done) end)
    return io.open(saves .. key, mode)
  end

  local store, HttpService = {}, {}
  function store.GetAsync(_, key)
    local file = opened(key, "r")
    return file and file:read("a")
  end
  function store.SetAsync(_, key, text)
    opened(key, "w"):write(text):close()
  end
  function HttpService.RequestAsync(_, fields)
    local status, body = yield_until(function(done)
      send(network, fields.Url, fields.Method, fields.Headers, fields.Body, 30, done)
    end)
    return { StatusCode = assert(status, "HttpError: NetFail"), Body = body }
  end
  return { HttpService = HttpService, DataStoreService = { GetDataStore = function() return store end } }
end

-- Modules are instances, required through `script`, and have no files and no environment.
function models.roblox(network, saves)
  local services, loaded = roblox_services(network, saves), {}
  local globals = {
    game = { GetService = function(_, name) return services[name] end },
    os = { time = os.time, clock = network.now },
    task = {},
  }
  for name in ("assert error getmetatable ipairs math next pairs pcall print select setmetatable string table "
    .. "tonumber tostring type"):gmatch("%S+") do
    globals[name] = _G[name]
  end
  function globals.task.delay(seconds, action)
    network.after(seconds, function() resume(coroutine.create(action)) end)
  end
  function globals.task.defer(action)
    globals.task.delay(0, action)
  end

  local function instance(path, parent)
    return setmetatable({ path = path, Parent = parent }, {
      __index = function(self, name) return instance(path .. "." .. name, self) end,
    })
  end
  function globals.require(module)
    local path = assert(module.path, "Roblox requires an instance")
    if not loaded[path] then
      local environment = setmetatable({ script = module }, { __index = globals })
      loaded[path] = assert(loadfile(package.searchpath(path, package.path), "t", environment))()
    end
    return loaded[path]
  end
  return globals.require(instance("logic_cells").roblox)
end

return models
