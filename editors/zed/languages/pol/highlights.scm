; Made by tree-sitter/generate.mjs.

(comment) @comment

[(string) (long_string)] @string
(escape_sequence) @string.escape
[(integer) (float) (percent) (duration) (clock) (timestamp)] @number
(boolean) @boolean
[(null) (pi)] @constant.builtin

(variable) @variable
(context) @variable.special
(column) @property
(parameter name: (variable) @variable.parameter)
(def columns: (variable) @variable.parameter)
(argument name: (identifier) @variable.parameter)
(type name: (identifier) @type.builtin)

(rule error: (identifier) @function.special)
(def name: (identifier) @function)
(call function: (identifier) @function.call)
(method name: (identifier) @function.call)

(label name: (identifier) @label)
(stream name: (identifier) @label)
(prepare name: (identifier) @label)
(experiment name: (identifier) @label)
(compare name: (identifier) @label)

[
  "seed" "param" "schema" "input" "time" "zone" "key" "id" "span" "order" "by" "arrival" "split" "stream" "let"
  "on" "each" "any" "to" "of" "all" "numeric" "text" "except" "rows"
  "test" "data" "set" "expect" (snapshot)
  "prepare" "window" "slide" "dedupe" "reorder" "upsample" "require" "detect" "repair" "fill"
  "experiment" "vary" "repeat" "predict" "classify" "forecast" "from" "with" "compare" "pollute"
  "horizon" "lags" "buffer" (lookahead)
] @keyword
(setting name: (identifier) @keyword)
(pollute part: (identifier) @keyword)
"def" @keyword.function
"import" @keyword.import
["when" "else" "otherwise" "one"] @keyword.conditional
(choice "of" @keyword.conditional)
["for" "until"] @keyword.repeat
["and" "or" "not" "between" "in" "is"] @keyword.operator

["==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "=" "=>"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";"] @punctuation.delimiter
