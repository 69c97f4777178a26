//! The affiliation precision and recall of Huet et al. (2022).
//!
//! Each anomaly has a zone: the part of the series that is nearer to it than to any other. Within it, a distance
//! between a flag and the anomaly is worth the chance that a flag placed at random would have been farther off. That
//! chance is piecewise linear in the place, so its means have closed forms.

use std::ops::Range;

use super::ranges::{Balance, Ranges};

type Span = Range<f64>;

pub fn affiliation(anomalies: &Ranges, flags: &Ranges, length: u64) -> Balance {
    let border = |at: usize| match at {
        0 => 0.0,
        _ => anomalies.get(at).map_or(length as f64, |next| (anomalies[at - 1].end + next.start) as f64 / 2.0),
    };
    let (mut precisions, mut recalls) = (Vec::new(), Vec::new());
    for (at, anomaly) in anomalies.iter().enumerate() {
        let zone = border(at)..border(at + 1);
        let nearby = flags.meeting(&(zone.start.floor() as u64..zone.end.ceil() as u64));
        let flags: Vec<_> = nearby.iter().map(|flag| within(&span(flag), &zone)).collect();
        precisions.extend((!flags.is_empty()).then(|| precision(&span(anomaly), &flags, &zone)));
        recalls.push(recall(&span(anomaly), &flags, &zone));
    }
    let mean = |all: Vec<f64>| (!all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64);
    Balance { precision: mean(precisions), recall: mean(recalls) }
}

fn span(range: &Range<u64>) -> Span {
    range.start as f64..range.end as f64
}

/// Of no length if they do not meet.
fn within(span: &Span, bounds: &Span) -> Span {
    span.start.clamp(bounds.start, bounds.end)..span.end.clamp(bounds.start, bounds.end)
}

fn width(span: &Span) -> f64 {
    span.end - span.start
}

/// The integral of max(0, `room` − d), for d from `near` to `far`.
fn ramp(room: f64, near: f64, far: f64) -> f64 {
    let left = |distance: f64| (room - distance).max(0.0);
    (left(near) - left(far)) * (left(near) + left(far)) / 2.0
}

fn precision(anomaly: &Span, flags: &[Span], zone: &Span) -> f64 {
    // What lies farther from the anomaly than a flag does is the rest of the room on each side.
    let rooms = [anomaly.start - zone.start, zone.end - anomaly.end];
    let outside = |near, far| rooms.iter().map(|&room| ramp(room, near, far)).sum::<f64>() / width(zone);
    let worth = |flag: &Span| {
        let (before, after) = (within(flag, &(zone.start..anomaly.start)), within(flag, &(anomaly.end..zone.end)));
        outside(anomaly.start - before.end, anomaly.start - before.start)
            + width(&within(flag, anomaly))
            + outside(after.start - anomaly.end, after.end - anomaly.end)
    };
    flags.iter().map(worth).sum::<f64>() / flags.iter().map(width).sum::<f64>()
}

fn recall(anomaly: &Span, flags: &[Span], zone: &Span) -> f64 {
    // Farther from a place than a flag's edge are the room behind that, and the room ahead less twice the distance.
    let outside = |behind: f64, near: f64, far: f64| {
        (behind * (far - near) + ramp(width(zone) - behind, 2.0 * near, 2.0 * far) / 2.0) / width(zone)
    };
    let worth = |(at, flag): (usize, &Span)| {
        let first = at.checked_sub(1).map_or(zone.start, |earlier| flags[earlier].end.midpoint(flag.start));
        let last = flags.get(at + 1).map_or(zone.end, |later| flag.end.midpoint(later.start));
        let (before, after) = (within(anomaly, &(first..flag.start)), within(anomaly, &(flag.end..last)));
        outside(zone.end - flag.start, flag.start - before.end, flag.start - before.start)
            + width(&within(anomaly, flag))
            + outside(flag.end - zone.start, after.start - flag.end, after.end - flag.end)
    };
    flags.iter().enumerate().fold(0.0, |sum, flag| sum + worth(flag)) / width(anomaly)
}
