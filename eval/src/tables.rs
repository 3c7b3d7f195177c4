//! Writing and reading CSV.

/// A name as a cell. A spreadsheet would run one that starts like a formula.
pub fn text(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{guard}{name}")
}

pub(crate) fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// Three cells: a figure, and the two ends of its interval.
pub(crate) fn estimate(value: f64, interval: Option<[f64; 2]>) -> [String; 3] {
    [Some(value), interval.map(|[low, _]| low), interval.map(|[_, high]| high)].map(number)
}

pub(crate) fn csv(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    std::iter::once(header).chain(rows).for_each(|row| writer.write_record(row).expect("rows are equally long"));
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("the cells are text")
}

/// Whether a line holds no cells, or only a spreadsheet's note of its separator.
pub(crate) fn is_filler(line: &str) -> bool {
    line.starts_with("sep=") || line.chars().all(|letter| ",;\u{1a}".contains(letter) || letter.is_whitespace())
}

/// Each line has its own separator, since a run may have logged more after a spreadsheet saved its file. It is the one
/// that gives the most cells: the others can be in a name or a number.
pub(crate) fn cells(line: &str) -> Vec<String> {
    let split_at = |separator: u8| {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
        Vec::from_iter(reader.records().flatten().flat_map(|record| Vec::from_iter(record.iter().map(str::to_owned))))
    };
    b",\t;".map(split_at).into_iter().max_by_key(Vec::len).unwrap_or_default()
}
