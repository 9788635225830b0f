-- For wrk: posts one body with one key, and ends with a line of JSON. Usage: wrk -s post.lua URL -- KEY BODY

function init(arguments)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = "Bearer " .. arguments[1]
  wrk.body = arguments[2]
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.write + errors.status
  local line = '{"rate": %f, "p50": %d, "p99": %d, "failed": %d}'
  print(line:format(summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99), failed))
end
