//! CSV that a spreadsheet opens without running anything.

/// A cell that would be taken for a formula begins with an apostrophe.
pub fn csv<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> Vec<u8> {
    let inert =
        |cell: String| if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(inert)).expect("rows are of one length, and a Vec takes any write");
    }
    writer.into_inner().expect("a Vec takes any write")
}
