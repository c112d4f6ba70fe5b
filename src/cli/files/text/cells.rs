//! A row of a table as its cells.

use csv_core::ReadFieldResult;

/// Splits rows at one ASCII separator, except between quotes. A space stands for any run of them.
pub(crate) struct Splitter {
    separator: char,
    /// Built when it is first needed, which takes longer than reading a small file.
    csv: Option<Box<csv_core::Reader>>,
    /// Whether the last row that was split left a quote open.
    pub(crate) ends_in_quotes: bool,
}

#[inline]
pub(crate) fn unquoted(cell: &str) -> &str {
    let is_bare = |end: Option<&u8>| matches!(end, Some(b'0'..=b'z'));
    if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
        return cell;
    }
    cell.trim().trim_matches(['"', '\'', '“', '”', '‘', '’']).trim()
}

/// Finds the separators without a branch, since cells of mixed lengths make one hard to predict.
fn split_at_byte(text: &str, separator: u8) -> Vec<&str> {
    let count = text.bytes().filter(|&byte| byte == separator).count();
    let (mut ends, mut found) = (vec![0; count + 1], 0);
    for (at, byte) in text.bytes().enumerate() {
        ends[found] = at;
        found += usize::from(byte == separator);
    }
    ends[count] = text.len();
    let mut start = 0;
    ends.iter().map(|&end| unquoted(&text[std::mem::replace(&mut start, end + 1)..end])).collect()
}

impl Splitter {
    pub(crate) fn new(separator: char) -> Self {
        Self { separator, csv: None, ends_in_quotes: false }
    }

    pub(crate) fn split<'a>(&mut self, text: &'a str) -> Vec<&'a str> {
        self.ends_in_quotes = false;
        if self.separator == ' ' {
            return text.split_whitespace().map(unquoted).collect();
        }
        if !text.contains('"') {
            return split_at_byte(text, self.separator as u8);
        }
        let csv = self.csv.get_or_insert_with(|| {
            csv_core::ReaderBuilder::new().delimiter(self.separator as u8).build().into()
        });
        csv.reset();
        // The parser only finds where the cells end, so what it writes is thrown away.
        let mut written = [0; 64];
        let (mut cells, mut start, mut at) = (Vec::new(), 0, 0);
        while at < text.len() {
            let (result, read, _) = csv.read_field(&text.as_bytes()[at..], &mut written);
            at += read;
            if let ReadFieldResult::Field { .. } = result {
                cells.push(unquoted(&text[start..at - 1]));
                start = at;
            }
        }
        cells.push(unquoted(&text[start..]));
        self.ends_in_quotes = csv.read_field(b"\n", &mut written).0 == ReadFieldResult::InputEmpty;
        cells
    }
}
