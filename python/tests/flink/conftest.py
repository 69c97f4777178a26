from importlib.util import find_spec

# PyFlink needs older libraries than the other tests, so `.ci/flink` runs these in an environment of their own.
collect_ignore_glob = [] if find_spec("pyflink") else ["*"]
