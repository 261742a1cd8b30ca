//! The fields of descriptors and of metadata, as slices of the listing so that they can be edited.

use rustc_hash::FxHashMap;

use crate::asm::expression::number;
use crate::asm::text::{line_end, unquoted};

/// The value of a field: a slice of a listing, or something decoded from a code object.
pub trait FieldValue<'t>: Copy {
    fn name(self) -> Option<&'t str>;
    /// `None` for an expression, too.
    fn number(self) -> Option<i64>;
}

impl<'t> FieldValue<'t> for &'t str {
    fn name(self) -> Option<&'t str> {
        Some(self)
    }

    fn number(self) -> Option<i64> {
        number(self)
    }
}

/// Names with values, in the order of the text.
#[derive(Clone, Debug)]
pub struct Fields<'t, V = &'t str>(pub Vec<(&'t str, V)>);

impl<V> Default for Fields<'_, V> {
    fn default() -> Self {
        Fields(Vec::new())
    }
}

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
}

impl<V: Copy> Fields<'_, V> {
    pub fn get(&self, name: &str) -> Option<V> {
        self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
    }

    pub fn any(&self, names: &[&str]) -> Option<V> {
        names.iter().find_map(|name| self.get(name))
    }
}

/// One document of metadata.
pub struct Metadata<'t, V = &'t str> {
    pub records: Vec<MetadataRecord<'t, V>>,
    /// What PAL puts in hardware registers, by their numbers.
    pub registers: FxHashMap<i64, V>,
}

/// One mapping of a document.
pub struct MetadataRecord<'t, V = &'t str> {
    /// The key that it is the value of, or an item of the value of.
    pub key: &'t str,
    /// The index of the record that has that key.
    pub parent: Option<usize>,
    pub fields: Fields<'t, V>,
}

impl<'t> Metadata<'t> {
    /// A YAML library would not say where a value lies.
    pub fn of_yaml(text: &'t str) -> Metadata<'t> {
        let mut reader = YamlReader { records: Vec::new(), open: Vec::new() };
        let mut start = 0;
        while start < text.len() {
            start += reader.line(&text[start..]) + 1;
        }
        let registers = reader.records.iter().find(|record| record.key == ".registers");
        // A key is written as `0x2e12 (COMPUTE_PGM_RSRC1)`.
        let register = |&(key, value): &(&str, _)| Some((number(key.split(' ').next()?)?, value));
        let registers = registers.iter().flat_map(|it| &it.fields.0).filter_map(register).collect();
        Metadata { records: reader.records, registers }
    }
}

struct YamlReader<'t> {
    records: Vec<MetadataRecord<'t>>,
    /// The mappings in block style that may go on, from the outside in.
    open: Vec<OpenMapping>,
}

#[derive(Clone, Copy)]
struct OpenMapping {
    indent: usize,
    record: usize,
}

impl<'t> YamlReader<'t> {
    /// Reads the first line of the text, and those that its brackets reach into. Gives their
    /// length.
    fn line(&mut self, text: &'t str) -> usize {
        let line = &text[..line_end(text, 0)];
        let entry = line.trim_ascii_start();
        let is_item = entry.starts_with("- ");
        let entry = if is_item { entry[2..].trim_ascii_start() } else { entry };
        let is_flow = |text: &str| text.starts_with(['{', '[']);
        if entry.starts_with(['#', ';']) || !is_flow(entry) && !entry.contains(':') {
            return line.len();
        }
        let indent = line.len() - entry.len();
        let is_over = |it: &OpenMapping| it.indent > indent || is_item && it.indent == indent;
        while self.open.last().is_some_and(is_over) {
            self.open.pop();
        }
        let innermost = self.open.last().copied();
        if is_flow(entry) {
            return self.flow(text, indent, innermost.map(|it| it.record));
        }
        let record = match innermost {
            Some(mapping) if mapping.indent == indent => mapping.record,
            outer => {
                let record = self.start_record(outer.map(|it| it.record));
                self.open.push(OpenMapping { indent, record });
                record
            }
        };
        self.add_field(record, entry);
        if entry.trim_ascii_end() == ".args:" {
            return length_of_block(text, indent);
        }
        let value = entry.split_once(':').map_or("", |(_, value)| value.trim_ascii_start());
        if is_flow(value) {
            return self.flow(text, line.len() - value.len(), Some(record));
        }
        line.len()
    }

