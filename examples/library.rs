//! Optimizes a listing, proves the result again, and measures what changed.

use gcnpeep::{Change, Error, Options, Status};

const KERNEL: &str = "
store:
    s_mov_b32 s40, s2
    v_mov_b32 v1, s40
    global_store_dword v0, v1, s[0:1]
    s_endpgm
";

fn main() -> Result<(), Error> {
    let mut options = Options::default();
    options.mcpu = Some("gfx1030".into());

    let optimized = gcnpeep::optimize(KERNEL, &options)?;
    print!("{}", optimized.text);
    let store = &optimized.functions[0];
    assert_eq!(
        (store.status, store.before.instructions, store.after.instructions),
        (Status::Optimized, 4, 3)
    );

    // `optimize` has proved its result already. `verify` is for changes made elsewhere.
    assert!(gcnpeep::verify(KERNEL, &optimized.text, &options)?.is_empty());
    let refusals = gcnpeep::verify(KERNEL, &optimized.text.replace("s2", "s3"), &options)?;
    println!("refused at line {}: {}", refusals[0].line_after, refusals[0].message);

    let allocated =
        |text| gcnpeep::pressure(text, &options).map(|functions| functions[0].sgpr.allocated);
    assert!(allocated(&optimized.text)? < allocated(KERNEL)?);

    let difference = &gcnpeep::diff(KERNEL, &optimized.text, &options)?[0];
    assert_eq!((difference.change, difference.regressed), (Change::Changed, false));
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Error> {
    main()
}
