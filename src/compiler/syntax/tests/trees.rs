//! What valid text means.

use super::*;
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast::{
    ColumnName, Columns, Episode, Family, Item, Mode, Statement, StatementKind, Takes, TestStep,
};

fn shape(expr: &Expr) -> String {
    let node = |head: &str, parts: &[&Expr]| {
        format!("({head} {})", parts.iter().map(|part| shape(part)).collect::<Vec<_>>().join(" "))
    };
    let not = |negated: &bool, head: &str| format!("{}{head}", if *negated { "Not" } else { "" });
    match &expr.value {
        ExprKind::Literal(Literal::Int(value)) => value.to_string(),
        ExprKind::Literal(other) => format!("{other:?}"),
        ExprKind::Column(name) => name.clone(),
        ExprKind::Variable(name) => format!("${name}"),
        ExprKind::Context(name) => format!("@{name}"),
        ExprKind::List(elements) => node("List", &elements.iter().collect::<Vec<_>>()),
        ExprKind::Call { function, arguments } => {
            node(&function.value, &arguments.iter().map(|argument| &argument.value).collect::<Vec<_>>())
        }
        ExprKind::Negate(value) => node("Negate", &[value]),
        ExprKind::Not(value) => node("Not", &[value]),
        ExprKind::Binary { operator, left, right } => node(&format!("{:?}", operator.value), &[left, right]),
        ExprKind::Between { negated, value, low, high } => node(&not(negated, "Between"), &[value, low, high]),
        ExprKind::In { negated, value, list } => node(&not(negated, "In"), &[value, list]),
        ExprKind::IsNull { negated, value } => node(&not(negated, "Null"), &[value]),
    }
}

fn statement(text: &str) -> Statement {
    match <[_; 1]>::try_from(tree(text).items).map(|[item]| item.value) {
        Ok(Item::Statement(statement)) => statement,
        other => panic!("{text:?} is {other:?}"),
    }
}

fn source(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}

#[test]
fn operators_bind_from_or_to_minus() {
    for (text, expected) in [
        ("a or b and not c == 1", "(Or a (And b (Not (Equal c 1))))"),
        ("1 - 2 - 3 * -4 / 5", "(Subtract (Subtract 1 2) (Divide (Multiply 3 (Negate 4)) 5))"),
        ("-(a + b) * --c", "(Multiply (Negate (Add a b)) (Negate (Negate c)))"),
        ("a + 1 between b - 1 and 5 and c", "(And (Between (Add a 1) (Subtract b 1) 5) c)"),
        ("not a not between 1 and 2 or b", "(Or (Not (NotBetween a 1 2)) b)"),
        ("-a not in [1, 2,] and b in $list", "(And (NotIn (Negate a) (List 1 2)) (In b $list))"),
        ("a * 2 is not null or @time is null", "(Or (NotNull (Multiply a 2)) (Null @time))"),
        ("(a<b) != (c>=d)", "(NotEqual (Less a b) (GreaterOrEqual c d))"),
        ("a<=b or a>b", "(Or (LessOrEqual a b) (Greater a b))"),
        ("hour(hour, to: 1,) + `a``b`", "(Add (hour hour 1) a`b)"),
        ("notes + order + pig + nullable", "(Add (Add (Add notes order) pig) nullable)"),
        ("2016 - 2-7", "(Subtract (Subtract 2016 2) 7)"),
    ] {
        assert_eq!(shape(&expr(text)), expected);
    }
}

