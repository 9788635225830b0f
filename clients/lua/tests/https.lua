-- A model of LÖVE's module `https`: the same blocking call, made over plain HTTP.

local http, ltn12 = require("socket.http"), require("ltn12")

local https = {}

function https.request(url, options)
  local parts = {}
  options.headers["Content-Length"] = #options.data
  local ok, status = http.request({
    url = url:gsub("^https:", "http:"), method = options.method, headers = options.headers,
    source = ltn12.source.string(options.data), sink = ltn12.sink.table(parts),
  })
  return ok and status or 0, table.concat(parts)
end

return https
