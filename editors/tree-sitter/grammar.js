// The grammar of `.pol` for editors. `grammar/pol.pest` decides what is valid, and this one accepts all that it does.

const RESERVED = [
  ...["all", "and", "any", "between", "each", "else", "except", "false", "for", "in", "is"],
  ...["not", "null", "of", "on", "or", "pi", "to", "true", "until", "when"],
];

// No other keyword is reserved. Where one may start an entry, it may also be the name that starts it.
const FILE_KEYWORDS = [
  ...["def", "experiment", "id", "import", "input", "key", "let", "one", "order", "param", "prepare"],
  ...["schema", "seed", "span", "split", "test", "time", "zone"],
];
const STEP_KEYWORDS = ["dedupe", "detect", "fill", "reorder", "require", "upsample", "window"];

const DIGITS = /\d(_?\d)*/;
const DECIMAL = seq(DIGITS, optional(seq(".", DIGITS)), optional(/[eE][+-]?\d+/));
const CLOCK = /\d\d?:\d\d(:\d\d(\.\d+)?)?/;
const WORD = /[_\p{XID_Start}]\p{XID_Continue}*/u;

const separated = (item) => seq(item, repeat(seq(",", item)));
const enclosed = (open, item, close) => seq(open, optional(seq(separated(item), optional(","))), close);
const braced = (...entries) => seq("{", repeat(choice(...entries, ";")), "}");
const ended = ($, ...entries) => seq(choice(...entries), choice($._line_end, ";"));
const nameOr = ($, keywords) => choice($.identifier, ...keywords.map((keyword) => alias(keyword, $.identifier)));
const infix = (operand, operator) => seq(field("left", operand), field("operator", operator), field("right", operand));

/** A keyword that cannot end a line, so that a half-typed rule does not swallow the next. */
const leading = ($, keyword) => seq(keyword, optional($._same_line));

