-- Logic Cells for Solar2D.

local engine = {}

function engine.now()
  return system.getTimer() / 1000
end

function engine.after(seconds, action)
  timer.performWithDelay(math.max(1, seconds * 1000), function() action() end)
end

function engine.post(request, done)
  local id = network.request(request.url, "POST", function(event)
    done(not event.isError and event.status or nil, event.response)
  end, { headers = request.headers, body = request.body, timeout = math.ceil(request.timeout) })
  return function() network.cancel(id) end
end

require("logic_cells.core.files")(engine, function(name)
  return system.pathForFile(name, system.DocumentsDirectory)
end)

return require("logic_cells.core.client")(engine)