#[test]
fn literals_are_exact() {
    const HOUR: i64 = 3_600_000_000;
    let stamp = |wall, offset| Literal::Time { wall, offset };
    for (text, expected) in [
        ("9_223_372_036_854_775_807", Literal::Int(i64::MAX)),
        ("10%", Literal::Float(0.1)),
        ("0.1%", Literal::Float(0.001)),
        ("0.7%", Literal::Float(0.007)),
        ("1.1e1%", Literal::Float(0.11)),
        ("0%", Literal::Float(0.0)),
        ("2E-3", Literal::Float(0.002)),
        ("0e99999999999999999999", Literal::Float(0.0)),
        ("pi", Literal::Float(std::f64::consts::PI)),
        ("1.5h", Literal::Duration(HOUR * 3 / 2)),
        ("1.1h", Literal::Duration(3_960_000_000)),
        ("0.001ms", Literal::Duration(1)),
        ("1e3s", Literal::Duration(1_000_000_000)),
        ("0s", Literal::Duration(0)),
        ("15min", Literal::Duration(HOUR / 4)),
        ("1w", Literal::Duration(168 * HOUR)),
        ("9223372036854.775807s", Literal::Duration(i64::MAX)),
        ("9:00", Literal::Clock(9 * HOUR)),
        ("13:00:30", Literal::Clock(13 * HOUR + 30_000_000)),
        ("1970-01-02", stamp(24 * HOUR, None)),
        ("1969-12-31T23:00Z", stamp(-HOUR, Some(0))),
        ("1970-01-01T00:00:00.5-02:30", stamp(500_000, Some(-9000))),
        (r#""a\"\\\n\t#""#, Literal::Text("a\"\\\n\t#".into())),
        (r#""""\d "a"""""#, Literal::Text(r#"\d "a""#.into())),
        ("\"\"\"\r\n    a,b\r\n\r\n     1,2\r\n  \"\"\"", Literal::Text("a,b\n\n 1,2\n".into())),
        ("\"\"\"\n  a\tb\n  \t2\"\"\"", Literal::Text("a\tb\n\t2".into())),
    ] {
        assert_eq!(literal(text), expected, "{text}");
    }
    assert_eq!(tree("seed 18446744073709551615").items[0].value, Item::Seed(u64::MAX));
}

#[test]
fn the_tour_gives_each_item_with_its_exact_span() {
    let items = tree(TOUR).items;
    let spans: Vec<_> = items.iter().map(|item| source(TOUR, item.span)).collect();
    assert_eq!(spans.len(), 20);
    assert_eq!(spans[1..3], ["seed 42", "param $rate = 10%"]);
    assert!(spans.iter().all(|text| text.trim() == *text));

    let Item::Schema(schema) = &items[4].value else { panic!() };
    let columns: Vec<_> = schema.iter().map(|entry| (&*entry.column.value, source(TOUR, entry.kind.span))).collect();
    assert_eq!(columns, [("year", "int"), ("month", "int"), ("PM2.5", "float(1)"), ("größe", "time(\"%d/%m/%Y\")")]);

    let Item::Def(def) = &items[11].value else { panic!() };
    let parameters: Vec<_> = def.parameters.iter().map(|p| (&*p.name.value, p.default.is_some())).collect();
    assert_eq!(parameters, [("rate", true), ("length", false)]);
    assert_eq!(def.columns.as_ref().unwrap().value, "columns");

    let Item::Split(streams) = &items[15].value else { panic!() };
    let takes: Vec<_> = streams.iter().map(|stream| &stream.takes).collect();
    assert!(matches!(takes[..], [Takes::All, Takes::When(_), Takes::Otherwise]));

    let Item::Test(test) = &items[16].value else { panic!() };
    let steps: Vec<_> = test.steps.iter().map(|step| &step.value).collect();
    use TestStep::*;
    assert!(matches!(steps[..], [DataFile(_), DataInline(data), Seed(7), Set { .. }, Expect(_), Snapshot]
        if data.value == "x\n1\n"));
}

#[test]
fn a_rule_keeps_its_parts() {
    let text = "n: f(1, b: 2) on any 1 to 2 of all text except a, $b  when (x) + # why\n 1 for 3 rows  # end";
    let statement = statement(text);
    assert!(source(text, statement.span).ends_with("rows"));
    let StatementKind::Rule(rule) = statement.kind else { panic!() };
    assert_eq!((statement.name.unwrap().value, rule.error.value), ("n".into(), "f".into()));
    assert_eq!(rule.arguments[1].name.as_ref().unwrap().value, "b");

    let targets = rule.targets.unwrap();
    assert_eq!(source(text, targets.span), "any 1 to 2 of all text except a, $b");
    assert!(matches!(targets.mode, Mode::Any { least, most: Some(most) } if shape(&least) + &shape(&most) == "12"));
    let Columns::All { only: Some(Family::Text), except } = targets.columns else { panic!() };
    assert!(matches!(except[..], [ColumnName::Written(_), ColumnName::Variable(_)]));

    let guard = rule.guard.unwrap();
    assert!(matches!(guard.episode, Some(Episode::Rows(_))));
    let ExprKind::Binary { operator, left, .. } = guard.condition.value else { panic!() };
    assert_eq!((source(text, left.span), source(text, operator.span)), ("(x)", "+"));
}

#[test]
fn a_branch_may_have_a_weight_and_a_name() {
    let kind = statement("one of { 3 => a: offset(1) on No; b: drop; f(x) => one of {}; f(x) }").kind;
    let StatementKind::Choice { branches, .. } = kind else { panic!() };
    let heads: Vec<_> = branches.iter().map(|b| (b.weight.is_some(), b.statement.name.is_some())).collect();
    assert_eq!(heads, [(true, true), (false, true), (true, false), (false, false)]);
}

#[test]
fn unreserved_words_name_columns_statements_and_defs() {
    let words = "time key seed one split let def test rows text numeric id span order by schema input param import \
        zone stream otherwise data set expect snapshot value";
    for word in words.split(' ') {
        let named = statement(&format!("{word}: missing on {word}, {word} when {word} > 1 for {word} rows"));
        assert_eq!(named.name.unwrap().value, word);
        statement(&format!("one of {{ {word} => {word}: drop; {word}: drop }}"));
        statement(&format!("{word}(1) on x"));
        statement(&format!("{word} on x"));
        assert_eq!(tree(&format!("schema {{ {word}: int }}\ntime {word}\nkey {word}\nid {word}")).items.len(), 4);
    }
}

#[test]
fn a_line_goes_on_where_the_language_says() {
    for text in [
        "f(\n1\n+ 2\n,\n# why\n[\n3\n]\n)",
        "missing on a,\n\n  b",
        "name:\n  when x {}",
        "let $a =\n 1 +\n 2 *\n 3",
        "one of { 1 =>\n drop }",
        "missing # why\n\n  # more\n  on a",
        "drop when a\n and b\n or c ==\n 1\n for 1h",
        "drop when a and\n b not in\n [1] or c between\n 1\n and 2\n until c is\n null",
        "when a {\n}\n\nelse {\n}",
        "\u{FEFF}missing\r\n on a,\r\n b\r\n",
    ] {
        statement(text);
    }
}

#[test]
fn a_line_ends_everywhere_else() {
    for text in [
        "missing on a\nwhen b { drop }",
        "drop when a\n{ drop }",
        "f(1)\nonce",
        "drop\nformat\n",
        ";drop;; drop;",
        "when a {} when b {}",
        "drop # old line ends\rdrop",
    ] {
        assert_eq!(tree(text).items.len(), 2, "{text:?}");
    }
    for text in ["missing on\nx", "drop when\nx", "drop when a\n+ 1", "f\n(1)", "drop;\non x", "drop drop"] {
        assert_ne!(codes(text), [""; 0], "{text:?}");
    }
    assert_eq!(tree("\n# nothing").items, []);
    assert_eq!(tree("schema {, a: int\n, b: int,; }").items.len(), 1);
}
