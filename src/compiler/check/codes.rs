//! The diagnostics of the checker, of a first pass, and of a run.

use crate::compiler::diagnostic::{Code, codes};

codes! {
    REPEATED_DECLARATION = "E0201", "declared twice",
        "Each declaration, setting, param, def and schema column stands at most once, and so does `split`.",
        "seed 1\nseed 2";
    BAD_SETTING = "E0202", "wrong input setting",
        "`input { }` takes `delimiter`, `decimal`, `nulls`, `header`, `data`, `footer` and `encoding`, each with values of its own kind.",
        "input {\n  delimeter \";\"\n  decimal \"x\"\n}";
    BAD_TYPE = "E0203", "wrong type name",
        "A column is `int`, `float`, `float(decimals)`, `text`, `bool`, `time` or `time(\"format\")`. A def's parameter may also be a `duration` or a `column`.",
        "schema { temp: double, time: time(\"%H:%M\") }";
    UNKNOWN_ZONE = "E0204", "unknown zone",
        "A zone has a name from the IANA database, or is a fixed offset such as \"+02:00\".",
        "zone \"Europe/Berln\"";
    UNKNOWN_COLUMN = "E0205", "unknown column",
        "A bare word in an expression is a column. It must match one of the input's exactly, or else only one of them but for case. With a schema, it must be in the schema.",
        "missing on tmp when sensor == north";
    AMBIGUOUS_COLUMN = "E0206", "reads in several ways",
        "The start of the input can be read in more than one way, as 03/04/2024 or 1,234 can, and the scenario uses that column. Declare the reading. `all numeric` and `all text` in a rule need a clear type for each column that they might take.",
        "";
    UNKNOWN_ERROR = "E0207", "unknown error",
        "A rule starts with a built-in error, or with a def of this file or of one that it imports.",
        "nosie(1) on temp\nstuck on temp";
    UNKNOWN_FUNCTION = "E0208", "unknown function",
        "Only the built-in functions can be called in an expression. `pol doc` lists them.",
        "missing on temp when chanse(10%) or round(temp) == 20";
    UNKNOWN_VARIABLE = "E0209", "unknown name",
        "`$name` is a param, a def's parameter, or a `let` that stands earlier in this block or in one around it.",
        "param $rate = 10%\nmissing on temp when chance($rat)";
    BAD_CONTEXT = "E0210", "no such context here",
        "The context is `@time`, `@id`, `@row`, `@stream`, `@value`, `@start`, `@end`, `@progress`, `@elapsed` and `@elapsed_rows`. `@value` needs a single column in hand, and the last two an episode around them or an error's arguments.",
        "missing on temp, count when @value > 20\ndrop when @elapsed > 1h or @tim > 2024-03-01";
    BAD_ARGUMENTS = "E0211", "wrong arguments",
        "Arguments go by position, then by name. Each parameter gets one, unless it has a default.",
        "noise(sigam: 1) on temp\nscale on temp\noffset(1, 2) on temp";
    TYPE_MISMATCH = "E0212", "wrong type",
        "An int widens to a float, and a whole float serves as an int. Nothing else converts silently.",
        "delay(5)\nmissing on temp when sensor == 1 or time > \"2024-03-01\"\nset(temp + place) on temp";
    OUT_OF_RANGE = "E0213", "out of range",
        "A constant must be within its parameter's range. A computed value is clamped to it instead.",
        "missing on temp when chance(20)\nnoise(-1) on temp";
    NOT_CONSTANT = "E0214", "not a constant",
        "What sizes memory or a first pass, and the value of a param, may hold only literals, params and arithmetic on them.",
        "stale(rows: count) on temp";
    BAD_VALUE = "E0215", "wrong argument",
        "The argument has the right type, but a value that this built-in cannot work with.",
        "replace(\"(\", with: \"\") on place\noffset(uniform(5, 1)) on temp";
    BAD_TARGETS = "E0216", "wrong columns",
        "An error on cells needs `on` and columns of a type that it works on, each listed once. An error on whole tuples takes no `on`.",
        "noise(1) on place\nmissing\ndrop on temp\nswap on temp, place";
    REPEATED_NAME = "E0217", "name used twice",
        "The names of a file's statements are unique, and so are those of its streams, since the log and the draws go by them.",
        "gaps: missing on temp\ngaps: missing on count";
    NO_TIME = "E0218", "no event time",
        "The event time is what `time` declares, or else the only column of type `time`.",
        "time null\ndelay(1h)";
    NOT_HERE = "E0219", "not allowed here",
        "The event time, and some arguments of `exactly` and `bursts`, are computed from the clean tuple before any rule runs, so not everything can stand in them.",
        "missing on temp when exactly(2, among: chance(50%))";
    UNKNOWN_STATEMENT = "E0220", "unknown statement",
        "`fired(name)` needs a statement that stands earlier. With an age or a key it may name any statement, its own too.",
        "missing on temp when fired(cloud)\ncloud: offset(-4) on temp";
    NO_FIRST_PASS = "E0221", "needs a first pass",
        "Some built-ins read the whole input before the run, and a pipe can be read only once.",
        "";
    WRONG_FORMAT = "E0222", "not in this format",
        "`add`, `omit`, `rename` and `retype` cannot change the fields of a frame or of typed rows, and `cut_line` needs output that is lines of text.",
        "";
    BAD_IMPORT = "E0223", "cannot import",
        "An import names a library built into `pol`, or a file relative to the importing one. Files cannot import each other in a cycle.",
        "import \"std/sensors\"";
    RECURSION = "E0224", "recursive def",
        "A def is expanded where it is called, so it cannot call itself, directly or through others.",
        "def again() on $columns { again on $columns }\nagain on temp";
    TOO_LARGE = "E0225", "too large",
        "Once its defs are expanded, a scenario has at most 100,000 statements, nested at most 128 deep, which hit at most 1,000,000 columns between them.",
        "";
    AMBIGUOUS_DEF = "E0226", "defined in two imports",
        "Two imports bring a def of the same name. A def of the file itself would hide both.",
        "";
    BAD_OVERRIDE = "E0227", "wrong override",
        "`--set`, `--vary` and a test's `set` give a value to one of the scenario's params, of the type of its default. The scenario must use that param.",
        "";
    TOO_FEW = "E0228", "too few candidates",
        "`exactly` needs at least as many tuples that meet `among`, with a weight above zero, as it is asked for.",
        "missing on temp when exactly(9)";
    COMPARED_WITH_NULL = "E0229", "never true",
        "A comparison with null gives null, and a guard fires only on true. Test with `is null`.",
        "set(0) on temp when temp == null";
    DATE_ALONE = "E0230", "event time without its time of day",
        "Without a `time` declaration the event time is the only column of times. Here that holds dates, and another column holds the time of day. The message gives the declaration that joins them.",
        "";
    NEWEST_FIRST = "E0231", "newest row first",
        "The event time falls from row to row in the input's sample. Episodes with a duration, delays and whatever else measures time from one row to a later one need it to rise.",
        "";
    BEYOND_SCHEMA = "E0240", "more than the schema holds",
        "A message of Avro, Protobuf or JSON is written under the schema that it came with. A rule cannot put a null in a required field, any text in an enum or a number, or change which fields there are. With `--to jsonl` the output has no schema.",
        "";
    TEST_WITHOUT_DATA = "E0251", "test without data",
        "A test runs the scenario on its own `data`: a file, relative to the scenario, or rows in triple quotes.",
        "test \"gaps\" {\n  expect count() == 0\n}";
    REPEATED_IN_TEST = "E0252", "repeated in tests",
        "Each test of a file has its own title, which names its snapshot. Within a test, only `expect` may repeat, and `set` for different params.",
        "test \"gaps\" {\n  data \"sample.csv\"\n  seed 1\n  seed 2\n  snapshot\n}";
    NOTHING_TO_CHECK = "E0253", "test checks nothing",
        "A test needs an `expect` or a `snapshot`.",
        "test \"gaps\" {\n  data \"sample.csv\"\n}";
    UNKNOWN_IN_TEST = "E0254", "unknown name in a test",
        "`count` takes the name of one of the scenario's statements, streams, preparations or steps, as the log writes it, and `set` that of one of its params.",
        "gaps: missing on temp\ntest \"gaps\" {\n  data \"sample.csv\"\n  expect count(gasp) == 5\n}";
    BAD_EXPECTATION = "E0255", "wrong expectation",
        "An expectation is about the whole run, so a column stands only inside an aggregate such as `every` or `mean`, and nothing draws. Among several preparations, a `count` says which one it means.",
        "test \"warm\" {\n  data \"sample.csv\"\n  expect temp > 20\n}";
    UNMET_EXPECTATION = "E0256", "expectation not met",
        "`pol test` ran the scenario, and the expectation came out false or null. The message gives the value of each count and aggregate in it.",
        "";
    UNKNOWN_METHOD = "E0261", "unknown detector, repair or model",
        "`detect` takes a detector, `repair` and `fill` take a repair, and `with` takes a model. `pol doc` lists them.",
        "prepare tidy {\n  detect zscroe repair median\n  fill iqr\n}";
    BAD_WINDOW = "E0262", "wrong window",
        "A window and its slide are both counted in rows or both durations, and the slide is at most the size. An experiment goes by rows, so its preparations have no window of time and no `upsample`.",
        "prepare weekly {\n  window 7d slide 24 rows\n}\nprepare gappy {\n  window 10 rows slide 20 rows\n}";
    BAD_STEP_COLUMNS = "E0263", "wrong columns for a step or a model",
        "Detectors, `mean` and `interpolate` work on numbers, and the value of `set` must fit each of its columns. No repair changes a column of `time`, `key` or `id`. A model's target is not among its features.",
        "key sensor\nprepare tidy {\n  detect iqr on place\n  fill locf on sensor\n  fill set(0) on ok\n}";
    BAD_REQUIREMENT = "E0264", "not allowed in `require`",
        "A requirement is judged in one pass, from the row and the earlier rows of its key. It cannot draw, read the whole input, or ask about statements or other keys.",
        "prepare tidy {\n  require temp < 2 * col_mean(temp)\n}";
    REPEATED_IN_BLOCK = "E0265", "repeated in a block",
        "A block has at most one `window`, and an experiment at most one of each entry. No list holds the same thing twice.",
        "prepare tidy {\n  window 100 rows\n  window all\n  detect [zscore, zscore(threshold: 3)]\n}";
    TOO_MANY_PREPARATIONS = "E0266", "too many preparations",
        "A `prepare` block has at most 100 steps. With their lists expanded, the blocks of a file stand for at most 1,000 preparations.",
        "";
    UNKNOWN_IN_EXPERIMENT = "E0267", "unknown name in an experiment",
        "`compare` takes the names of the file's own `prepare` blocks, and `vary` that of one of its params.",
        "prepare tidy {\n  detect iqr\n}\nexperiment trial {\n  vary $rate in [10%]\n  compare tidi\n}";
    BAD_LEVELS = "E0268", "wrong levels",
        "`vary` takes one level or more. Each is written out, as it would be after `--set`, and so holds no param.",
        "param $rate = 10%\nexperiment trial {\n  vary $rate in [10%, 2 * $rate]\n  predict temp from count with knn\n}";
    NOTHING_TO_MEASURE = "E0269", "experiment measures nothing",
        "An experiment scores a model, after `predict`, `classify` or `forecast`, or grades the detectors and repairs of its preparations.",
        "prepare tidy {\n  dedupe\n}\nexperiment trial {\n  repeat 2\n}";
    STEPS_OUT_OF_ORDER = "E0270", "steps in the wrong order",
        "`upsample` adds a row wherever a key's time skips a step, so rows that come late must be in their places by then.",
        "prepare tidy {\n  upsample(every: 1h)\n  reorder(lateness: 2h)\n}";
    SORT_UNDOES_DELAY = "W0201", "undone by sorting",
        "`order by time` sorts the output, which puts delayed and held tuples back in their places.",
        "order by time\ndelay(1h) when chance(50%)";
    UNTYPED_COLUMN = "W0204", "column of unknown type left out",
        "A step without `on`, or on `all numeric`, takes the columns that are known to hold numbers. One with only nulls in the first rows is not among them, even if numbers come later.",
        "";
    SHARE_OF_STARTS = "W0205", "share of starts, not of tuples",
        "`exactly` chooses the tuples on which the condition holds, and `for` extends each to an episode. `blocks` covers an exact share with episodes of one length. To ask for a number of starts, give `exactly` a count.",
        "missing on temp when exactly(share: 10%) for 12 rows";
}

/// These are not reported beside a syntax error, which may have hidden what they miss.
pub static FOLLOW_FROM_GAPS: &[&Code] = &[
    &UNKNOWN_VARIABLE,
    &UNKNOWN_STATEMENT,
    &NO_TIME,
    &NO_FIRST_PASS,
    &UNKNOWN_IN_TEST,
    &TEST_WITHOUT_DATA,
    &NOTHING_TO_CHECK,
    &UNKNOWN_IN_EXPERIMENT,
    &NOTHING_TO_MEASURE,
];

/// The faults of `test` blocks that are known before any of them runs.
pub static IN_TESTS: &[&Code] =
    &[&TEST_WITHOUT_DATA, &REPEATED_IN_TEST, &NOTHING_TO_CHECK, &UNKNOWN_IN_TEST, &BAD_EXPECTATION];