module.exports = grammar({
  name: "pol",

  externals: ($) => [$._line_end, $._same_line],
  extras: ($) => [/[ \t\r\n]/, $.comment],
  word: ($) => $.identifier,
  reserved: { global: () => RESERVED },
  inline: ($) => [$._name],

  // `time(a)` declares the event time, and `time(a) on b` calls a def.
  conflicts: ($) => [[$.parenthesized_expression, $.argument]],

  rules: {
    source_file: ($) => repeat(choice($._declaration, $._statement, ";")),

    // Declarations

    _declaration: ($) =>
      choice(
        ended($, $.seed, $.param, $.time, $.zone, $.key, $.id, $.span, $.order, $.import),
        ...[$.schema, $.input, $.def, $.test, $.split, $.prepare, $.experiment],
      ),

    seed: ($) => seq("seed", $.integer),
    param: ($) => seq("param", $._assignment),
    time: ($) => prec.dynamic(1, seq("time", $._expression)),
    zone: ($) => seq("zone", $.string),
    key: ($) => seq("key", separated($.column)),
    id: ($) => seq("id", $.column),
    span: ($) => seq("span", field("start", $._expression), "to", field("end", $._expression)),
    order: () => seq("order", "by", choice("time", "arrival")),
    import: ($) => seq("import", field("path", $.string)),
    _assignment: ($) => seq(field("name", $.variable), "=", field("value", $._expression)),

    schema: ($) => seq("schema", field("body", alias($._schema_body, $.body))),
    _schema_body: ($) => braced($.schema_entry, ","),
    schema_entry: ($) => seq($.column, ":", $.type),
    type: ($) => seq(field("name", $.identifier), optional(seq("(", $._literal, ")"))),

    input: ($) => seq("input", field("body", alias($._input_body, $.body))),
    _input_body: ($) => braced(ended($, $.setting)),
    setting: ($) => seq(field("name", $.identifier), separated($._literal)),

    def: ($) =>
      seq(
        "def",
        field("name", $.identifier),
        optional($.parameters),
        optional(seq("on", field("columns", $.variable))),
        field("body", $.body),
      ),
    parameters: ($) => enclosed("(", $.parameter, ")"),
    parameter: ($) => seq(field("name", $.variable), ":", $.type, optional(seq("=", field("default", $._expression)))),

    test: ($) => seq("test", field("name", $._text), field("body", alias($._test_body, $.body))),
    _test_body: ($) => braced(ended($, $.data, $.seed, $.set, $.expect, $.snapshot)),
    data: ($) => seq("data", $._text),
    set: ($) => seq("set", $._assignment),
    expect: ($) => seq(leading($, "expect"), $._expression),
    snapshot: () => "snapshot",

    split: ($) => seq("split", field("body", alias($._split_body, $.body))),
    _split_body: ($) => braced($.stream),
    stream: ($) =>
      seq(
        "stream",
        field("name", $.identifier),
        optional(choice(seq("when", field("condition", $._expression)), "otherwise")),
        field("body", $.body),
      ),

    // Preparations and experiments

    prepare: ($) => seq("prepare", field("name", $.identifier), field("body", alias($._prepare_body, $.body))),
    _prepare_body: ($) => braced(ended($, $.window, $.step)),
    step: ($) =>
      seq(
        optional(alias($._step_label, $.label)),
        choice(
          seq("dedupe", optional($.targets)),
          seq(choice("reorder", "upsample"), optional($.arguments)),
          seq(leading($, "require"), $._expression),
          seq(leading($, "detect"), $._methods, optional($.targets), optional(seq(leading($, "repair"), $._methods))),
          seq(leading($, "fill"), $._methods, optional($.targets)),
        ),
      ),
    _step_label: ($) => seq(field("name", nameOr($, STEP_KEYWORDS)), ":"),
    window: ($) => seq("window", choice("all", seq($._extent, optional(seq("slide", $._extent))))),
    _extent: ($) => seq($._expression, optional("rows")),
    _methods: ($) => choice($.method, $.methods),
    methods: ($) => enclosed("[", $.method, "]"),
    method: ($) => seq(field("name", $.identifier), optional($.arguments)),

    experiment: ($) => seq("experiment", field("name", $.identifier), field("body", alias($._experiment_body, $.body))),
    _experiment_body: ($) =>
      braced(ended($, $.vary, $.repeat, $.window, $.task, $.compare, $.lookahead, $.row_count, $.pollute)),
    vary: ($) => seq("vary", field("name", $.variable), "in", $.list),
    repeat: ($) => seq("repeat", $._expression),
    task: ($) =>
      seq(
        choice("predict", "classify", "forecast"),
        field("target", $.column),
        optional(seq("from", $._selection)),
        optional(seq("with", $.method)),
      ),
    compare: ($) => seq("compare", separated(field("name", $.identifier))),
    lookahead: () => "lookahead",
    row_count: ($) => seq(choice("horizon", "lags", "buffer"), $._extent),
    pollute: ($) => seq("pollute", field("part", $.identifier)),

    // Statements

    body: ($) => braced($._statement),
    _statement: ($) => choice(ended($, $.let), $._branch),
    _branch: ($) => choice(ended($, $.rule), $.block, $.choice),
    label: ($) => seq(field("name", $._name), ":"),
    let: ($) => seq("let", $._assignment),

    rule: ($) =>
      seq(optional($.label), field("error", $._name), optional($.arguments), optional($.targets), optional($.guard)),
    block: ($) =>
      seq(optional($.label), optional($.guard), field("body", $.body), optional(seq("else", field("else", $.block)))),
    choice: ($) => seq(optional($.label), "one", "of", optional($.guard), field("body", alias($._choice_body, $.body))),
    _choice_body: ($) => braced(seq(optional($.weight), $._branch)),
    weight: ($) => seq($._expression, "=>"),

    guard: ($) => seq(leading($, "when"), field("condition", $._expression), optional($.episode)),
    episode: ($) => choice(seq(leading($, "for"), $._extent), seq(leading($, "until"), $._expression)),

    targets: ($) =>
      seq(
        leading($, "on"),
        optional(choice(leading($, "each"), seq("any", $._expression, optional(seq("to", $._expression)), "of"))),
        $._selection,
      ),
    _selection: ($) =>
      choice(seq("all", optional(choice("numeric", "text")), optional(seq("except", $._columns))), $._columns),
    _columns: ($) => separated(choice($.column, $.variable)),

    // Expressions

    _expression: ($) => choice($.logical_expression, $.not_expression, $.comparison, $._sum),
    logical_expression: ($) =>
      choice(prec.left(1, infix($._expression, "or")), prec.left(2, infix($._expression, "and"))),
    not_expression: ($) => prec(3, seq("not", $._expression)),
    comparison: ($) =>
      choice(
        infix($._sum, choice("==", "!=", "<", "<=", ">", ">=")),
        seq($._sum, optional("not"), "between", $._sum, "and", $._sum),
        seq($._sum, optional("not"), "in", $._sum),
        seq($._sum, "is", optional("not"), $.null),
      ),

    _sum: ($) =>
      choice(
        ...[$.arithmetic_expression, $.negation, $.parenthesized_expression, $.list],
        ...[$._literal, $.variable, $.context, $.call, $.column],
      ),
    arithmetic_expression: ($) =>
      choice(prec.left(4, infix($._sum, choice("+", "-"))), prec.left(5, infix($._sum, choice("*", "/")))),
    negation: ($) => prec(6, seq("-", $._sum)),
    parenthesized_expression: ($) => seq("(", $._expression, ")"),
    list: ($) => enclosed("[", $._expression, "]"),
    call: ($) => seq(field("function", $._name), $.arguments),
    arguments: ($) => enclosed("(", $.argument, ")"),
    argument: ($) => seq(optional(seq(field("name", nameOr($, [...RESERVED, ...FILE_KEYWORDS])), ":")), $._expression),

    // Literals

    _literal: ($) =>
      choice($.timestamp, $.clock, $.duration, $.percent, $.integer, $.float, $._text, $.null, $.boolean, $.pi),
    timestamp: () => token(seq(/\d{4}-\d\d?-\d\d?/, optional(seq("T", CLOCK, optional(/Z|[+-]\d\d:\d\d/))))),
    clock: () => token(CLOCK),
    duration: () => token(seq(DECIMAL, /ms|s|min|h|d|w/)),
    percent: () => token(seq(DECIMAL, "%")),
    integer: () => token(DIGITS),
    float: () => token(DECIMAL),
    null: () => "null",
    boolean: () => choice("true", "false"),
    pi: () => "pi",

    _text: ($) => choice($.string, $.long_string),
    string: ($) =>
      seq('"', repeat(choice(token.immediate(prec(1, /[^"\\\r\n]+/)), $.escape_sequence)), token.immediate('"')),
    escape_sequence: () => token.immediate(/\\(u[0-9a-fA-F]{4}|[^\r\n])/),
    long_string: () => /"""([^"]|"[^"]|""[^"])*"""+/,

    // Words

    _name: ($) => nameOr($, FILE_KEYWORDS),
    column: ($) => choice($._name, $.quoted_name),
    quoted_name: () => /`([^`]|``)*`/,
    identifier: () => WORD,
    variable: () => token(seq("$", WORD)),
    context: () => token(seq("@", WORD)),
    comment: () => /#[^\r\n]*/,
  },
});
