//! The fields of descriptors and of metadata, as slices of the listing so that they can be edited.

use super::lexer::unquoted;

/// Names with values, in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Fields<'t>(pub Vec<(&'t str, &'t str)>);

impl<'t> Fields<'t> {
    /// Reads lines of `name value` or `name = value`.
    pub fn of_descriptor(text: &'t str) -> Fields<'t> {
        let field = |line: &'t str| {
            let line =
                line[..memchr::memchr(b';', line.as_bytes()).unwrap_or(line.len())].trim_ascii();
            let line = if line.contains('/') { line.split("//").next()? } else { line };
            let (name, value) =
                line.split_at(line.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b'='))?);
            Some((name, value.trim_ascii().trim_start_matches('=').trim_ascii_start()))
        };
        Fields(text.lines().filter_map(field).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'t str> {
        self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
    }

    pub fn any(&self, names: &[&str]) -> Option<&'t str> {
        names.iter().find_map(|name| self.get(name))
    }
}

/// One mapping of a YAML document.
pub struct Record<'t> {
    /// The key that it is the value of, or an item of the value of.
    pub key: &'t str,
    /// The index of the record that has that key.
    pub parent: Option<usize>,
    pub fields: Fields<'t>,
}

/// Reads the block style of YAML, which is all that compilers write. A YAML library would not
/// say where a value lies.
pub fn records(text: &str) -> Vec<Record<'_>> {
    let mut records: Vec<Record> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    for line in text.lines() {
        let entry = line.trim_ascii_start();
        let (is_item, entry) =
            entry.strip_prefix("- ").map_or((false, entry), |rest| (true, rest.trim_ascii_start()));
        let Some((key, value)) = entry.split_once(':').filter(|_| !entry.starts_with(['#', ';']))
        else {
            continue;
        };
        let indent = line.len() - entry.len();
        while open.last().is_some_and(|&(depth, _)| depth > indent || is_item && depth == indent) {
            open.pop();
        }
        let index = match open.last().copied() {
            Some((depth, index)) if depth == indent => index,
            outer => {
                let parent = outer.map(|(_, index)| index);
                let key = parent
                    .and_then(|index| records[index].fields.0.last())
                    .map_or("", |field| field.0);
                open.push((indent, records.len()));
                records.push(Record { key, parent, fields: Fields::default() });
                records.len() - 1
            }
        };
        let value = value[..value.find('#').unwrap_or(value.len())].trim_ascii();
        records[index].fields.0.push((unquoted(key), unquoted(value)));
    }
    records
}
