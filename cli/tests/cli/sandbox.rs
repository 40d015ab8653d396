//! A scratch folder that holds the test models, and runs of the binary in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const GIMLET: &str = env!("CARGO_BIN_EXE_gimlet");

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for model in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/models")).unwrap() {
            let model = model.unwrap();
            fs::copy(model.path(), sandbox.path(model.file_name())).unwrap();
        }
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `program`, to be run here with none of the caller's settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "CI"] {
            command.env_remove(name);
        }
        command.env("TERM", "xterm");
        command
    }

    /// The binary with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(GIMLET);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs the binary from a shell that has first done `setup`.
    #[cfg(target_os = "linux")]
    pub fn run_after(&self, setup: &str, arguments: &str) -> Run {
        Run::of(self.program("sh").args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), GIMLET]))
    }

    pub fn run_with_input(&self, arguments: &str, input: &[u8]) -> Run {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

/// A finished run.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stdout.contains(words), "`{words}` is not in:\n{}", self.stdout);
        self
    }

    /// Requires status 2, no results, and `words` in the error.
    #[track_caller]
    pub fn refuses(self, words: &str) {
        assert!(self.stderr.contains(words), "`{words}` is not in:\n{}", self.stderr);
        assert_eq!(self.exits(2).stdout, "");
    }

    /// The report, which must be all that was printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.stderr, "");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn first_result(&self) -> Value {
        self.json()["results"][0].take()
    }

    /// Both streams, for a snapshot.
    pub fn transcript(&self) -> String {
        without_effort(&format!("{}{}", self.stderr, self.stdout))
    }
}

/// Hides the figures after each verdict, which vary with the machine and the engine.
pub fn without_effort(text: &str) -> String {
    let hide = |line: &str| match line.split_once(" (") {
        Some((verdict, effort)) if effort.contains(" transition") => format!("{verdict} [effort]\n"),
        _ => format!("{line}\n"),
    };
    text.lines().map(hide).collect()
}
