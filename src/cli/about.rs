//! The commands that describe the program.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, Exit, Failure, output};
use crate::isa::Target;

pub fn targets() -> Result<Exit, Failure> {
    let waves = |target: Target| match (target.has_lanes(32), target.has_lanes(64)) {
        (true, true) => "wave32, wave64",
        (true, false) => "wave32",
        (false, _) => "wave64",
    };
    let rows = Target::listed().into_iter().map(|target| (target.name, waves(target)));
    table(&Vec::from_iter(rows))
}

pub fn passes() -> Result<Exit, Failure> {
    table(&crate::optimize::passes())
}

fn table(rows: &[(&str, &str)]) -> Result<Exit, Failure> {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = rows.iter().map(|(name, text)| format!("{name:width$}  {text}\n"));
    output::print(String::from_iter(lines))?;
    Ok(Exit::Done)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gcnpeep", &mut script);
    output::print(script)?;
    Ok(Exit::Done)
}

pub fn man() -> Result<Exit, Failure> {
    output::print(manual().map_err(Failure::new)?)?;
    Ok(Exit::Done)
}

/// One page, with a section for each command.
fn manual() -> io::Result<Vec<u8>> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let (mut page, top) = (Vec::new(), Man::new(program.clone()));
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    for command in program.get_subcommands() {
        let (mut section, man) = (Vec::new(), Man::new(command.clone()));
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let body = String::from_utf8_lossy(&section).replace(".SH ", ".SS ");
        page.extend(
            format!(".SH \"GCNPEEP {}\"\n{body}", command.get_name().to_uppercase()).bytes(),
        );
    }
    top.render_extra_section(&mut page)?;
    Ok(page)
}
