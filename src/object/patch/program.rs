//! A code object as functions of decoded instructions.

use std::ops::Range;
use std::path::Path;

use object::ObjectSection;

use super::counts::Kernel;
use super::entries;
use super::links::{self, CodeLink};
use crate::Options;
use crate::asm::lexer::Lexer;
use crate::asm::parse_inst;
use crate::isa::{Class, Inst, Target, Unit, UnitSet, mnemonic};
use crate::listing::lanes_by_exec;
use crate::object::ObjectFault;
use crate::object::elf::{CodeObject, Symbol};
use crate::object::objdump::{DisassembledLine, Disassembly};
use crate::object::relocations::{Relocation, relocations};

pub struct LinkedProgram<'a> {
    pub object: CodeObject<'a>,
    /// In the order of their addresses. Only padding and kernel headers lie between them.
    pub routines: Vec<Routine<'a>>,
    /// In the order of their names, which does not depend on the linker.
    pub sections: Vec<LoadedSection<'a>>,
    /// In the order of their places.
    pub relocations: Vec<Relocation<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct LoadedSection<'a> {
    pub name: &'a [u8],
    pub start: u64,
}

/// A function, or a stretch of a code section that has no symbol.
pub struct Routine<'a> {
    pub name: String,
    /// Counted from [`CodeObject::base`].
    pub addresses: Range<u64>,
    pub bytes: &'a [u8],
    /// Of the disassembly.
    pub line: u32,
    pub target: Target,
    pub kernel: Option<Kernel<'a>>,
    /// Without the padding after its end.
    pub code: Vec<Decoded>,
    /// The scalar units that its code names, with `vcc` where that is implied.
    pub named_scalars: UnitSet,
    /// The symbol table has local labels inside it.
    pub has_labels: bool,
    /// Why its instructions must stay where they are, if they must.
    pub pinned: Option<String>,
}

pub struct Decoded {
    pub addresses: Range<u64>,
    /// Of the disassembly.
    pub line: u32,
    pub text: String,
    pub inst: Inst,
    /// What its last operand is the distance to.
    pub link: Option<CodeLink>,
}

/// An address, in terms that hold wherever a linker puts the functions and the sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolicAddress {
    /// The start of one of [`LinkedProgram::routines`].
    Routine(usize),
    InSection {
        /// One of [`LinkedProgram::sections`].
        section: usize,
        offset: u64,
    },
    /// Below every section.
    Absolute(u64),
}

impl<'a> LinkedProgram<'a> {
    pub fn read(image: &'a [u8], options: &Options, objdump: &Path) -> Result<Self, ObjectFault> {
        let object = CodeObject::parse(image)?;
        let symbols = object.functions()?;
        let disassemble = |lanes| Disassembly::of(&object, &symbols, lanes, objdump);
        let mut disassembly = disassemble(options.wavefront_size)?;

        let mut lanes = common_lanes(&object, &symbols, options);
        if lanes.is_none() && symbols.iter().all(|symbol| symbol.lanes.is_none()) {
            lanes = lanes_by_exec(&disassembly.text);
            if lanes.is_some_and(|lanes| lanes != object.target.lanes) {
                disassembly = disassemble(lanes.map(u32::from))?;
            }
        }

        LinkedProgram::of(object, &symbols, &disassembly.lines(), lanes)
    }

    /// `lanes` is the wave size of code that states none.
    pub fn of(
        object: CodeObject<'a>,
        symbols: &[Symbol<'a>],
        lines: &[DisassembledLine],
        lanes: Option<u8>,
    ) -> Result<Self, ObjectFault> {
        let reader = RoutineReader { object: &object, lines, lanes };
        let mut routines = Vec::new();
        for symbol in symbols {
            routines.push(reader.function(symbol)?);
        }
        for addresses in gaps(&object, symbols) {
            routines.extend(reader.stray_code(addresses)?);
        }
        routines.sort_by_key(|routine| routine.addresses.start);

        let departures: Vec<_> = routines.iter_mut().flat_map(links::resolve).collect();
        let mut sections = Vec::new();
        for section in object.loaded_sections() {
            let name = section.name_bytes().unwrap_or_default();
            sections.push(LoadedSection { name, start: object.start_of(&section) });
        }
        sections.sort();
        let mut program =
            LinkedProgram { relocations: relocations(&object), object, routines, sections };
        entries::pin_entered(&mut program, departures);
        Ok(program)
    }

    /// The index of the routine that holds an address.
    pub fn routine_at(&self, address: u64) -> Option<usize> {
        let index = self.routines.partition_point(|routine| routine.addresses.end <= address);
        self.routines.get(index)?.addresses.contains(&address).then_some(index)
    }

    pub fn symbolic(&self, address: u64) -> SymbolicAddress {
        if let Some(index) = self.routine_at(address)
            && self.routines[index].addresses.start == address
        {
            return SymbolicAddress::Routine(index);
        }
        let below = self.sections.iter().enumerate().filter(|(_, it)| it.start <= address);
        match below.max_by_key(|(_, it)| it.start) {
            Some((section, LoadedSection { start, .. })) => {
                SymbolicAddress::InSection { section, offset: address - start }
            }
            None => SymbolicAddress::Absolute(address),
        }
    }
}

impl Routine<'_> {
    /// Has it stay as it is. The first reason is the one that is given.
    pub fn pin(&mut self, reason: impl Into<String>) {
        self.pinned.get_or_insert_with(|| reason.into());
    }

