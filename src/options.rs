//! What a caller can say about a listing.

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
    /// A kernel may take more SGPRs and VGPRs where that costs no wave, and its declared counts
    /// rise with them.
    pub spend_registers: bool,
    /// The check prefix to read from an LLVM test file, such as `GFX10`. By default, each in turn.
    pub prefix: Option<String>,
    /// The result is only to be looked at, so code that cannot be assembled again is rewritten too.
    pub preview: bool,
    /// A diff hides values that only moved to other registers.
    pub ignore_renames: bool,
    /// What the user says of every function.
    pub(crate) launch: Launch,
    /// What a compiler has noted beside the listing.
    pub(crate) recorded_launch: Option<KernelLaunch>,
}

/// What decides a kernel's occupancy and is known only when it is launched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Launch {
    /// Beyond what it declares.
    pub lds_bytes: Option<u32>,
    pub workgroup_size: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct KernelLaunch {
    /// `None` if it holds for any.
    pub kernel: Option<String>,
    pub launch: Launch,
}

impl Options {
    /// What the user says counts before what was recorded.
    pub(crate) fn launch_of(&self, function: &str) -> Launch {
        let is_for_it = |it: &&KernelLaunch| it.kernel.as_ref().is_none_or(|name| name == function);
        let recorded = self.recorded_launch.as_ref().filter(is_for_it);
        let recorded = recorded.map(|it| it.launch).unwrap_or_default();
        Launch {
            lds_bytes: self.launch.lds_bytes.or(recorded.lds_bytes),
            workgroup_size: self.launch.workgroup_size.or(recorded.workgroup_size),
        }
    }
}
