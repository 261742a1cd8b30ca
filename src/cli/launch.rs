//! What is known of a kernel only at its launch: from flags, or from Triton's record of it.

use std::path::Path;

use serde::Deserialize;

use super::input::{self, is_dash};
use crate::options::{KernelLaunch, Launch};

#[derive(clap::Args)]
pub struct LaunchFlags {
    /// The LDS that a group is given at launch, beyond what the kernel declares
    #[arg(long, value_name = "BYTES")]
    lds: Option<u32>,
    /// The work-items in a group [default: the most that the kernel allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    workgroup_size: Option<u32>,
}

impl LaunchFlags {
    pub fn launch(&self) -> Launch {
        Launch { lds_bytes: self.lds, workgroup_size: self.workgroup_size }
    }
}

/// What is needed of the `NAME.json` that Triton keeps beside `NAME.amdgcn` and `NAME.hsaco`.
#[derive(Deserialize)]
struct TritonRecord {
    name: Option<String>,
    shared: u32,
    num_warps: Option<u32>,
    warp_size: Option<u32>,
}

/// The launch that Triton has recorded beside a file. Any other JSON there is not ours to judge.
pub fn recorded_beside(path: &Path) -> Option<KernelLaunch> {
    let record = path.with_extension("json");
    if is_dash(path) || !record.is_file() {
        return None;
    }
    let TritonRecord { name, shared, num_warps, warp_size } =
        serde_json::from_slice(&input::read_bytes(&record).ok()?).ok()?;
    let workgroup_size =
        num_warps.zip(warp_size).and_then(|(waves, lanes)| waves.checked_mul(lanes));
    Some(KernelLaunch { kernel: name, launch: Launch { lds_bytes: Some(shared), workgroup_size } })
}
