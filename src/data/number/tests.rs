use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::decimal::Decimal;
use super::*;

fn shortest(x: f64) -> String {
    let mut out = Vec::new();
    write_shortest(x, &mut out);
    String::from_utf8(out).unwrap()
}

fn fixed(x: f64, decimals: u8) -> String {
    let mut out = Vec::new();
    write_fixed(x, decimals, &mut out);
    String::from_utf8(out).unwrap()
}

/// Tells zero from minus zero, and takes NaN for NaN.
#[track_caller]
fn assert_is(found: f64, expected: f64) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

/// The decimal value, as the standard library prints it.
fn scientific(x: f64) -> String {
    let has_sixteen_digits = (1e15..=9_007_199_254_740_992.0).contains(&x.abs());
    if has_sixteen_digits { format!("{:.15e}", x.round()) } else { format!("{x:.14e}") }
}

fn decimal_value(x: f64) -> f64 {
    scientific(x).parse().unwrap()
}

/// Rounds or truncates on the digits that the standard library prints.
fn cut_by_text(x: f64, places: i32, round: bool) -> f64 {
    let text = scientific(x.abs()).replace('.', "");
    let (digits, exponent) = text.split_once('e').unwrap();
    let kept = exponent.parse::<i32>().unwrap() + 1 + places;
    match usize::try_from(kept) {
        Err(_) => 0.0,
        Ok(kept) if kept >= digits.len() => decimal_value(x) + 0.0,
        Ok(kept) => {
            let n = digits[..kept].parse().unwrap_or(0u64) + u64::from(round && digits.as_bytes()[kept] >= b'5');
            format!("{n}e{}", -places).parse::<f64>().unwrap().copysign(x) + 0.0
        }
    }
}

#[test]
fn rounding_acts_on_the_decimal_value() {
    for (x, digits, rounded, truncated) in [
        (2.675, 2, 2.68, 2.67),
        (1.005, 2, 1.01, 1.0),
        (1.15, 2, 1.15, 1.15),
        (-0.125, 2, -0.13, -0.12),
        (-0.4, 0, 0.0, 0.0),
        (-0.0, 1, 0.0, 0.0),
        (0.499_999_999_999_999_94, 0, 1.0, 0.0),
        (1250.0, -2, 1300.0, 1200.0),
        (0.1 + 0.2, i32::MAX, 0.3, 0.3),
        (1e300, i32::MIN, 0.0, 0.0),
        (1.7e308, -308, f64::NAN, 1e308),
        (f64::NAN, 2, f64::NAN, f64::NAN),
    ] {
        assert_is(round(x, digits), rounded);
        assert_is(truncate(x, digits), truncated);
    }
}

#[test]
fn quantize_goes_down() {
    for (x, step, expected) in [
        (0.3, 0.1, 0.3),
        (-0.25, 0.1, -0.3),
        (-0.0, 0.1, 0.0),
        (17.0, 5.0, 15.0),
        (1e300, 1e-300, 1e300),
        (1e-300, 1e300, 0.0),
        (-1e-300, 1e300, -1e300),
        (1.0, 0.0, f64::NAN),
        (1.0, -1.0, f64::NAN),
    ] {
        assert_is(quantize(x, step), expected);
    }
}

#[test]
fn ints_are_rounded_and_never_null() {
    assert_eq!([2.5, -2.5, 0.1 * 3.0 * 5.0, -0.2].map(to_int), [3, -3, 2, 0].map(Some));
    assert_eq!(to_int(999_999_999_999_999.0), Some(999_999_999_999_999));
    assert_eq!(to_int((1i64 << 62) as f64), Some(1 << 62));
    assert_eq!([i64::MIN as f64, i64::MAX as f64, f64::NAN, f64::INFINITY].map(to_int), [None; 4]);
}

#[test]
fn sameness() {
    assert!(same(0.1 + 0.2, 0.3) && same(0.0, -0.0) && same(f64::NAN, -f64::NAN));
    assert!(!same(1.0, 1.000_000_000_000_01) && !same(1.0, f64::NAN) && !same(5e-324, -5e-324));
}

#[test]
fn spellings() {
    let values = [102.34, 12.0, -0.0, 0.1 + 0.2, 1e-7, -9.5e-8, 1e20, 1e21, f64::MAX];
    let texts = ["102.34", "12", "0", "0.3", "0.0000001", "-9.5e-8", "100000000000000000000", "1e21"];
    assert_eq!(values.map(shortest)[..8], texts);
    assert_eq!(shortest(values[8]), "1.79769313486231e308");
    for (x, decimals, text) in [
        (2.675, 2, "2.68"),
        (-0.004, 2, "0.00"),
        (-0.005, 2, "-0.01"),
        (12.0, 0, "12"),
        (0.0, 30, "0.000000000000000000000000000000"),
        (0.1, 20, "0.10000000000000000000"),
        (1e18, 1, "1000000000000000000.0"),
    ] {
        assert_eq!(fixed(x, decimals), text);
    }
}