    /// The index of the instruction that starts at an address. Code that runs on, as a part of a
    /// shader does, may also go to its end.
    pub fn landing_at(&self, address: u64) -> Option<usize> {
        if address == self.addresses.end && self.runs_on() {
            return Some(self.code.len());
        }
        self.code.binary_search_by_key(&address, |decoded| decoded.addresses.start).ok()
    }

    pub fn encoding(&self, decoded: &Decoded) -> &[u8] {
        let offset = |address: u64| (address - self.addresses.start) as usize;
        &self.bytes[offset(decoded.addresses.start)..offset(decoded.addresses.end)]
    }

    /// Its bytes without the padding after its end.
    pub fn code_bytes(&self) -> &[u8] {
        let end = self.code.last().map_or(self.addresses.start, |last| last.addresses.end);
        &self.bytes[..(end - self.addresses.start) as usize]
    }

    /// The same as a recent assembler would write them. Older ones leave 0 in the destination field
    /// of a long `v_cmpx`, which the hardware ignores (`postEncodeVOPCX` in LLVM).
    pub fn modern_bytes(&self) -> Vec<u8> {
        let mut bytes = self.code_bytes().to_vec();
        for decoded in self.code.iter().filter(|it| it.inst.ignores_its_destination(self.target)) {
            let field = &mut bytes[(decoded.addresses.start - self.addresses.start) as usize];
            if *field == 0 {
                *field = Unit::EXEC_LO.0 as u8;
            }
        }
        bytes
    }

    /// Whether control may pass beyond its last instruction.
    pub fn runs_on(&self) -> bool {
        self.code.last().is_none_or(|last| !last.stops())
    }
}

impl Decoded {
    fn of(line: &DisassembledLine, target: Target) -> Decoded {
        let statement = Lexer::new(line.text, 0, line.number).next().and_then(Result::ok);
        let text = statement.map(|it| it.code().trim().to_owned()).unwrap_or_default();
        let (text, inst) = match parse_inst(&text, target, 0) {
            Ok(inst) if mnemonic::is_mnemonic(text.split(' ').next().unwrap_or("")) => (text, inst),
            _ => (UNDECODED.to_owned(), Inst::unknown(UNDECODED)),
        };
        let (text, inst) = with_plain_literal(&text, &inst, target).unwrap_or((text, inst));
        Decoded { addresses: line.addresses.clone(), line: line.number, text, inst, link: None }
    }

    pub fn mnemonic(&self) -> &str {
        self.text.split([' ', '\t']).next().unwrap_or_default()
    }

    fn named_scalars(&self) -> UnitSet {
        let inst = &self.inst;
        let named = inst.operands.iter().filter_map(|operand| operand.reg());
        named.fold((inst.reads | inst.writes) & UnitSet::VCC, |all, reg| all | reg.set())
    }

    fn stops(&self) -> bool {
        matches!(self.inst.class(), Class::End | Class::Branch | Class::Jump)
    }
}

/// The disassembler marks some long literals that the assembler would choose anyway, and the value
/// of a marked one is not followed.
fn with_plain_literal(text: &str, inst: &Inst, target: Target) -> Option<(String, Inst)> {
    let (start, rest) = text.split_once("lit64(")?;
    let (value, end) = rest.split_once(')')?;
    let text = [start, value, end].concat();
    let plain = parse_inst(&text, target, 0).ok()?;
    (plain.size == inst.size).then_some((text, plain))
}

/// Stands for bytes that are no instruction.
const UNDECODED: &str = ".long 0xffffffff";

/// The wave size of the functions that state none, if the user or the kernels give it.
fn common_lanes(object: &CodeObject, symbols: &[Symbol], options: &Options) -> Option<u8> {
    if !object.target.has_both_wave_sizes() {
        return Some(object.target.lanes);
    }
    let given = options.wavefront_size.map(|lanes| lanes as u8);
    let mut sizes = symbols.iter().filter_map(|symbol| symbol.lanes).chain(given);
    sizes.next().filter(|&first| sizes.all(|lanes| lanes == first))
}

