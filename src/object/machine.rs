//! The target that the header of a code object names.

use object::LittleEndian as Le;
use object::elf::FileHeader64;
use object::read::elf::FileHeader;

use crate::isa::{Os, Target};

/// `EI_ABIVERSION` of code object v4, from which on `e_flags` gives xnack two bits.
const CODE_OBJECT_V4: u8 = 2;

/// The low byte of `e_flags`: `EF_AMDGPU_MACH` in LLVM's AMDGPUUsage.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"),
    (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"), (0x25, "gfx703"), (0x26, "gfx704"),
    (0x3b, "gfx705"),
    (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"), (0x3c, "gfx805"), (0x2b, "gfx810"),
    (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"), (0x31, "gfx909"),
    (0x32, "gfx90c"), (0x30, "gfx908"), (0x3f, "gfx90a"),
    (0x40, "gfx940"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"),
    (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"),
    (0x3e, "gfx1034"), (0x3d, "gfx1035"), (0x45, "gfx1036"),
    (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"),
    (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x57, "gfx1154"),
    (0x5d, "gfx1170"), (0x5e, "gfx1171"), (0x5c, "gfx1172"),
    (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x49, "gfx1250"), (0x5a, "gfx1251"), (0x50, "gfx1310"),
    (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"),
    (0x53, "gfx10-3-generic"), (0x54, "gfx11-generic"), (0x59, "gfx12-generic"),
    (0x5b, "gfx12-5-generic"), (0x62, "gfx11-7-generic"), (0xeb, "gfx1250-strict"),
];

/// Such as `gfx90a:xnack-`, or `machine-0x7f` for a number that has no name here.
pub fn target_id(header: &FileHeader64<Le>) -> String {
    let [machine, features, ..] = header.e_flags(Le).0.to_le_bytes();
    let Some((_, name)) = MACHINES.iter().find(|(number, _)| *number == machine) else {
        return format!("machine-{machine:#x}");
    };
    let xnack = match features & 3 {
        _ if header.e_ident.abi_version < CODE_OBJECT_V4 => "",
        2 => ":xnack-",
        3 => ":xnack+",
        _ => "",
    };
    format!("{name}{xnack}")
}

/// By `EI_OSABI`.
pub fn os(header: &FileHeader64<Le>) -> Os {
    match header.e_ident.os_abi.0 {
        64 => Os::Hsa,
        65 => Os::Pal,
        66 => Os::Mesa,
        _ => Os::Unknown,
    }
}

/// Whether `mcpu` names the target's processor, and no feature that the target has the other way.
pub fn is_for(mcpu: &str, target_id: &str) -> bool {
    let processor = |id: &str| Target::named(id).map(|target| target.name);
    let contradicts = |on: &str, off: &str| on.contains("xnack+") && off.contains("xnack-");
    processor(mcpu).is_some_and(|name| Some(name) == processor(target_id))
        && !contradicts(mcpu, target_id)
        && !contradicts(target_id, mcpu)
}
