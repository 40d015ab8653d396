//! The limits that only the command line has. Those that it shares with the WebAssembly package are in `tests/limits`.

use std::fs::File;

use crate::sandbox::Sandbox;

const MIB: u64 = 1 << 20;

#[test]
fn a_file_is_read_up_to_its_limit_and_refused_unread_beyond() {
    let sandbox = Sandbox::new();
    for (command, start, limit, when_read) in [
        ("replay dial.pml", "", 512 * MIB, "not a Gimlet trail"),
        ("check dial.pml --engine eda --eda-load", "", 64 * MIB, "not an n-gram model"),
        ("check", "GimletIm", 448 * MIB, "damaged"),
        ("check dial.pml --claim", "", 16 * MIB, "too many bytes of source text"),
    ] {
        for (size, words) in [(limit, when_read), (limit + 1, "larger than the limit")] {
            sandbox.write("large", start);
            File::options().write(true).open(sandbox.path("large")).unwrap().set_len(size).unwrap();
            #[cfg(target_os = "linux")]
            sandbox.run_after("ulimit -v 1048576", &format!("{command} large")).refuses(words);
            #[cfg(not(target_os = "linux"))]
            sandbox.run(&format!("{command} large")).refuses(words);
        }
    }
}

#[test]
fn an_option_takes_its_largest_value_and_refuses_the_next() {
    let sandbox = Sandbox::new();
    for (option, most) in [
        ("--seed", u64::MAX),
        ("--threads", usize::MAX as u64),
        ("--max-errors", usize::MAX as u64),
        ("--engine eda --eda-context", 7),
        ("--engine eda --eda-selection", 1),
        ("--engine eda --eda-elites", u32::MAX.into()),
        ("--engine eda --eda-generations", u32::MAX.into()),
        ("--engine eda --eda-generations 3 --eda-stagnation", u32::MAX.into()),
    ] {
        sandbox.run(&format!("check embrace.pml --time 20s --memory 8M {option} {most}")).exits(1);
        sandbox.run(&format!("check embrace.pml {option} {}", u128::from(most) + 1)).refuses("invalid value");
    }
    sandbox.run("check embrace.pml race.pml --time 584000000000y").exits(1);
    sandbox.run("check embrace.pml --time 585000000000y").refuses("invalid value");
}

#[test]
fn a_monitor_has_limits_of_its_own() {
    let sandbox = Sandbox::new();
    let compile = |count: usize, formula: &str| {
        let names = Vec::from_iter((0..count).map(|index| format!("p{index}"))).join(",");
        crate::sandbox::Run::of(
            sandbox
                .command(&format!("compile-monitor -o rules --propositions {names} --rule"))
                .arg(format!("r={formula}")),
        )
    };
    compile(64, "[] p63").exits(0);
    compile(65, "[] p64").refuses("64");
    let padded = |length: usize| format!("[]{}p0", " ".repeat(length - 4));
    compile(1, &padded(1 << 16)).exits(0);
    compile(1, &padded((1 << 16) + 1)).refuses("error");
    compile(1, "X <>[<=64] p0 || [] p0").exits(0);
    compile(1, "X <>[<=65] p0 || [] p0").refuses("64");
}