    /// Reads `{a: 1, b: [{c: 2}]}`, as people write it, from its opening bracket at `start`. Gives
    /// the end of the line on which it closes.
    fn flow(&mut self, text: &'t str, mut start: usize, mut record: Option<usize>) -> usize {
        // For each open bracket, the record that it is in.
        let mut outer = Vec::new();
        let mut at = start;
        while let Some(length) = text[at..].find(['{', '}', '[', ']', ',', '#', '\'', '"']) {
            at += length;
            let mark = char::from(text.as_bytes()[at]);
            if matches!(mark, '\'' | '"') {
                at += 1 + text[at + 1..].find(mark).map_or(0, |length| length + 1);
                continue;
            }
            if let Some(record) = record {
                self.add_field(record, text[start..at].trim_ascii_start());
            }
            match mark {
                '{' => outer.push(record.replace(self.start_record(record))),
                '[' => outer.push(record),
                '}' | ']' => record = outer.pop().flatten(),
                '#' => at = line_end(text, at) - 1,
                _ => {}
            }
            at += 1;
            start = at;
            if outer.is_empty() {
                return line_end(text, at);
            }
        }
        text.len()
    }

    fn start_record(&mut self, parent: Option<usize>) -> usize {
        let last_field = parent.and_then(|index| self.records[index].fields.0.last());
        let key = last_field.map_or("", |&(key, _)| key);
        self.records.push(MetadataRecord { key, parent, fields: Fields::default() });
        self.records.len() - 1
    }

    /// Adds the entry if it is a `key: value`.
    fn add_field(&mut self, record: usize, entry: &'t str) {
        let Some((key, value)) = entry.split_once(':') else { return };
        let value = value[..value.find('#').unwrap_or(value.len())].trim_ascii();
        self.records[record].fields.0.push((unquoted(key.trim_ascii_end()), unquoted(value)));
    }
}

/// The length of the first line and of those below it that are indented further. A kernel's
/// arguments are most of the metadata, and say nothing of its resources.
fn length_of_block(text: &str, indent: usize) -> usize {
    let mut end = line_end(text, 0);
    while let Some(margin) = text.as_bytes().get(end + 1..=end + 1 + indent)
        && margin.iter().all(|&byte| byte == b' ')
    {
        end = line_end(text, end + 1);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaml_reads_the_same_in_block_style_and_in_flow_style() {
        let kernels = |text: &'static str| -> Vec<_> {
            let records = Metadata::of_yaml(text).records;
            let kernels = records.iter().filter(|record| record.key == "kernels");
            kernels.map(|it| (it.fields.get(".name"), it.fields.get(".count"))).collect()
        };
        let styles = [
            "kernels:\n  - .name: a\n    .args:\n      - .name: x\n    .count: 1\n  - .name: 'b,}'",
            "kernels:\n  - {.name: a, .args: [{.name: x}], .count: 1}\n  - {.name: 'b,}'}\n",
            "kernels: [{.args: [ {.name: x} ], # }\n .name : a,\n .count: 1 }, {.name: \"b,}\"}]",
            "kernels:\n- .args: [x,\n   {.count: 2}]\n  .name: a\n  .count: 1\n- {.name: 'b,}',",
        ];
        for text in styles {
            assert_eq!(kernels(text), [(Some("a"), Some("1")), (Some("b,}"), None)], "{text}");
        }
    }
}
