[(body) (arguments) (parameters) (list) (methods) (long_string)] @fold
