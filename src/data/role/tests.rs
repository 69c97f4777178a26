use super::Role::{Calendar, Counter, Flag, Id, Measurement, MostlyOneValue};
use super::*;
use crate::data::time::Zone;

fn role(name: &str, rows: u64, value: impl Fn(u64) -> f64) -> Role {
    Role::of(&Column::typed(name, Type::Float, None, &Zone::default()), (0..rows).map(value))
}

/// Whole numbers below 50, in no order.
fn scattered(row: u64) -> f64 {
    ((row + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f64
        % 50.0
}

fn rain(row: u64) -> f64 {
    if row % 100 < 92 { 0.0 } else { scattered(row) / 10.0 }
}

#[test]
fn values_tell_the_role_under_any_name() {
    assert_eq!(role("x", 500, |row| row as f64), Counter);
    assert_eq!(role("x", 500, |row| (60 * row) as f64 + scattered(row)), Counter);
    assert_eq!(role("x", 500, |row| (row % 24) as f64), Calendar);
    assert_eq!(role("x", 500, |row| (row % 4 * 15) as f64), Calendar);
    assert_eq!(role("x", 2000, |row| (row / 24 % 31 + 1) as f64), Calendar);
    assert_eq!(role("x", 20_000, |row| (2013 + row / 8760) as f64), Calendar);
    assert_eq!(role("x", 500, |row| scattered(row) % 2.0), Flag);
    assert_eq!(role("x", 500, rain), MostlyOneValue);
    assert_eq!(role("x", 500, |_| 0.0), MostlyOneValue);
    assert_eq!(role("x", 500, scattered), Measurement);
    assert_eq!(role("x", 500, |row| scattered(row) % 3.0), Measurement);
    assert_eq!(role("x", 5, |row| row as f64), Measurement);
}

#[test]
fn a_name_counts_only_where_the_values_bear_it_out() {
    for (name, meant) in [("sensorID", Id), ("day_of_year", Calendar), ("qc", Flag)] {
        assert_eq!(role(name, 500, scattered), meant, "{name}");
        assert_eq!(role(name, 500, |row| scattered(row) / 7.0), Measurement, "{name}");
    }
    for name in ["NO", "humid", "month", "visits_per_day", "uv_index", "total"] {
        assert_eq!(role(name, 500, scattered), Measurement, "{name}");
    }
    assert_eq!(role("No", 3, |row| row as f64), Counter);
    assert_eq!(role("year", 3, |_| 2013.0), Calendar);
}

#[test]
fn dirt_changes_no_role() {
    let dirty = |value: fn(u64) -> f64| {
        move |row| match row % 50 {
            7 => -9999.0,
            20..30 => f64::NAN,
            _ => value(row),
        }
    };
    assert_eq!(role("x", 3000, dirty(scattered)), Measurement);
    assert_eq!(role("x", 3000, dirty(|row| row as f64)), Counter);
    assert_eq!(role("hour", 3000, dirty(|row| (row % 24) as f64)), Calendar);
}

#[test]
fn a_wet_spell_is_still_rain_and_a_sensor_that_was_stuck_recovers() {
    assert_eq!(role("x", 4000, |row| if row < 3000 { rain(row) } else { scattered(row) }), MostlyOneValue);
    assert_eq!(role("x", 4000, |row| if row < 3000 { 77.0 } else { scattered(row) }), Measurement);
    assert_eq!(role("x", 4000, |row| if row < 3000 { scattered(row) } else { rain(row) }), MostlyOneValue);
}

#[test]
fn the_resolution_is_the_step_of_nearly_all_values() {
    for step in [100.0, 1.0, 0.5, 0.1, 0.0625, 0.001] {
        let value = |row| if row % 20 == 0 { 1.0 / 3.0 } else { f64::from((scattered(row) * step) as f32) };
        assert_eq!(resolution((0..200).map(value)), step);
        let mut recent = RecentValues::default();
        (0..200).for_each(|row| recent.add(value(row)));
        assert_eq!([0.0, 300.0].map(|spread| recent.at_least_a_step(spread)), [step, 300.0]);
    }
    assert_eq!(resolution((0..200).map(|row| 1e9 + scattered(row))), 1.0);
    assert_eq!(resolution((0..200).map(|row| if row % 9 == 0 { 100.0 } else { 0.0 })), 1.0);
    assert_eq!(resolution([20.0, f64::NAN, 20.5]), 0.1);
    assert_eq!(resolution([]), 0.0);
}
