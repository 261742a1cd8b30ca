//! Finds the processor of a listing, and the wave size of each of its functions.

use super::cut::Piece;
use super::expression::number;
use super::lexer::{Kind, Lexer, Statement, quoted, unquoted, words};
use super::parts::Part;
use super::statement::{implied_lanes, parse_inst};
use crate::isa::{Os, Target, Unit, UnitSet};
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
    ids.extend((ids.is_empty() && part.title.contains("-gfx")).then_some((part.title, part.line)));
    let versioned =
        directives.iter().find_map(|it| Some((processor_of_version(it.rest)?, it.line)));
    ids.extend(
        versioned.as_ref().filter(|_| ids.is_empty()).map(|(id, line)| (id.as_str(), *line)),
    );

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

/// The wave size of each piece, given what is `stated` of each.
pub fn lanes(
    text: &str,
    pieces: &[Piece],
    stated: &[Option<u8>],
    target: Target,
    flag: Option<u32>,
) -> Result<Vec<u8>, Error> {
    let given = flag.map(|lanes| {
        let fits = u8::try_from(lanes)
            .ok()
            .filter(|&lanes| matches!(lanes, 32 | 64) && target.has_lanes(lanes));
        fits.ok_or_else(|| {
            Error::new(format!("--wavefront-size {lanes} is not a wave size of {}", target.name))
        })
    });
    let given = given.transpose()?;
    if !(target.has_lanes(32) && target.has_lanes(64)) {
        return Ok(vec![target.lanes; pieces.len()]);
    }
    let code = |piece: &Piece| {
        let statements =
            Lexer::new(&text[..piece.span.end], piece.span.start, piece.line).flatten();
        statements.filter(|statement| statement.kind == Kind::Instruction)
    };
    let may_have_mask =
        |it: &Statement| it.rest.bytes().any(|byte| matches!(byte | 0x20, b's' | b'c' | b't'));
    let implied = |piece| {
        code(piece)
            .filter(may_have_mask)
            .find_map(|it| Some((implied_lanes(&it.code(), target)?, it.line)))
    };
    let common = unanimous(stated.iter().flatten().copied());
    let known = pieces.iter().zip(stated).map(|(piece, &stated)| match stated {
        Some(lanes) => Some((lanes, piece.line)),
        None => implied(piece).or(common.map(|lanes| (lanes, piece.line))),
    });
    let known: Vec<_> = known.collect();
    let fallback = given.or(unanimous(known.iter().flatten().map(|&(lanes, _)| lanes)));
    let decide = |(piece, known): (&Piece, Option<(u8, u32)>)| match (known, given) {
        (Some((lanes, line)), Some(given)) if lanes != given => Err(Error::at(
            line,
            format!("--wavefront-size {given} contradicts the listing, which has waves of {lanes}"),
        )),
        (Some((lanes, _)), _) => Ok(lanes),
        (None, _) => fallback.or_else(|| lanes_of_exec(code(piece))).map(Ok).unwrap_or_else(|| {
            match depends_on_lanes(code(piece), target) {
                Some(line) => Err(Error::at(
                    line,
                    "the wave size matters here and is not stated: give --wavefront-size 32 or 64",
                )),
                None => Ok(target.lanes),
            }
        }),
    };
    pieces.iter().zip(known).map(decide).collect()
}

fn unanimous(mut sizes: impl Iterator<Item = u8>) -> Option<u8> {
    sizes.next().filter(|&first| sizes.all(|lanes| lanes == first))
}

/// The wave size that scalar code suggests by treating all of `exec` as a mask, or only its low
/// half.
fn lanes_of_exec<'t>(code: impl Iterator<Item = Statement<'t>>) -> Option<u8> {
    let (mut low, mut high) = (false, false);
    for statement in code.filter(|statement| statement.head.starts_with(['s', 'S'])) {
        for word in words(statement.text).map(str::to_ascii_lowercase) {
            if word == "exec" || word.ends_with("exec_b64") {
                return Some(64);
            }
            low |= word == "exec_lo" || word.ends_with("exec_b32");
            high |= word.ends_with("_hi");
        }
    }
    (low && !high).then_some(32)
}

/// The line of an instruction whose meaning depends on the wave size. That vector instructions
/// obey more of `exec` in one size counts only if the code also names `exec_hi`.
fn depends_on_lanes<'t>(code: impl Iterator<Item = Statement<'t>>, target: Target) -> Option<u32> {
    let (mut obeys_exec, mut names_exec_hi) = (None, false);
    for statement in code {
        let parse = |lanes| parse_inst(&statement.code(), Target { lanes, ..target }, 0).ok();
        let (Some(narrow), Some(wide)) = (parse(32), parse(64)) else { continue };
        let differing = UnitSet(narrow.reads.0 ^ wide.reads.0 | narrow.writes.0 ^ wide.writes.0);
        let selects_lane = matches!(wide.op.name, "v_readlane_b32" | "v_writelane_b32");
        let lane = wide.operands.get(2).and_then(|operand| operand.value.bits());
        if !(differing - UnitSet::EXEC).is_empty()
            || selects_lane && lane.is_some_and(|lane| lane >= 32)
        {
            return Some(statement.line);
        }
        obeys_exec = obeys_exec.or((!differing.is_empty()).then_some(statement.line));
        names_exec_hi |= (narrow.reads | narrow.writes).contains(Unit::EXEC_HI);
    }
    obeys_exec.filter(|_| names_exec_hi)
}
