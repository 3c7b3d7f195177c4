//! Results as CSV.

/// A name as a cell. A spreadsheet would run one that starts like a formula.
pub fn text(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{guard}{name}")
}

pub(crate) fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

pub(crate) fn csv(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    std::iter::once(header).chain(rows).for_each(|row| writer.write_record(row).expect("rows are equally long"));
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("the cells are text")
}
