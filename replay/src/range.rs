//! The argument of `--frames`.

use std::ops::RangeInclusive;

/// `A..B` with both ends included. Either may be left out, and a lone number is one step.
pub fn parse(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let step = |digits: &str, left_out: u64| match digits {
        "" if !text.is_empty() => Ok(left_out),
        _ => digits.parse().map_err(|_| "it must be the numbers of two steps, such as 100..160".to_owned()),
    };
    let range = step(first, 0)?..=step(last, u64::MAX)?;
    if range.is_empty() { Err("it ends before it begins".to_owned()) } else { Ok(range) }
}
