//! TOML as people type it. Needs the feature `toml`.

use crate::{Rules, names};

/// The table in `text`, with keys and booleans in any letter case and any line ending. An error is its cause.
pub fn parse(text: &str) -> Result<toml::Table, String> {
    let lines: Vec<String> = text.replace("\r\n", "\n").split(['\n', '\r']).map(tidy_line).collect();
    let table = lines.join("\n").parse().map_err(|error: toml::de::Error| error.to_string().trim_end().to_owned());
    table.and_then(normalise_keys)
}

/// The rules in the `text` of a file of rules, or of training settings. An error is its cause.
pub fn rules(text: &str) -> Result<Rules, String> {
    let mut table = parse(text)?;
    // Training settings have the rules under a key.
    let rules = table.remove("rules").unwrap_or(table.into());
    rules.try_into().map_err(|error: toml::de::Error| error.to_string().trim_end().to_owned())
}

/// Lowers what is outside quotation marks, such as `True`, and undoes what word processors do to spaces and quotation marks.
fn tidy_line(line: &str) -> String {
    let straight = !line.contains('"');
    let line = line.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    let line = if straight { line.replace(['“', '”'], "\"") } else { line };
    let (mut quote, mut escaped) = (None, false);
    let lower = |letter: char| {
        match quote {
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            None => return letter.to_ascii_lowercase(),
            Some(mark) if mark == letter && !escaped => quote = None,
            Some(mark) => escaped = mark == '"' && letter == '\\' && !escaped,
        }
        letter
    };
    line.chars().map(lower).collect()
}

fn normalise_keys(table: toml::Table) -> Result<toml::Table, String> {
    let mut normalised = toml::Table::new();
    for (key, value) in table {
        let value = if let toml::Value::Table(inner) = value { normalise_keys(inner)?.into() } else { value };
        if normalised.insert(names::normalise(&key), value).is_some() {
            return Err(format!("{key} is given twice"));
        }
    }
    Ok(normalised)
}
