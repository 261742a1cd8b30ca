//! Finds the registers that a kernel names and its descriptor does not ask for.

use super::{Finding, FindingKind};
use crate::isa::{Class, Generation, Inst, UnitSet};
use crate::options::Launch;
use crate::report::counted;
use crate::report::files::{RegFile, named_registers};
use crate::report::function::ParsedFunction;
use crate::report::pressure::allocation::Allocation;

/// One finding for each file of registers, at the first instruction that goes beyond it.
pub(super) fn find(code: &ParsedFunction) -> Vec<Finding> {
    let extents = |insts: &[Inst]| {
        let named = named_registers(insts, code.target);
        RegFile::ALL.map(|file| file.extent(&named))
    };
    let used = extents(&code.insts);
    let declared = Allocation::of(code, used, Launch::default()).declared;

    let mut findings = Vec::new();
    for file in RegFile::ALL {
        let (used, declared) = (used[file.index()], declared[file.index()]);
        let goes_beyond =
            |inst: &Inst| extents(std::slice::from_ref(inst))[file.index()] > declared;
        // The VGPRs that the halves of a wave64 share lie above the declared ones.
        let may_be_shared = file == RegFile::Vector && code.function.declared.shares_vgprs;
        if used > declared
            && !may_be_shared
            && let Some(at) = code.insts.iter().position(goes_beyond)
        {
            let (declared, needed) = (counted(declared, file.noun()), counted(used, file.noun()));
            let problem =
                format!("the kernel descriptor declares {declared}, but the code uses {used}");
            let cure = format!("declare {needed}");
            findings.push(Finding::new(FindingKind::UndeclaredRegister, code, at, problem, cure));
        }
    }
    findings.extend(unreserved_vcc(code));
    findings
}

/// Before gfx10, `vcc` takes two of the SGPRs that a wave is given.
fn unreserved_vcc(code: &ParsedFunction) -> Option<Finding> {
    let (target, declared) = (code.target, &code.function.declared);
    // Whatever else is reserved lies below `vcc`, and takes it in.
    let has_no_extras = declared.usage(target, 0).extra_sgprs == 0;
    if target.generation >= Generation::Gfx101 || !has_no_extras {
        return None;
    }
    let uses_vcc =
        |inst: &Inst| inst.class() != Class::Unknown && inst.writes.intersects(UnitSet::VCC);
    let at = code.insts.iter().position(uses_vcc)?;
    let problem = "the kernel descriptor does not reserve vcc, but the code uses it".to_owned();
    let cure = "declare `.amdhsa_reserve_vcc 1`".to_owned();
    Some(Finding::new(FindingKind::UndeclaredRegister, code, at, problem, cure))
}
