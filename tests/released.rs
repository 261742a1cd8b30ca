//! A program written against the first release, commit 2a4c436. It names every public item of that
//! library with its exact type and its traits, so it stops compiling if one changes. Only add to
//! it.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;

use gcnpeep::{
    Change, Counts, Difference, Error, Limit, Occupancy, Optimized, Options, Outcome, Pressure,
    Refusal, RegisterUse, Rewrite, Status,
};
use serde::Serialize;

const KERNEL: &str = "
store:
    s_mov_b32 s40, s2
    v_mov_b32 v1, s40
    global_store_dword v0, v1, s[0:1]
    s_endpgm
";

type OfOne<T> = fn(&str, &Options) -> Result<T, Error>;
type OfTwo<T> = fn(&str, &str, &Options) -> Result<Vec<T>, Error>;

const OPTIMIZE: OfOne<Optimized> = gcnpeep::optimize;
const PRESSURE: OfOne<Vec<Pressure>> = gcnpeep::pressure;
const VERIFY: OfTwo<Refusal> = gcnpeep::verify;
const DIFF: OfTwo<Difference> = gcnpeep::diff;
const _: fn() -> ExitCode = gcnpeep::cli::main;

/// Each type has these traits, and those that all have.
macro_rules! implements {
    ($($name:ty),+: $($traits:tt)+) => {
        const _: () = {
            const fn check<T>()
            where
                T: $($traits)+ + Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
            {
            }
            $(check::<$name>();)+
        };
    };
}

implements!(Change, Counts, Limit, Status: Copy + Eq + Serialize);
implements!(Counts, Options, RegisterUse: Default);
implements!(Difference, Occupancy, Outcome, Pressure, RegisterUse: Serialize);
implements!(Error, Refusal, Rewrite: Eq);
implements!(Error: std::error::Error);
implements!(Difference: Display);
implements!(Optimized: Sized);

/// Each field has this type.
macro_rules! has_fields {
    ($name:ty { $($field:ident: $type:ty),+ $(,)? }) => {
        $(const _: fn(&mut $name) -> &mut $type = |value| &mut value.$field;)+
    };
}

has_fields!(Options {
    mcpu: Option<String>,
    wavefront_size: Option<u32>,
    live_out: Option<String>,
    passes: Option<Vec<String>>,
    prefix: Option<String>,
    preview: bool,
    ignore_renames: bool,
});
has_fields!(Error { message: String, line: Option<u32>, column: Option<u32>, input: usize });
has_fields!(Optimized { text: String, functions: Vec<Outcome>, warnings: Vec<String> });
has_fields!(Outcome {
    name: String,
    target: String,
    status: Status,
    reason: Option<String>,
    before: Counts,
    after: Counts,
    removed_in_loops: usize,
    rewrites: Vec<Rewrite>,
});
has_fields!(Counts { instructions: usize, scalar_alu: usize, scalar_moves: usize, bytes: usize });
has_fields!(Rewrite { line: u32, pass: &'static str, removed: Option<String>, added: Vec<String> });
has_fields!(Refusal {
    function: String,
    differs: bool,
    line_before: u32,
    line_after: u32,
    message: String,
});
has_fields!(Pressure {
    name: String,
    target: String,
    sgpr: RegisterUse,
    vgpr: RegisterUse,
    agpr: RegisterUse,
    occupancy: Occupancy,
    warnings: Vec<String>,
});
has_fields!(RegisterUse { peak: u32, peak_line: Option<u32>, allocated: u32 });
has_fields!(Occupancy { waves: u32, limited_by: Limit });
has_fields!(Difference {
    name: String,
    change: Change,
    regressed: bool,
    before: Option<Pressure>,
    after: Option<Pressure>,
});

fn options() -> Options {
    let mut options = Options::default();
    options.mcpu = Some("gfx1030".into());
    options
}

/// The keys of a value in JSON include these.
#[track_caller]
fn assert_keys(value: &impl Serialize, keys: &str) {
    let json = serde_json::to_value(value).unwrap();
    let missing: Vec<_> = keys.split_whitespace().filter(|&key| json.get(key).is_none()).collect();
    assert!(missing.is_empty(), "{missing:?} are not in {json}");
}

#[test]
fn variants_keep_their_names_and_numbers() {
    let json = |value: serde_json::Result<String>| value.unwrap().replace('"', "");
    let statuses = [Status::Optimized, Status::Unchanged, Status::Skipped, Status::Unproved];
    assert_eq!(json(serde_json::to_string(&statuses)), "[optimized,unchanged,skipped,unproved]");
    assert_eq!(statuses.map(|it| it as u8), [0, 1, 2, 3]);
    let limits = [Limit::Hardware, Limit::Vgpr, Limit::Sgpr, Limit::Lds];
    assert_eq!(json(serde_json::to_string(&limits)), "[hardware,vgpr,sgpr,lds]");
    assert_eq!(limits.map(|it| it as u8), [0, 1, 2, 3]);
    let changes = [Change::Same, Change::RenamesOnly, Change::Changed, Change::Added, Change::Lost];
    assert_eq!(json(serde_json::to_string(&changes)), "[same,renames_only,changed,added,lost]");
    assert_eq!(changes.map(|it| it as u8), [0, 1, 2, 3, 4]);
}

#[test]
fn every_pass_keeps_its_name() {
    let names = "dead-code redundant-moves sums lane-sums forward fold spills coalesce pair reuse-tuples keep-values hoist constants padding pack";
    let mut options = options();
    options.passes = Some(names.split(' ').map(str::to_owned).collect());
    assert_eq!(OPTIMIZE(KERNEL, &options).unwrap().functions[0].status, Status::Optimized);
}

#[test]
fn the_four_functions_give_their_results_and_keys() {
    let optimized = OPTIMIZE(KERNEL, &options()).unwrap();
    let outcome = &optimized.functions[0];
    assert_eq!((outcome.before.instructions, outcome.after.instructions), (4, 3));
    assert_keys(outcome, "name target status reason before after removed_in_loops");
    assert_keys(&outcome.after, "instructions scalar_alu scalar_moves bytes");

    assert_eq!(VERIFY(KERNEL, &optimized.text, &options()).unwrap(), []);
    assert!(VERIFY(KERNEL, &KERNEL.replace("s2", "s3"), &options()).unwrap()[0].differs);
    assert_eq!(VERIFY(KERNEL, "s_mov_b32 s0", &options()).unwrap_err().input, 1);

    let pressure = &PRESSURE(KERNEL, &options()).unwrap()[0];
    assert_eq!((pressure.vgpr.peak, pressure.occupancy.limited_by), (2, Limit::Hardware));
    assert_keys(
        pressure,
        "file name demangled target wavefront_size kernel line sgpr vgpr agpr occupancy spills \
         size mix loops unknown_instructions warnings",
    );
    assert_keys(&pressure.sgpr, "peak peak_line peak_source allocated used");
    assert_keys(&pressure.occupancy, "waves limited_by max_waves lds_bytes to_gain_a_wave");

    let difference = &DIFF(KERNEL, &optimized.text, &options()).unwrap()[0];
    assert_eq!((difference.change, difference.regressed), (Change::Changed, false));
    assert_keys(difference, "name change regressed before after lines hunks");
}
