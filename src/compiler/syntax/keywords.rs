//! Every keyword, where it stands and what it is for.
//!
//! The language server and the editors' word lists read this table, and a test holds it to the grammar.

use super::Place::{self, Block, Choice, Experiment, File, Input, Prepare, Schema, Split, Test};

pub struct Keyword {
    pub word: &'static str,
    pub doc: &'static str,
    /// The places in which an entry may start with it.
    pub opens: &'static [Place],
    /// The keyword right after which it is one too, though it is not reserved.
    pub follows: Option<&'static str>,
    /// What the braces after it hold, if not statements.
    pub body: Option<Place>,
}

const fn word(word: &'static str, doc: &'static str) -> Keyword {
    Keyword { word, doc, opens: &[], follows: None, body: None }
}

const fn declaration(name: &'static str, doc: &'static str) -> Keyword {
    word(name, doc).opens(&[File])
}

impl Keyword {
    const fn opens(self, opens: &'static [Place]) -> Self {
        Self { opens, ..self }
    }

    const fn follows(self, keyword: &'static str) -> Self {
        Self { follows: Some(keyword), ..self }
    }

    const fn body(self, place: Place) -> Self {
        Self { body: Some(place), ..self }
    }
}

pub fn find(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

pub static KEYWORDS: &[Keyword] = &[
    word("seed", "`seed 42` fixes every draw.").opens(&[File, Test]),
    declaration("param", "`param $rate = 10%` is a constant that `--set` can change."),
    declaration("schema", "`schema { temp: float(1) }` types the columns, and limits the rules to them.").body(Schema),
    declaration("input", "`input { delimiter \";\" }` says how the file is laid out.").body(Input),
    declaration("time", "`time EXPR` declares the event time, and `order by time` sorts by it.").follows("by"),
    declaration("zone", "`zone \"Europe/Berlin\"` is the zone of calendar functions and of times with no offset."),
    declaration("key", "`key sensor` keeps history and episodes apart for each value of these columns."),
    declaration("id", "`id No` names the column that identifies a tuple within its key."),
    declaration("span", "`span A to B` gives `@start` and `@end` without a first pass."),
    declaration("order", "`order by time` sorts the output."),
    word("by", "`order by time` or `order by arrival`.").follows("order"),
    word("arrival", "`order by arrival` leaves tuples as they come, which is the default.").follows("by"),
    declaration("import", "`import \"std/sensor\"` brings the defs of a library or a file."),
    declaration("def", "`def name($p: float) on $columns { … }` makes an error out of others."),
    declaration("split", "`split { stream a { … } }` sends each tuple to the streams that take it.").body(Split),
    word("stream", "`stream name when … { … }` is one branch of the split.").opens(&[Split]),
    word("otherwise", "The stream takes the tuples that no other took."),
    declaration("test", "`test \"title\" { … }` is run by `pol test`.").body(Test),
    word("data", "The test's input: a path, or the rows in triple quotes.").opens(&[Test]),
    word("set", "`set $rate = 20%` gives a param another value in this test.").opens(&[Test]),
    word("expect", "`expect count(gaps) > 0 and every(temp < 50)` must hold after the run.").opens(&[Test]),
    word("snapshot", "Compares the output and the log with those kept in `snapshots/`.").opens(&[Test]),
    declaration("prepare", "`prepare name { … }` lists the steps by which `pol clean` repairs a stream.").body(Prepare),
    word(
        "window",
        "`window 1008 rows slide 144 rows`, `window all` or, among steps, `window 7d` is what is looked at together.",
    )
    .opens(&[Prepare, Experiment]),
    word("slide", "`slide 144 rows` is how far the window moves at a time.").follows("rows"),
    word("dedupe", "`dedupe on a, b` drops the rows that repeat an earlier one in the window.").opens(&[Prepare]),
    word("reorder", "`reorder(lateness: 2h)` puts the rows in the order of their event time.").opens(&[Prepare]),
    word("upsample", "`upsample(every: 15min)` adds the rows that a regular series lacks.").opens(&[Prepare]),
    word("require", "`require temp < 60` drops the rows on which the condition is false.").opens(&[Prepare]),
    word("detect", "`detect zscore on temp repair locf` flags outliers, and may repair them.").opens(&[Prepare]),
    word("repair", "What becomes of the cells that the detector has flagged."),
    word("fill", "`fill interpolate on temp` repairs the null cells.").opens(&[Prepare]),
    declaration("experiment", "`experiment name { … }` is run by `pol experiment`.").body(Experiment),
    word("vary", "`vary $rate in [10%, 20%]` runs the experiment at each level of a param.").opens(&[Experiment]),
    word("repeat", "`repeat 8` runs each level with that many seeds.").opens(&[Experiment]),
    word("predict", "`predict temp from all with forest` scores a regression by R², MAE and RMSE.")
        .opens(&[Experiment]),
    word("classify", "`classify rain from all with knn` scores a classification by F1.").opens(&[Experiment]),
    word("forecast", "`forecast temp from all with knn` scores a regression on earlier rows.").opens(&[Experiment]),
    word("horizon", "`horizon 6 rows` is how far ahead a forecast looks.").opens(&[Experiment]),
    word("lags", "`lags 24 rows` is how many earlier rows a forecast goes by.").opens(&[Experiment]),
    word("pollute", "`pollute training`, `test` or `both` says which of a model's rows are dirty.")
        .opens(&[Experiment]),
    word("buffer", "`buffer 20 rows` is the longest buffer of the detectors' VUS.").opens(&[Experiment]),
    word("from", "The columns that the model learns from."),
    word("with", "The model that is trained. Without it, that is `forest`."),
    word("compare", "`compare a, b` names the `prepare` blocks to try.").opens(&[Experiment]),
    word("lookahead", "`lookahead` lets the steps see later rows and the target.").opens(&[Experiment]),
    word("let", "`let $x = …` names a value up to the end of the block.").opens(&[File, Block]),
    word("one", "`one of { 3 => … }` runs one branch, chosen by weight.").opens(&[File, Block, Choice]).body(Choice),
    word("when", "The statement fires where this condition is true.").opens(&[File, Block, Choice]),
    word("else", "The block that runs when the one before it does not fire."),
    word("for", "`for 4h` or `for 3 rows` keeps the statement on once its condition has held."),
    word("rows", "`for 3 rows` counts the tuples of one key."),
    word("until", "Keeps the statement on up to the first tuple on which this holds."),
    word("on", "The columns that the error hits."),
    word("each", "`on each a, b` asks the condition for each column by itself."),
    word("any", "`on any 2 of …` picks that many columns for each tuple."),
    word("of", "Part of `one of` and of `any 2 of`."),
    word("to", "The upper end in `any 1 to 3 of` and in `span`."),
    word("all", "Every column but those that `time`, `key` and `id` use."),
    word("numeric", "`all numeric` is the int and float columns.").follows("all"),
    word("text", "`all text` is the text columns.").follows("all"),
    word("except", "`all except a, b` leaves these columns out."),
    word("and", "True if both sides are."),
    word("or", "True if either side is."),
    word("not", "The opposite; null stays null."),
    word("between", "`x between a and b` includes both ends."),
    word("in", "`x in [1, 2]` is true if the list holds the value."),
    word("is", "`x is null` and `x is not null` are never null themselves."),
    word("null", "The missing value, of any type."),
    word("true", "The bool on which a condition fires."),
    word("false", "The bool on which a condition does not fire."),
    word("pi", "The float 3.14159…"),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::RESERVED;
    use super::super::grammar::Rule;
    use super::KEYWORDS;

    #[test]
    fn the_table_holds_the_keywords_of_the_grammar() {
        let rules: Vec<String> = Rule::all_rules().iter().map(|rule| format!("{rule:?}")).collect();
        let in_grammar = rules.iter().filter_map(|rule| rule.strip_prefix("kw_")).chain(RESERVED.iter().copied());
        let in_table: BTreeSet<&str> = KEYWORDS.iter().map(|keyword| keyword.word).collect();
        assert_eq!(in_table, in_grammar.collect());
    }
}
