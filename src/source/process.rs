//! Finds and runs programs, but never one from the inspected repository.

use std::env;
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::platform::{self, Style, path};
use crate::repo::Repo;

/// The entries of `PATH` that are absolute and outside the repository.
fn search_path(repo: &Repo) -> Vec<String> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&folders).map(|folder| path::from_os(&folder));
    folders.filter(|folder| Style::NATIVE.is_absolute(folder) && !repo.supplies(folder)).collect()
}

pub fn find(program: &str, repo: &Repo) -> Option<String> {
    let names = Style::NATIVE.program_names(program);
    search_path(repo).iter().find_map(|folder| {
        let mut files = names.iter().map(|name| path::resolve(folder, name));
        files.find(|file| platform::is_executable(file) && !repo.supplies(file))
    })
}

/// A command that runs `program`. It gets a `PATH` without the repository's folders, because npm looks for `node`
/// there.
pub fn command(program: &str, repo: &Repo) -> Option<Command> {
    let mut command = Command::new(find(program, repo)?);
    command.env("PATH", env::join_paths(search_path(repo)).ok()?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Some(command)
}

/// Runs a command and returns its stdout. On failure, the error contains the start of its stderr.
pub fn output(command: &mut Command, time_limit: Duration, byte_limit: u64) -> Result<Vec<u8>> {
    let deadline = Instant::now() + time_limit;
    let mut child = command.spawn().context("it could not be started")?;
    let stdout = drain(child.stdout.take().context("it has no output")?, byte_limit + 1);
    let stderr = drain(child.stderr.take().context("it has no output")?, 1 << 16);
    let wait = |pipe: mpsc::Receiver<Vec<u8>>| pipe.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    let printed = wait(stdout).ok().filter(|bytes| bytes.len() as u64 <= byte_limit);
    let Some((printed, said)) = printed.and_then(|printed| Some((printed, wait(stderr).ok()?))) else {
        // Ignore errors: the program may have exited already.
        let _ = child.kill().and_then(|()| child.wait());
        bail!("it ran for over {} s or printed over {} MiB", time_limit.as_secs(), byte_limit >> 20);
    };
    let status = child.wait()?;
    if !status.success() {
        let said = String::from_utf8_lossy(&said);
        let lines: Vec<_> = said.lines().filter(|line| !line.trim().is_empty()).take(2).collect();
        bail!("{}", if lines.is_empty() { format!("it ended with {status}") } else { lines.join(" ") });
    }
    Ok(printed)
}

fn drain(pipe: impl Read + Send + 'static, limit: u64) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.take(limit).read_to_end(&mut bytes).ok().and_then(|_| sender.send(bytes).ok())
    });
    receiver
}

/// A command that runs a line from the user in the system shell.
pub fn shell(line: &str, repo: &Repo) -> Option<Command> {
    let (shell, flag) = platform::SHELL;
    let mut command =
        Command::new(if Style::NATIVE.is_absolute(shell) { shell.to_owned() } else { find(shell, repo)? });
    platform::add_shell_line(command.env("PATH", env::join_paths(search_path(repo)).ok()?).arg(flag), line);
    Some(command)
}
