# Checks that cannot run against a product. One that starts to pass is reported, so this list cannot go stale.
server:
  # These call the suite's own diagnostic tools, such as `test_missing_capability`.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
