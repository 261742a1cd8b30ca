//! Wide arithmetic in `testdata/kernels`, as both of clang's instruction selectors compile it.

use std::process::Command;

use gcnpeep::{Optimized, Options};

use crate::{assert_accepted, in_project, optimize};

fn compile(processor: &str, flags: &[&str]) -> String {
    let output = Command::new("clang-22")
        .args(["-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O3", "-S", "-o", "-"])
        .args(["-mllvm", "-amdgpu-internalize-symbols", &format!("-mcpu={processor}")])
        .args(flags)
        .arg(in_project("testdata/kernels/wide.cl"))
        .output()
        .expect("clang-22");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn percent_removed(result: &Optimized) -> usize {
    let before: usize = result.functions.iter().map(|it| it.before.instructions).sum();
    let after: usize = result.functions.iter().map(|it| it.after.instructions).sum();
    100 * (before - after) / before
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn wide_kernels_get_shorter_and_the_referees_accept_them() {
    let global_isel = ["-mllvm", "-global-isel", "-mllvm", "-global-isel-abort=0"];
    let builds: [(&str, &[&str], bool, usize); 6] = [
        ("gfx900", &[], false, 20),
        ("gfx942", &[], true, 20),
        ("gfx1030", &global_isel, false, 20),
        ("gfx1100", &[], true, 20),
        ("gfx1200", &global_isel, true, 20),
        ("gfx1250", &[], false, 20),
    ];
    for (processor, flags, spends_registers, least_percent) in builds {
        let text = compile(processor, flags);
        let mut options = Options::default();
        options.spend_registers = spends_registers;
        let result = optimize(&text, &options);
        let removed = percent_removed(&result);
        assert!(removed >= least_percent, "{processor} {flags:?}: {removed}%");

        let spending = Vec::from_iter(spends_registers.then(|| "--spend-registers".to_owned()));
        assert_accepted("same-behaviour", &text, &result.text, &spending);
        assert_accepted("no-new-hazards", &text, &result.text, &["--delay-alu".into()]);
    }
}
