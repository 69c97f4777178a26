[(body) (arguments) (parameters) (list) (methods) (parenthesized_expression)] @indent.begin

; The further lines of an entry.
[(rule) (guard) (let) (param) (time) (key) (setting) (set) (expect) (step) (task) (compare)] @indent.begin

["}" ")" "]"] @indent.branch @indent.end

[(long_string) (quoted_name)] @indent.auto
