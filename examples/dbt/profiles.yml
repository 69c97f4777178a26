# The database is in memory, so that several runs can go on at once.
bikes:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: ":memory:"
