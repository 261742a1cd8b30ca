//! Finds the processor of a listing.

use super::parts::Part;
use crate::asm::expression::number;
use crate::asm::lexer::Statement;
use crate::asm::text::{quoted, unquoted};
use crate::isa::{Os, Target};
use crate::{Error, Options};

/// The processor and OS that the directives, the bundle or the options name.
pub fn target(part: &Part, directives: &[Statement], options: &Options) -> Result<Target, Error> {
    let given = options
        .mcpu
        .as_deref()
        .map(|id| Target::named(id).ok_or_else(|| unknown(id)))
        .transpose()?;
    let mut ids: Vec<_> = directives
        .iter()
        .filter(|it| it.rest.starts_with('"'))
        .map(|it| (unquoted(it.rest), it.line))
        .collect();
    if ids.is_empty() && part.title.contains("-gfx") {
        ids.push((part.title, part.line));
    }
    let versioned =
        directives.iter().find_map(|it| Some((processor_of_version(it.rest)?, it.line)));
    if ids.is_empty()
        && let Some((id, line)) = &versioned
    {
        ids.push((id, *line));
    }

    let Some(&(id, line)) = ids.first() else {
        let message = "the listing does not name its processor: give --mcpu, as in --mcpu gfx90a";
        return given
            .map(|target| Target { os: Os::Hsa, ..target })
            .ok_or_else(|| Error::new(message));
    };
    let stated = of_id(id, given).map_err(|error| Error { line: Some(line), ..error })?;
    if let Some(&(other, line)) =
        ids.iter().find(|(other, _)| of_id(other, given).map(|it| it.name) != Ok(stated.name))
    {
        return Err(Error::at(
            line,
            format!("{} is a second target: give one listing at a time", quoted(other)),
        ));
    }
    match (given.zip(options.mcpu.as_deref()), part.is_derived) {
        (Some((given, flag)), false)
            if given.name != stated.name || disagree_on_xnack(flag, id) =>
        {
            let stated = &id[id.find("gfx").unwrap_or(0)..];
            Err(Error::at(
                line,
                format!("--mcpu {flag} contradicts the listing, which is for {stated}"),
            ))
        }
        _ => Ok(stated),
    }
}

fn disagree_on_xnack(one: &str, other: &str) -> bool {
    [(one, other), (other, one)]
        .iter()
        .any(|(on, off)| on.contains(":xnack+") && off.contains(":xnack-"))
}

fn unknown(processor: &str) -> Error {
    Error::new(format!(
        "{} is not a known processor: `gcnpeep targets` lists them",
        quoted(processor)
    ))
}

/// Reads `amdgcn-amd-amdhsa--gfx90a:xnack-` and its older and newer spellings.
pub fn of_id(id: &str, given: Option<Target>) -> Result<Target, Error> {
    let (triple, processor) = match id.find("gfx") {
        Some(at) => id.split_at(at),
        None => id.split_once("--").unwrap_or((id, "")),
    };
    // Code object versions 2 and 3 say `gfx901` and `gfx900+xnack` for what is now the default.
    let processor = match if processor.contains(':') {
        processor
    } else {
        processor.split('+').next().unwrap_or("")
    } {
        "gfx901" => "gfx900",
        "gfx903" => "gfx902",
        "gfx905" => "gfx904",
        "gfx907" => "gfx906",
        processor => processor,
    };
    let target = if processor.is_empty() { given } else { Target::named(processor) };
    let systems = [("amdhsa", Os::Hsa), ("amdpal", Os::Pal), ("mesa3d", Os::Mesa)];
    let os =
        systems.iter().find(|(name, _)| triple.contains(name)).map_or(Os::Unknown, |&(_, os)| os);
    target.map(|target| Target { os, ..target }).ok_or_else(|| unknown(processor))
}

/// Reads the operands of `.hsa_code_object_isa 9,0,10,"AMD","AMDGPU"`.
fn processor_of_version(operands: &str) -> Option<String> {
    let mut parts = operands.split(',').map(number);
    Some(format!("gfx{}{}{:x}", parts.next()??, parts.next()??, parts.next()??))
}
