//! The kinds of syntax fault.

use crate::compiler::diagnostic::Code;

pub static CODES: &[&Code] = &[
    &UNEXPECTED,
    &UNCLOSED_QUOTE,
    &UNCLOSED_BRACKET,
    &BROKEN_LINE,
    &MISPLACED,
    &FOREIGN_OPERATOR,
    &QUOTES,
    &RESERVED_WORD,
    &BACKTICKS,
    &BAD_UNIT,
    &BAD_NUMBER,
    &NUMBER_RANGE,
    &BAD_DURATION,
    &BAD_TIME,
    &BAD_ESCAPE,
    &ARGUMENT_ORDER,
    &CHAINED_COMPARISON,
    &TOO_DEEP,
    &TOO_LARGE,
];

pub static UNEXPECTED: Code = Code {
    id: "E0101",
    title: "unexpected here",
    explanation: "The scenario does not follow the grammar at this place. The message says what could stand there.",
    example: "missing on when x > 1",
};

pub static UNCLOSED_QUOTE: Code = Code {
    id: "E0102",
    title: "unclosed quote",
    explanation: "A string in double quotes ends on its own line, and one of several lines goes in triple quotes. A \
        column's name in backticks ends with a backtick.",
    example: "set(\"unknown) on x",
};

pub static UNCLOSED_BRACKET: Code = Code {
    id: "E0103",
    title: "unpaired bracket",
    explanation: "Each `(`, `[` and `{` needs its own closing bracket, and each closing bracket its opening one.",
    example: "scale(2 on x",
};

pub static BROKEN_LINE: Code = Code {
    id: "E0104",
    title: "line does not continue",
    explanation: "A statement ends with its line. It goes on inside `( )` and `[ ]`, after a comma, `:`, `=`, `=>` or \
        a binary operator, and when the next line starts with `and`, `or`, `else`, `on`, `for` or `until`. A \
        line that starts with `when` or `{` begins a new block.",
    example: "missing on x\n  when chance(10%)",
};

pub static MISPLACED: Code = Code {
    id: "E0105",
    title: "in the wrong place",
    explanation: "Declarations, defs, tests and `split` stand at the top level of a file. A `stream` stands directly \
        in `split`, and a branch of `one of` is a rule, a block or another `one of`.",
    example: "when x > 1 {\n  seed 42\n}",
};

pub static FOREIGN_OPERATOR: Code = Code {
    id: "E0106",
    title: "another language's spelling",
    explanation: "Conditions follow `when`, compare with `==` and `!=`, and combine with `and`, `or` and `not`. An \
        argument is named with `:`, and a comment starts with `#`.",
    example: "missing on x when x = 1",
};

pub static QUOTES: Code = Code {
    id: "E0107",
    title: "wrong or missing quotes",
    explanation: "Text goes in straight double quotes. A column is a bare word, or any name in backticks.",
    example: "set('unknown') on x",
};

pub static RESERVED_WORD: Code = Code {
    id: "E0108",
    title: "reserved word",
    explanation: "The reserved words are all, and, any, between, each, else, except, false, for, in, is, not, null, \
        of, on, or, pi, to, true, until and when. A column of such a name goes in backticks; a statement, \
        stream or def needs another name.",
    example: "missing on to",
};

pub static BACKTICKS: Code = Code {
    id: "E0109",
    title: "column needs backticks",
    explanation: "A bare column is made of letters, digits and `_`, and does not start with a digit. Any other name \
        goes in backticks, with a backtick in it doubled.",
    example: "missing on PM2.5",
};

pub static BAD_UNIT: Code = Code {
    id: "E0110",
    title: "misspelt unit",
    explanation: "A duration is a number followed at once by `ms`, `s`, `min`, `h`, `d` or `w`. Months and years have \
        no fixed length, and so no unit.",
    example: "delay(15m)",
};

pub static BAD_NUMBER: Code = Code {
    id: "E0111",
    title: "malformed number",
    explanation: "Numbers look like `12`, `100_000`, `1.5`, `2e-3` or `10%`, with a digit on each side of a point or \
        `_`. A duration has exactly one unit.",
    example: "scale(.5) on x",
};

pub static NUMBER_RANGE: Code = Code {
    id: "E0112",
    title: "number out of range",
    explanation: "A whole number has 64 bits and a sign, a seed 64 bits and no sign, and a float is a finite 64-bit \
        one.",
    example: "offset(9223372036854775808) on x",
};

pub static BAD_DURATION: Code = Code {
    id: "E0113",
    title: "impossible duration",
    explanation: "A duration is a whole number of microseconds, up to about 292,000 years.",
    example: "delay(0.0001ms)",
};

pub static BAD_TIME: Code = Code {
    id: "E0114",
    title: "impossible date or time",
    explanation: "A time is a date such as `2016-02-27`, or a date with a clock time and perhaps an offset, such as \
        `2016-02-27T13:00:00.5+02:00`. A clock time runs from `00:00` to `23:59:59`. Both are whole \
        microseconds.",
    example: "missing on x when @time > 2015-02-29",
};

pub static BAD_ESCAPE: Code = Code {
    id: "E0115",
    title: "unknown escape",
    explanation: "In a string, a backslash starts one of `\\\"`, `\\\\`, `\\n`, `\\r` and `\\t`. Double it to mean a \
        backslash, as in a regular expression, or use triple quotes, which have no escapes.",
    example: "missing on x when matches(text(x), \"\\d+\")",
};

pub static ARGUMENT_ORDER: Code = Code {
    id: "E0116",
    title: "argument needs a name",
    explanation: "Arguments go by position first, and then by name.",
    example: "noise(sigma: 1, 0) on x",
};

pub static CHAINED_COMPARISON: Code = Code {
    id: "E0117",
    title: "chained comparison",
    explanation: "A comparison has two sides. For a range, write `x between 1 and 5` or `1 < x and x < 5`.",
    example: "missing on x when 1 < x < 5",
};

pub static TOO_DEEP: Code = Code {
    id: "E0118",
    title: "nested too deeply",
    explanation: "Blocks nest at most 128 levels deep, and each `else` of a chain is a level. An expression has at \
        most 128 levels too, where each pair of brackets and each operator of a chain is one. Name its parts \
        with `let`, or test against a list with `in`.",
    example: "",
};

pub static TOO_LARGE: Code = Code {
    id: "E0119",
    title: "file too large",
    explanation: "A scenario's file holds at most 4 MiB. A larger one is usually the data, given in the scenario's \
        place.",
    example: "",
};
