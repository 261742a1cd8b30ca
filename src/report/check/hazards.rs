//! Puts the hazards of a function into words.

use super::{Cause, Finding, FindingKind, listed};
use crate::Error;
use crate::asm::print_inst;
use crate::cfg::Returns;
use crate::hazard::{self, Basis, Cure, EntryKind, Hazard, Rule, RuleSet};
use crate::isa::{Inst, Os, RegSet, Traits};
use crate::listing::cut::NAMELESS;
use crate::report::function::ParsedFunction;

pub(super) fn find(code: &ParsedFunction, is_strict: bool) -> Result<Vec<Finding>, Error> {
    let entry = entry_of(code);
    let audit = |rules| {
        let found = hazard::audit(&code.insts, code.target, entry, rules);
        if found.iter().any(|hazard| hazard.rule == Rule::Unchecked) {
            return Err(Error::at(code.function.line, Rule::Unchecked.to_string()));
        }
        Ok(found)
    };
    let agreed = audit(RuleSet::Agreed)?;
    let mut findings: Vec<Finding> = agreed.iter().map(|hazard| describe(code, hazard)).collect();
    if is_strict {
        let is_cured = |hazard: &Hazard| {
            let index = |hazard: &Hazard| hazard.index(code.insts.len());
            let from_here = &agreed[agreed.partition_point(|it| index(it) < index(hazard))..];
            let mut here = from_here.iter().take_while(|other| other.then == hazard.then);
            here.any(|other| match hazard.cure {
                Cure::None => other.rule == hazard.rule,
                cure => other.cure.is_of_sort(cure) && other.cure.and(cure) == other.cure,
            })
        };
        for hazard in audit(RuleSet::Strict)?.iter().filter(|hazard| !is_cured(hazard)) {
            findings.push(Finding { is_strict: true, ..describe(code, hazard) });
        }
    }
    Ok(findings)
}

fn entry_of(code: &ParsedFunction) -> EntryKind {
    // Drivers also join the parts of a shader by jumps, and follow no convention of LLVM's.
    let follows_convention = || {
        code.target.os == Os::Hsa && code.insts.iter().any(Inst::leaves)
            || Returns::of(&code.insts, code.target) != Returns::None
    };
    if code.function.kernel {
        EntryKind::Launch
    } else if code.function.name != NAMELESS && follows_convention() {
        EntryKind::Call
    } else {
        EntryKind::Fallthrough
    }
}

fn describe(code: &ParsedFunction, hazard: &Hazard) -> Finding {
    let first = hazard.first.map(|id| &code.insts[id.index()]);
    let then = hazard.then.map(|id| &code.insts[id.index()]);
    let is_unseen = |inst: &Inst| inst.traits().intersects(Traits::OPAQUE);
    let starts_unseen = match first {
        Some(first) => is_unseen(first),
        None => hazard.basis != Basis::Code || hazard.cure.is_distance() && !hazard.rule.is_rote(),
    };

    let mut problem = hazard.rule.to_string();
    let linking = linking_registers(hazard, first, then);
    if !linking.is_empty() && !starts_unseen {
        problem += &format!(" ({})", listed(linking.iter(), code.target));
    }
    if starts_unseen {
        problem += ", if unseen code has just run";
    } else if then.is_none_or(is_unseen) && hazard.cure.is_distance() {
        problem += ", if unseen code runs next";
    }
    let kind = match hazard.cure {
        Cure::Memory(_) => FindingKind::MissingWait,
        _ => FindingKind::Hazard,
    };
    let at = hazard.index(code.insts.len()).min(code.insts.len() - 1);
    Finding {
        cause: hazard.first.map(|id| Cause::at(code, id.index())),
        ..Finding::new(kind, code, at, problem, cure_text(code, hazard))
    }
}

/// The registers that make the two instructions depend on each other.
fn linking_registers(hazard: &Hazard, first: Option<&Inst>, then: Option<&Inst>) -> RegSet {
    let mut linking = RegSet::from(hazard.units);
    let (Some(first), Some(then), true) = (first, then, linking.is_empty()) else {
        return linking;
    };
    for (one, other) in
        first.operands.iter().flat_map(|a| then.operands.iter().map(move |b| (a, b)))
    {
        if let (Some(earlier), Some(later)) = (one.reg(), other.reg())
            && (one.is_written() || other.is_written())
            && !earlier.is_scalar()
        {
            linking.extend(earlier.units().filter(|&unit| later.units().any(|it| it == unit)));
        }
    }
    linking
}

fn cure_text(code: &ParsedFunction, hazard: &Hazard) -> String {
    if let Some(advice) = hazard.rule.advice() {
        return advice.to_owned();
    }
    let insts = hazard.cure.insts(code.target);
    let lines: Vec<String> = insts.iter().map(|inst| print_inst(inst, code.target)).collect();
    let repeated = |alike: &[String]| match alike.len() {
        1 => format!("`{}`", alike[0]),
        2 => format!("`{}` twice", alike[0]),
        count => format!("`{}` {count} times", alike[0]),
    };
    let parts: Vec<String> = lines.chunk_by(PartialEq::eq).map(repeated).collect();
    let side = if hazard.then.is_some() { "before" } else { "after" };
    format!("put {} {side} this", parts.join(" and "))
}
