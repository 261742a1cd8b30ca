//! What a caller can say about a listing.

use std::sync::Arc;

use crate::resources::ObjectFacts;

/// How to read and treat a listing. Start from `Options::default()` and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The processor, such as `gfx90a`, where the listing does not state it.
    pub mcpu: Option<String>,
    /// 32 or 64, where the listing neither states nor implies it.
    pub wavefront_size: Option<u32>,
    /// The registers that are live at the end of the text, such as `s0-s7,v0`. By default, all
    /// but `scc`.
    pub live_out: Option<String>,
    /// The passes to run. By default, all.
    pub passes: Option<Vec<String>>,
    /// The check prefix to read from an LLVM test file, such as `GFX10`. By default, each in turn.
    pub prefix: Option<String>,
    /// The result is only to be looked at, so code that cannot be assembled again is rewritten too.
    pub preview: bool,
    /// A diff hides values that only moved to other registers.
    pub ignore_renames: bool,
    /// Where the text is the disassembly of a code object, what else that says.
    pub(crate) object: Option<Arc<ObjectFacts>>,
}