/// The stretches of the code sections that no function covers.
fn gaps(object: &CodeObject, symbols: &[Symbol]) -> Vec<Range<u64>> {
    let mut gaps = Vec::new();
    for section in object.code_sections() {
        let start = object.start_of(&section);
        let whole = start..start.saturating_add(section.size());
        let mut covered = start;
        for symbol in symbols.iter().filter(|symbol| whole.contains(&symbol.addresses.start)) {
            gaps.push(covered..symbol.addresses.start);
            covered = symbol.addresses.end;
        }
        gaps.push(covered..whole.end);
    }
    gaps.retain(|gap| !gap.is_empty());
    gaps
}

fn is_padding(word: &[u8]) -> bool {
    let word = word.try_into().map(u32::from_le_bytes);
    word.is_ok_and(|word| word == 0 || mnemonic::is_filler_word(word.into()))
}

/// How many bytes are left without the padding at their end.
fn unpadded_length(bytes: &[u8]) -> usize {
    let words = bytes.chunks(4).rposition(|word| !is_padding(word)).map_or(0, |last| last + 1);
    bytes.len().min(4 * words)
}

struct RoutineReader<'r, 'a> {
    object: &'r CodeObject<'a>,
    /// The instructions, in the order of their addresses.
    lines: &'r [DisassembledLine<'r>],
    /// The wave size of code that states none.
    lanes: Option<u8>,
}

impl<'a> RoutineReader<'_, 'a> {
    fn function(&self, symbol: &Symbol<'a>) -> Result<Routine<'a>, ObjectFault> {
        let kernel = Kernel::of(symbol);
        let header = kernel.as_ref().map_or(0, Kernel::header_bytes);
        let Range { start, end } = symbol.addresses;
        let addresses = start.saturating_add(header).min(end)..end;
        let routine = self.routine(symbol.name.clone(), addresses, symbol.lanes)?;
        Ok(Routine { kernel, has_labels: !symbol.labels.is_empty(), ..routine })
    }

    /// What lies between functions, unless it is only padding. A stripped object has code there.
    fn stray_code(&self, gap: Range<u64>) -> Result<Option<Routine<'a>>, ObjectFault> {
        let bytes = self.bytes(&gap)?;
        let Some(words) = bytes.chunks(4).position(|word| !is_padding(word)) else {
            return Ok(None);
        };
        // A word of 0 is padding, but may be an instruction too.
        let zeros = bytes[..4 * words].rchunks(4).take_while(|word| *word == [0; 4]).count();
        let start = gap.start + 4 * (words - zeros) as u64;
        let routine = self.routine(format!("({start:#x})"), start..gap.end, None)?;
        Ok(Some(Routine { pinned: Some("no symbol gives its bounds".to_owned()), ..routine }))
    }

    fn bytes(&self, addresses: &Range<u64>) -> Result<&'a [u8], ObjectFault> {
        let bytes = self.object.code_at(addresses);
        bytes.ok_or_else(|| {
            ObjectFault::Damaged("the code object is damaged: its code is cut off".into())
        })
    }

    fn routine(
        &self,
        name: String,
        addresses: Range<u64>,
        stated_lanes: Option<u8>,
    ) -> Result<Routine<'a>, ObjectFault> {
        let bytes = self.bytes(&addresses)?;
        let lanes = stated_lanes.or(self.lanes);
        let target = self.object.target;
        let target = Target { lanes: lanes.unwrap_or(target.lanes), ..target };

        let first = self.lines.partition_point(|line| line.addresses.start < addresses.start);
        let lines = self.lines[first..].iter().take_while(|it| it.addresses.end <= addresses.end);
        let padding = addresses.start + unpadded_length(bytes) as u64;
        let mut code: Vec<Decoded> = Vec::new();
        for line in lines {
            if code.last().is_some_and(|last| last.stops() && last.addresses.end >= padding) {
                break;
            }
            code.push(Decoded::of(line, target));
        }

        let mut routine = Routine {
            name,
            addresses,
            bytes,
            line: code.first().map_or(1, |first| first.line),
            target,
            kernel: None,
            named_scalars: code.iter().fold(UnitSet::EMPTY, |all, it| all | it.named_scalars()),
            code,
            has_labels: false,
            pinned: None,
        };
        if let Some(address) = first_undecoded(&routine, padding) {
            routine.pin(format!("its bytes at {address:#x} are no instruction that is known"));
        } else if lanes.is_none() {
            routine.pin("its wave size is not stated: give --wavefront-size 32 or 64");
        }
        Ok(routine)
    }
}

/// The first address below `end` that the instructions do not account for.
fn first_undecoded(routine: &Routine, end: u64) -> Option<u64> {
    let mut next = routine.addresses.start;
    for decoded in &routine.code {
        if decoded.addresses.start != next || decoded.text == UNDECODED {
            return Some(next);
        }
        next = decoded.addresses.end;
    }
    (next < end).then_some(next)
}
