-- For wrk: posts one body with one key, and ends with a line of JSON. Usage: wrk -s post.lua URL -- KEY BODY
-- In the body, TURN stands for the request's number, and CELL for one of 32 numbers in turn.

function init(arguments)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = "Bearer " .. arguments[1]
  wrk.body = arguments[2]
  if wrk.body:find("TURN") or wrk.body:find("CELL") then
    local turn = 0
    function request()
      turn = turn + 1
      return wrk.format(nil, nil, nil, (wrk.body:gsub("TURN", turn):gsub("CELL", turn % 32)))
    end
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.write + errors.status
  local line = '{"rate": %f, "p50": %d, "p99": %d, "failed": %d}'
  print(line:format(summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99), failed))
end
