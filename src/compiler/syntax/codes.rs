//! The kinds of syntax fault.

use crate::compiler::diagnostic::{Code, codes};

codes! {
    UNEXPECTED = "E0101", "unexpected here",
        "The scenario does not follow the grammar at this place. The message says what could stand there.",
        "missing on when x > 1";
    UNCLOSED_QUOTE = "E0102", "unclosed quote",
        "A string in double quotes ends on its own line, and one of several lines goes in triple quotes. A \
        column's name in backticks ends with a backtick.",
        "set(\"unknown) on x";
    UNCLOSED_BRACKET = "E0103", "unpaired bracket",
        "Each `(`, `[` and `{` needs its own closing bracket, and each closing bracket its opening one.",
        "scale(2 on x";
    BROKEN_LINE = "E0104", "line does not continue",
        "A statement ends with its line. It goes on inside `( )` and `[ ]`, after a comma, `:`, `=`, `=>` or \
        a binary operator, and when the next line starts with `and`, `or`, `else`, `on`, `for` or `until`. A \
        line that starts with `when` or `{` begins a new block.",
        "missing on x\n  when chance(10%)";
    MISPLACED = "E0105", "in the wrong place",
        "Declarations, defs, tests and `split` stand at the top level of a file. A `stream` stands directly \
        in `split`, and a branch of `one of` is a rule, a block or another `one of`.",
        "when x > 1 {\n  seed 42\n}";
    FOREIGN_OPERATOR = "E0106", "another language's spelling",
        "Conditions follow `when`, compare with `==` and `!=`, and combine with `and`, `or` and `not`. An \
        argument is named with `:`, and a comment starts with `#`.",
        "missing on x when x = 1";
    QUOTES = "E0107", "wrong or missing quotes",
        "Text goes in straight double quotes. A column is a bare word, or any name in backticks.",
        "set('unknown') on x";
    RESERVED_WORD = "E0108", "reserved word",
        "The reserved words are all, and, any, between, each, else, except, false, for, in, is, not, null, \
        of, on, or, pi, to, true, until and when. A column of such a name goes in backticks; a statement, \
        stream or def needs another name.",
        "missing on to";
    BACKTICKS = "E0109", "column needs backticks",
        "A bare column is made of letters, digits and `_`, and does not start with a digit. Any other name \
        goes in backticks, with a backtick in it doubled.",
        "missing on PM2.5";
    BAD_UNIT = "E0110", "misspelt unit",
        "A duration is a number followed at once by `ms`, `s`, `min`, `h`, `d` or `w`. Months and years have \
        no fixed length, and so no unit.",
        "delay(15m)";
    BAD_NUMBER = "E0111", "malformed number",
        "Numbers look like `12`, `100_000`, `1.5`, `2e-3` or `10%`, with a digit on each side of a point or \
        `_`. A duration has exactly one unit.",
        "scale(.5) on x";
    NUMBER_RANGE = "E0112", "number out of range",
        "A whole number has 64 bits and a sign, a seed 64 bits and no sign, and a float is a finite 64-bit \
        one.",
        "offset(9223372036854775808) on x";
    BAD_DURATION = "E0113", "impossible duration",
        "A duration is a whole number of microseconds, up to about 292,000 years.",
        "delay(0.0001ms)";
    BAD_TIME = "E0114", "impossible date or time",
        "A time is a date such as `2016-02-27`, or a date with a clock time and perhaps an offset, such as \
        `2016-02-27T13:00:00.5+02:00`. A clock time runs from `00:00` to `23:59:59`. Both are whole \
        microseconds.",
        "missing on x when @time > 2015-02-29";
    BAD_ESCAPE = "E0115", "unknown escape",
        "In a string, a backslash starts one of `\\\"`, `\\\\`, `\\n`, `\\r` and `\\t`. Double it to mean a \
        backslash, as in a regular expression, or use triple quotes, which have no escapes.",
        "missing on x when matches(text(x), \"\\d+\")";
    ARGUMENT_ORDER = "E0116", "argument needs a name",
        "Arguments go by position first, and then by name.",
        "noise(sigma: 1, 0) on x";
    CHAINED_COMPARISON = "E0117", "chained comparison",
        "A comparison has two sides. For a range, write `x between 1 and 5` or `1 < x and x < 5`.",
        "missing on x when 1 < x < 5";
    TOO_DEEP = "E0118", "nested too deeply",
        "Blocks nest at most 128 levels deep, and each `else` of a chain is a level. An expression has at \
        most 128 levels too, where each pair of brackets and each operator of a chain is one. Name its parts \
        with `let`, or test against a list with `in`.",
        "";
    TOO_LARGE = "E0119", "file too large",
        "A scenario's file holds at most 4 MiB. A larger one is usually the data, given in the scenario's \
        place.",
        "";
}
