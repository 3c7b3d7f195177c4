//! Lengths of time as people type them.

/// The seconds in a plain number of them, or in a time with units.
///
/// ```
/// use ludo_jobs::parse_seconds;
///
/// assert_eq!(["2.5", "90s", "1h 30m", "1.5H"].map(parse_seconds), [2.5, 90.0, 5400.0, 5400.0].map(Ok));
/// assert!(parse_seconds("a night").unwrap_err().contains("such as 90"));
/// ```
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    // To humantime a capital M is a month.
    let text = text.trim().to_lowercase();
    let with_units = || humantime::parse_duration(&text).ok().map(|time| time.as_secs_f64());
    let seconds = text.parse().ok().or_else(with_units);
    seconds.ok_or_else(|| format!("{text:?} is no length of time; write seconds, such as 90, or 30m, or 8h"))
}
