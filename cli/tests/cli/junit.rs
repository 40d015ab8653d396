//! The report for CI servers, as a parser other than its writer reads it.

use roxmltree::{Document, Node};

use crate::sandbox::{Run, Sandbox};

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

fn all<'a>(node: Node<'a, 'a>, tag: &str) -> Vec<Node<'a, 'a>> {
    node.descendants().filter(|it| it.has_tag_name(tag)).collect()
}

/// For each case: its suite, its name, and how it failed. The counts must agree with the cases.
pub fn outline(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let text = text(sandbox, name);
    let document = Document::parse(&text).unwrap();
    for node in all(document.root(), "testsuite").into_iter().chain([document.root_element()]) {
        for (count, tag) in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")] {
            assert_eq!(node.attribute(count).unwrap(), all(node, tag).len().to_string());
        }
    }
    let describe = |case: Node| {
        let names = [case.parent().unwrap(), case].map(|node| node.attribute("name").unwrap());
        let problem = case.children().find_map(|it| Some([it.tag_name().name(), it.attribute("type")?]));
        Vec::from_iter(names.into_iter().chain(problem.into_iter().flatten())).join(" ")
    };
    all(document.root(), "testcase").into_iter().map(describe).collect()
}

#[test]
fn only_what_is_as_expected_is_green() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.pml", "init {\n missing++ }");
    let models = "dial.pml race.pml embrace.pml wide.pml vast.pml broken.pml absent.pml";
    let expectations = "--expect embrace.pml:safety=violated --expect dial.pml:safety=violated";
    sandbox.write("wide.pml", "init { skip }");
    sandbox.run(&format!("check {models} {expectations} --memory 256K --junit r.xml")).exits(2);
    let expected = [
        "dial.pml safety failure holds",
        "race.pml safety failure assertion",
        "embrace.pml safety",
        "wide.pml safety",
        "vast.pml safety error inconclusive",
        "broken.pml (errors) error input",
        "absent.pml (errors) error input",
    ];
    assert_eq!(outline(&sandbox, "r.xml"), expected);

    let text = text(&sandbox, "r.xml");
    let document = Document::parse(&text).unwrap();
    let shown = sandbox.run("check race.pml --memory 256K").stdout;
    assert!(all(document.root(), "failure")[1].text().unwrap().ends_with(shown.split_once('\n').unwrap().1));
    assert!(all(document.root(), "error")[1].attribute("message").unwrap().starts_with("broken.pml:2:2: "));
}

#[test]
fn a_run_that_is_refused_replaces_a_green_report() {
    let sandbox = Sandbox::new();
    for mistake in ["--expect typo=violated", "--trail absent/t", "--memory 1000T", "--engine bfs --certificate c"] {
        sandbox.run("check dial.pml --junit r.xml").exits(0);
        assert_eq!(outline(&sandbox, "r.xml"), ["dial.pml safety"]);
        sandbox.run(&format!("check dial.pml --junit r.xml {mistake}")).exits(2);
        assert_eq!(outline(&sandbox, "r.xml"), ["dial.pml (errors) error unchecked", "gimlet (errors) error input"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_is_well_formed_whatever_names_and_messages_hold() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let odd = "]]><a b='&amp;'>\x01\x1b[31m\u{85}\u{fffe}\u{ffff}\u{1f600}";
    let names = [&b"\"\n\xff"[..], b"2", b"3"].map(|start| [start, odd.as_bytes()].concat());
    let names = names.each_ref().map(|name| OsStr::from_bytes(name));
    let sandbox = Sandbox::new();
    sandbox
        .write(names[0], format!("#warning \"{odd}\"\ninit {{ printf(\"{odd}%c\", 0); assert(1 < 0 & 1) }}"))
        .write(names[1], format!("#error \"{odd}\""))
        .write("g.aut", format!("des (0, 1, 2)\n(0, {odd}, 1)"));
    Run::of(sandbox.command("check g.aut --junit r.xml").args(names)).exits(2);
    assert_eq!(outline(&sandbox, "r.xml").len(), 4);
    let text = text(&sandbox, "r.xml");
    let document = Document::parse(&text).unwrap();
    for failure in all(document.root(), "failure") {
        assert!(
            failure.text().unwrap().contains("]]><a b='&amp;'>\\u{1}\\u{1b}[31m\\u{85}\\u{fffe}\\u{ffff}\u{1f600}")
        );
    }
}
