-- Logic Cells for Defold. Requests and timers belong to the script that starts them, so call from one that lasts.

local engine = { now = socket.gettime }

function engine.after(seconds, action)
  timer.delay(seconds, false, function() action() end)
end

function engine.post(request, done)
  http.request(request.url, "POST", function(_, _, response)
    if response.status > 0 then
      done(response.status, response.response)
    else
      done(nil, response.error or "no connection")
    end
  end, request.headers, request.body, { timeout = request.timeout, ignore_cache = true })
end

require("logic_cells.core.files")(engine, function(name)
  return sys.get_save_file(sys.get_config_string("project.title"), name)
end)

return require("logic_cells.core.client")(engine)