#[test]
fn only_finite_numbers_parse() {
    for text in ["", "-", ".", "+.", "1.2.3", "1e", "inf", "NaN", "1e999", " 1", "1,5", "--1", "0x10"] {
        assert_eq!(parse(text.as_bytes()), None, "{text}");
    }
}

#[test]
fn digits_are_exact_beside_every_power_of_ten_and_two() {
    let tens = (-20..20).map(|n| format!("1e{n}").parse::<f64>().unwrap());
    for power in tens.chain((-60..60).map(|n| libm::ldexp(1.0, n))) {
        for step in -60..60 {
            assert_digits(f64::from_bits(power.to_bits().wrapping_add_signed(step)));
        }
    }
    assert_digits(10_000_000_000_000.25);
    assert_digits(10_000_000_000_000.75);
}

#[track_caller]
fn assert_digits(x: f64) {
    let Decimal { digits, exponent } = Decimal::of(x);
    assert_eq!(format!("{digits}e{}", exponent + digits.ilog10() as i32), scientific(x.abs()).replace('.', ""));
}

/// Any float, those of the usual range, and short decimals, which are full of ties.
fn floats() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits).prop_filter("within range", |x| (1e-320..1e308).contains(&x.abs())),
        (1.0..2.0, -50..60).prop_map(|(x, twos)| libm::ldexp(x, twos)),
        (1..100_000, 0..6usize, -3i64..=3).prop_map(|(n, places, ulps)| {
            -f64::from_bits((f64::from(n) / EXACT_TENS[places]).to_bits().wrapping_add_signed(ulps))
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn digits_match_the_standard_library(x in floats()) {
        assert_digits(x);
        assert_is(shortest(x).parse().unwrap(), decimal_value(x));
    }

    #[test]
    fn rounding_matches_rounding_the_text(x in floats(), places in -3..12) {
        assert_is(round(x, places), cut_by_text(x, places, true));
        assert_is(truncate(x, places), cut_by_text(x, places, false));
        if let Ok(decimals) = u8::try_from(places) {
            let text = fixed(x, decimals);
            assert_is(text.parse().unwrap(), round(x, places));
            prop_assert_eq!(text.split_once('.').map_or(0, |(_, fraction)| fraction.len()), usize::from(decimals));
        }
    }

    #[test]
    fn sameness_matches_the_text(a in floats(), ulps in 0..120u64) {
        let b = f64::from_bits(a.to_bits() + ulps);
        prop_assert_eq!(same(a, b), decimal_value(a) == decimal_value(b));
    }

    #[test]
    fn quantize_matches_whole_numbers(x in -1_000_000..1_000_000, step in 1..5000) {
        let thousandths = |n: i32| f64::from(n) / 1000.0;
        assert_is(quantize(thousandths(x), thousandths(step)), thousandths(x - x.rem_euclid(step)));
    }

    #[test]
    fn parsing_matches_the_standard_library(text in "[-+]?[0-9]{0,12}\\.?[0-9]{0,12}(e-?[0-9]{1,3})?") {
        let expected = text.parse::<f64>().ok().filter(|x| x.is_finite());
        prop_assert_eq!(parse(text.as_bytes()).map(f64::to_bits), expected.map(f64::to_bits));
    }
}

#[test]
fn whole_numbers_have_sixteen_digits_as_far_as_floats_hold_them() {
    let mut text = Vec::new();
    write_shortest(9_007_199_254_740_991.0, &mut text);
    assert_eq!(text, b"9007199254740991");
    assert!(!same(1_712_000_000_000_001.0, 1_712_000_000_000_002.0));
}

#[test]
fn exact_numbers_round_half_away_from_zero_and_do_not_wrap() {
    let exact = |x: f64| Exact::of_float(x).unwrap();
    let third = |x: f64| exact(x).divided(3, 2).unwrap().to_string();
    assert_eq!(
        [third(0.045), third(-0.045), third(0.044), third(3e20)],
        ["0.02", "-0.02", "0.01", "100000000000000000000"]
    );
    assert_eq!((exact(1.0).divided_evenly(8), exact(1.0).divided_evenly(3)), (Some(exact(0.125)), None));
    assert_eq!(exact(1e300).plus(exact(1.0)), None);
    assert!([-1e300, -1.0, -1e-300, 0.0, 1e-300, 0.5, 1.0, 1e300].map(exact).is_sorted_by(|a, b| a < b));
}
