//! Follows the directives that change section, to tell code from data.

use rustc_hash::FxHashSet;

use crate::Error;
use crate::asm::lexer::Statement;
use crate::asm::limits::{MAX_NESTING, too_deep};
use crate::asm::text::unquoted;

/// A section, with whether it holds code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section<'t> {
    pub name: &'t str,
    pub is_text: bool,
}

impl Section<'_> {
    /// Asked for every instruction, when the two are nearly always the same slice.
    pub fn is(&self, name: &str) -> bool {
        std::ptr::eq(self.name, name) || self.name == name
    }
}

pub struct Sections<'t> {
    pub current: Section<'t>,
    previous: Section<'t>,
    /// The current and the previous one, at each `.pushsection` that is still open.
    saved: Vec<[Section<'t>; 2]>,
    /// A section's flags need be given only once.
    executable: FxHashSet<&'t str>,
}

impl<'t> Sections<'t> {
    pub fn starting_in(name: &'t str) -> Sections<'t> {
        let current = Section { name, is_text: true };
        Sections {
            current,
            previous: current,
            saved: Vec::new(),
            executable: [name].into_iter().collect(),
        }
    }

    /// Gives whether the directive was about sections.
    pub fn follow(&mut self, word: &str, directive: &Statement<'t>) -> Result<bool, Error> {
        let (name, flags) = match word {
            ".text" => (".text", ""),
            ".hsatext" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" => (directive.head, ""),
            ".section" | ".pushsection" => {
                directive.rest.split_once(',').unwrap_or((directive.rest, ""))
            }
            ".previous" => (self.previous.name, ""),
            ".popsection" => {
                if let Some(saved) = self.saved.pop() {
                    [self.current, self.previous] = saved;
                }
                return Ok(true);
            }
            _ => return Ok(false),
        };
        if word == ".pushsection" {
            self.saved.push([self.current, self.previous]);
            if self.saved.len() > MAX_NESTING {
                return Err(too_deep(directive.line));
            }
        }
        let name = unquoted(name.trim_ascii());
        let flags = flags.trim_ascii_start();
        if flags.split(',').next().is_some_and(|it| it.starts_with('"') && it.contains('x'))
            || flags.contains("#exec")
        {
            self.executable.insert(name);
        }
        let is_text = matches!(name, ".text" | ".hsatext")
            || name.starts_with(".text.")
            || self.executable.contains(name);
        self.previous = std::mem::replace(&mut self.current, Section { name, is_text });
        Ok(true)
    }
}
