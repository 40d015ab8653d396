//! What happens only at a terminal: colour, folded lines, the progress line and Ctrl-C.

use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::junit;
use crate::sandbox::{Run, Sandbox, without_effort};

/// A terminal of 80 columns: the end that the test reads, and the end that the program writes.
fn terminal() -> (File, File) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    unlockpt(&screen).unwrap();
    tcsetwinsize(&screen, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let device = ioctl_tiocgptpeer(&screen, flags).unwrap();
    (screen.into(), device.into())
}

fn rest_of(mut screen: File) -> String {
    let mut bytes = Vec::new();
    // A terminal ends with an error, when its last writer closes it.
    screen.read_to_end(&mut bytes).unwrap_err();
    String::from_utf8(bytes).unwrap()
}

fn shown(arguments: &str, environment: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    let (screen, device) = terminal();
    let mut child = sandbox.command(arguments).envs(environment.iter().copied()).stdout(device).spawn().unwrap();
    let text = rest_of(screen);
    child.wait().unwrap();
    text
}

fn wait_for(words: &str, stream: &mut impl Read) {
    let mut seen = Vec::new();
    while !seen.ends_with(words.as_bytes()) {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
}

fn spawn_interruptible(command: &mut Command) -> Child {
    // A background job ignores Ctrl-C and so would its children, unless it has a handler. One test gets to set it.
    static HANDLER: std::sync::Once = std::sync::Once::new();
    HANDLER.call_once(|| ctrlc::set_handler(|| process::exit(130)).unwrap());
    command.spawn().unwrap()
}

fn press_ctrl_c(child: &Child) {
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    assert!(shown("check race.pml", &[]).contains('\x1b'));
    assert!(!shown("check race.pml", &[("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!Sandbox::new().run("check race.pml").stdout.contains('\x1b'));
}

#[test]
fn a_table_folds_to_the_width() {
    let text = shown("check wide.pml --reduce none", &[("NO_COLOR", "1")]);
    assert!(text.lines().all(|line| textwrap::core::display_width(line) <= 80), "{text}");
    insta::assert_snapshot!(without_effort(&text));
}

#[test]
fn a_long_search_shows_progress_and_reports_on_ctrl_c() {
    let sandbox = Sandbox::new();
    let (mut screen, device) = terminal();
    let child = spawn_interruptible(sandbox.command("check vast.pml --json").stderr(device));
    wait_for(" states, ", &mut screen);
    press_ctrl_c(&child);
    assert!(rest_of(screen).ends_with("\x1b[2K"), "the progress line is to be erased");
    let result = Run::from(child.wait_with_output().unwrap()).exits(3).first_result();
    assert_eq!(result["reason"], "interrupted");
    assert!(result["states"].as_u64().unwrap() > 0);
}

#[test]
fn ctrl_c_ends_all_models_and_still_writes_the_report() {
    let sandbox = Sandbox::new();
    let (mut screen, device) = terminal();
    let child = spawn_interruptible(sandbox.command("check dial.pml vast.pml race.pml --junit r.xml").stderr(device));
    wait_for("vast.pml:safety", &mut screen);
    press_ctrl_c(&child);
    rest_of(screen);
    Run::from(child.wait_with_output().unwrap()).exits(3).says("1 of 3 models passed");
    let expected = ["dial.pml safety", "vast.pml safety error inconclusive", "race.pml safety error inconclusive"];
    assert_eq!(junit::outline(&sandbox, "r.xml"), expected);
}

#[test]
fn a_run_that_is_killed_leaves_no_green_report() {
    let sandbox = Sandbox::new();
    sandbox.run("check dial.pml --junit r.xml").exits(0);
    let (mut screen, device) = terminal();
    let mut child = sandbox.command("check vast.pml --junit r.xml").stderr(device).spawn().unwrap();
    wait_for(" states, ", &mut screen);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(junit::outline(&sandbox, "r.xml"), ["vast.pml (errors) error unchecked"]);
}

#[test]
fn ctrl_c_during_an_export_leaves_no_file() {
    let sandbox = Sandbox::new();
    let before = sandbox.list(".");
    let (mut screen, device) = terminal();
    let mut child = spawn_interruptible(sandbox.command("export vast.pml --to aut -o vast.aut").stderr(device));
    wait_for(" states, ", &mut screen);
    press_ctrl_c(&child);
    assert!(rest_of(screen).contains("nothing was exported: interrupted"));
    assert_eq!((child.wait().unwrap().code(), sandbox.list(".")), (Some(3), before));
}

#[test]
fn a_pipe_gets_no_progress() {
    assert_eq!(Sandbox::new().run("check vast.pml --time 700ms --memory 1G").exits(3).stderr, "");
}

#[test]
fn ctrl_c_after_the_search_exits_at_once() {
    let sandbox = Sandbox::new();
    let mut child = spawn_interruptible(&mut sandbox.command("check climb.pml -DTOP=500000 --full-trace"));
    // The rest of the trace is left unread, so the program is stuck writing it.
    wait_for("violated", child.stdout.as_mut().unwrap());
    press_ctrl_c(&child);
    let status = child.wait().unwrap();
    assert!(status.code() == Some(130) || status.signal() == Some(Signal::INT.as_raw()), "{status}");
}

#[test]
fn ctrl_c_ends_a_wait_for_input() {
    let sandbox = Sandbox::new();
    for (arguments, prompt) in [("check -", ""), ("simulate race.pml --interactive", "q to quit: ")] {
        let mut child = spawn_interruptible(sandbox.command(arguments).stdin(Stdio::piped()));
        let _still_open = child.stdin.take();
        wait_for(prompt, child.stdout.as_mut().unwrap());
        press_ctrl_c(&child);
        assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    }
}
