//! Numbers and users' text as a page's data holds them.

use serde_json::Value;

use crate::data::number;
use crate::data::text::excerpt;
use crate::data::time::{Zone, clock};

/// A float at its 15 digits, without a needless `.0`; null if it is not finite.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return Value::from(value as i64);
    }
    if !value.is_finite() {
        return Value::Null;
    }
    let mut text = Vec::new();
    number::write_shortest(value, &mut text);
    // The greatest floats round up to a number that no float holds.
    serde_json::from_slice(&text).unwrap_or(Value::from(value))
}

/// With an excerpt in place of each text.
pub fn shortened(value: Value) -> Value {
    match value {
        Value::String(text) => excerpt(text.as_bytes()).into(),
        Value::Array(items) => items.into_iter().map(shortened).collect(),
        Value::Object(members) => members.into_iter().map(|(name, member)| (name, shortened(member))).collect(),
        other => other,
    }
}

/// An object with further members. They are moved, where `json!` would copy them.
pub fn with<const N: usize>(mut object: Value, members: [(&str, Value); N]) -> Value {
    members.into_iter().for_each(|(name, member)| object[name] = member);
    object
}

pub fn zone_name(zone: &Zone) -> String {
    match (zone.name(), zone.wall(0)) {
        (Some(name), _) => name.to_owned(),
        (None, 0) => "UTC".to_owned(),
        (None, offset) => format!("UTC{}{}", if offset < 0 { '-' } else { '+' }, &clock(offset.abs())[..5]),
    }
}
