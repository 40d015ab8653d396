//! Compiling images, and giving them to the other commands.

use crate::sandbox::Sandbox;

#[test]
fn an_image_is_checked_and_replayed_like_its_source() {
    let sandbox = Sandbox::new();
    let compiled = sandbox.run("compile climb.pml -DTOP=9 -o climb.bin").exits(0);
    compiled.says("state size          7 bytes").says("smallest workspace");
    let check = |model: &str| sandbox.run(&format!("check {model} --memory 48K --json")).exits(1).first_result();
    let of_source = check("climb.pml -DTOP=9 --reduce none --trail source.trail");
    let of_image = check("climb.bin --trail image.trail");
    for field in ["verdict", "kind", "message", "states", "transitions", "trace", "values"] {
        assert_eq!(of_image[field], of_source[field], "{field}");
    }
    assert_eq!(sandbox.read("image.trail"), sandbox.read("source.trail"));
    sandbox.run("replay climb.bin source.trail").exits(1).says("safety: violated");
    sandbox.run("simulate climb.bin").exits(1).says("climber:0");
    sandbox.run_with_input("check -", &sandbox.read("climb.bin")).exits(1);
}

#[test]
fn an_image_without_source_gives_an_outline_and_a_trail() {
    let sandbox = Sandbox::new();
    let expected = sandbox.run("check dial.pml --ltl <>(dial>9) --property ltl_0 --reduce none --json").first_result();
    for keep in ["names", "nothing"] {
        let report =
            sandbox.run(&format!("compile dial.pml --ltl <>(dial>9) --keep {keep} -o dial.image --json")).json();
        assert_eq!(report["image_bytes"], sandbox.read("dial.image").len());
        let result = sandbox.run("check dial.image --property ltl_0 --json --trail-dir out").exits(1).first_result();
        for field in ["verdict", "kind", "states", "steps", "cycle_start"] {
            assert_eq!(result[field], expected[field], "{field}");
        }
        assert_eq!(result["steps"], result["trace"].as_array().unwrap().len());
        assert_eq!(result["trace"][0]["text"] == expected["trace"][0]["text"], keep == "names");
        sandbox.run("check dial.image").exits(1).says("the cycle starts here");
        sandbox.run("replay dial.pml out/dial.ltl_0.trail").exits(1);
        sandbox.run("replay dial.image out/dial.ltl_0.trail").refuses("--keep source");
    }
}

#[test]
fn what_cannot_be_done_with_an_image_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("compile race.pml -o race.image").exits(0);
    let mut image = sandbox.read("race.image");
    sandbox.write("short", &image[..100]).run("check short").refuses("cut short");
    *image.last_mut().unwrap() ^= 1;
    sandbox.write("changed", &image).run("check changed").refuses("damaged");
    image[8] = 9;
    sandbox.write("newer", &image).run("check newer").refuses("format 9");
    for option in ["-DN=2", "--ltl true", "--claim race.pml"] {
        sandbox.run(&format!("check race.image {option}")).refuses("compiled already");
    }
    sandbox.run("check race.image --property safty").refuses("safety");
    sandbox.run("check race.image --predicate true").refuses("source instead");
    sandbox.run("compile race.image -o again.image").refuses("an image already");
    sandbox.run("compile race.pml -o race.pml").refuses("overwrite a source");
    sandbox.run("check race.image --trail race.image").refuses("overwrite a source");
}

#[test]
fn a_monitor_is_compiled_with_its_warnings() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("compile-monitor --propositions ask,get --rule soon=<>[<=3]get --rule late=<>get -o rules");
    assert!(run.exits(0).says("2 rules").stderr.contains("no finite run can violate"));
    let rules = sandbox.read("rules");
    assert!(gimlet_kernel::monitor::Monitor::new(&rules).unwrap().rules().eq(["soon", "late"]));
    sandbox.run("compile-monitor --propositions ask --rule soon=<>get -o rules").refuses("get");
}

#[test]
fn a_name_selects_the_same_property_of_an_image_and_of_its_source() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m.pml", "byte x; init { x = 1; x = 2 } never { do :: x == 2 -> break :: else od } ltl progress { x }");
    sandbox.write("m.fts", "Transition System local x : bool Invariant accept: x");
    for model in ["m.pml", "m.fts"] {
        sandbox.run(&format!("compile {model} -o m.image")).exits(0);
        for name in ["safety", "runtime", "accept", "progress", "never", "never_0"] {
            for name in [name.into(), format!("ltl:{name}")] {
                let [source, image] = [model, "m.image"].map(|file| {
                    let report = sandbox.run(&format!("check {file} --property {name} --json")).json();
                    (report["results"][0]["property"].clone(), report["results"][0]["verdict"].clone())
                });
                assert_eq!(source, image, "{name} of {model}");
            }
        }
    }
}
