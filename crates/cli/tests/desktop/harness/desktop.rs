use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::Answer;

pub fn project() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// A private desktop from `scripts/desktop`. It lasts until its holder's standard input closes.
pub struct Desktop {
    holder: Child,
    environment: Vec<(String, String)>,
}

impl Desktop {
    pub fn start() -> Self {
        let mut holder = Command::new(project().join("scripts/desktop"))
            .args(["sh", "-c", r"env -0; printf '\0'; cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let pairs = BufReader::new(holder.stdout.take().unwrap())
            .split(0)
            .map(|pair| String::from_utf8_lossy(&pair.unwrap()).into_owned());
        let environment: Vec<_> = pairs
            .map_while(|pair| pair.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())))
            .collect();
        assert!(!environment.is_empty(), "the desktop did not start; run scripts/setup");
        Self { holder, environment }
    }

    pub fn variable(&self, name: &str) -> &str {
        &self.environment.iter().find(|(key, _)| key == name).unwrap().1
    }

    pub fn home(&self) -> PathBuf {
        self.variable("HOME").into()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment.iter().cloned()).env("PYTHONDONTWRITEBYTECODE", "1");
        command.current_dir(self.home()).stdin(Stdio::null());
        command
    }

    pub fn tool(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_agent-desktop"));
        command.args(arguments);
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Answer {
        Answer::of(&self.tool(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Answer {
        let mut tool =
            self.tool(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        tool.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Answer::of(&tool.wait_with_output().unwrap())
    }

    /// The person's side of the desktop.
    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command("xdotool").args(arguments).output().unwrap().stdout).unwrap().trim().to_owned()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        drop(self.holder.stdin.take());
        let _ = self.holder.wait();
    }
}
