-- Logic Cells for Roblox, in a server script. The experience must allow HTTP requests and data stores.

local HttpService = game:GetService("HttpService")
local DataStoreService = game:GetService("DataStoreService")

-- A server may make 500 requests a minute in all.
local engine = { now = os.clock, watch_interval = 0.5 }

function engine.after(seconds, action)
  task.delay(seconds, action)
end

-- Runs a call that yields, and passes on what `pcall` gives.
local function later(work, done)
  task.defer(function() done(pcall(work)) end)
end

function engine.post(request, done)
  local answered = false
  local function answer(status, body)
    if not answered then
      answered = true
      done(status, body)
    end
  end
  engine.after(request.timeout, function() answer(nil, "timed out") end)
  later(function()
    local fields = { Url = request.url, Method = "POST", Headers = request.headers, Body = request.body }
    return HttpService:RequestAsync(fields)
  end, function(ok, response)
    answer(ok and response.StatusCode or nil, ok and response.Body or response)
  end)
end

local function store()
  return DataStoreService:GetDataStore("LogicCells")
end

function engine.load(name, done)
  later(function() return store():GetAsync(name) end, function(ok, text)
    done(ok and text or nil, not ok and text or nil)
  end)
end

function engine.save(name, text, done)
  later(function() store():SetAsync(name, text) end, function(ok, cause) done(not ok and cause or nil) end)
end

return require(script.Parent.core.client)(engine)
