//! Binaries: the containers that hold code objects, and the listing that each of those stands for.

mod compressed;
mod container;
mod debug;
mod elf;
#[cfg(fuzzing)]
pub mod fuzzing;
mod machine;
mod objdump;
pub mod patch;
mod relocations;

use std::path::Path;
use std::sync::Arc;

use crate::listing::Provenance;
use crate::resources::{FunctionSymbol, ObjectFacts};
use crate::{Error, Options};
pub use container::{
    MAGIC_BYTES, Member, MemberPlace, ObjectFault, is_binary, is_code_object, members, put_back,
    visit,
};
use elf::{CodeObject, Symbol};
pub use machine::is_for;
use objdump::Disassembly;

/// A code object as text, with what is needed to read it.
pub struct Lifted {
    /// What `llvm-objdump` printed, line for line.
    pub text: String,
    pub options: Options,
    pub provenance: Provenance,
}

/// Disassembles a code object, and notes what its symbols, descriptors and metadata say.
pub fn lift(image: &[u8], options: &Options, objdump: &Path) -> Result<Lifted, Error> {
    let object = CodeObject::parse(image)?;
    let symbols = object.functions()?;
    let disassembly = Disassembly::of(&object, &symbols, options.wavefront_size, objdump)
        .map_err(|fault| Error::new(fault.message()))?;
    let function = |symbol: Symbol| {
        let Symbol { name, addresses, is_kernel, lanes, declared, .. } = symbol;
        let lines = disassembly.lines_of(&addresses);
        if lines.is_empty() {
            return Err(Error::new(format!("{} printed no code for {name}", objdump.display())));
        }
        Ok(FunctionSymbol { name, lines, is_kernel, lanes, declared })
    };
    let mut functions = symbols.into_iter().map(function).collect::<Result<Vec<_>, _>>()?;
    functions.sort_by_key(|function| function.lines.start);
    let lanes = disassembly.usual_lanes.map(|lanes| lanes as u8);
    let facts = ObjectFacts { os: object.target.os, lanes, functions };
    let line_table = Arc::new(debug::line_table(&object, &disassembly));
    let provenance = Provenance::CodeObject { facts: Arc::new(facts), line_table };
    let options = Options { mcpu: Some(object.target_id), ..options.clone() };
    Ok(Lifted { text: disassembly.text, options, provenance })
}
