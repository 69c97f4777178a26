[(body) (arguments) (parameters) (list) (methods) (parenthesized_expression)] @indent

; The further lines of an entry.
[(rule) (guard) (let) (param) (time) (key) (setting) (set) (expect) (step) (task) (compare)] @indent

["}" ")" "]"] @outdent
