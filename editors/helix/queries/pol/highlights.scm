; Made by tree-sitter/generate.mjs.

(comment) @comment

[(string) (long_string)] @string
(escape_sequence) @constant.character.escape
[(integer) (float) (percent) (duration) (clock) (timestamp)] @constant.numeric
(boolean) @constant.builtin.boolean
[(null) (pi)] @constant.builtin

(variable) @variable
(context) @variable.builtin
(column) @variable.other.member
(parameter name: (variable) @variable.parameter)
(def columns: (variable) @variable.parameter)
(argument name: (identifier) @variable.parameter)
(type name: (identifier) @type.builtin)

(rule error: (identifier) @function.macro)
(def name: (identifier) @function)
(call function: (identifier) @function)
(method name: (identifier) @function)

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
"import" @keyword.control.import
["when" "else" "otherwise" "one"] @keyword.control.conditional
(choice "of" @keyword.control.conditional)
["for" "until"] @keyword.control.repeat
["and" "or" "not" "between" "in" "is"] @keyword.operator

["==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "=" "=>"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";"] @punctuation.delimiter
