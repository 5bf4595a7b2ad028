//! Sends long output through the user's pager, as git does.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::platform::{self, Style, path};
use crate::repo::Repo;
use crate::source::process;

static IS_DISABLED: AtomicBool = AtomicBool::new(false);

/// The exit codes with which a shell reports that it could not run a command.
const NOT_STARTED: [i32; 3] = [126, 127, 9009];

pub fn disable() {
    IS_DISABLED.store(true, Ordering::Relaxed);
}

/// Returns false if no pager showed the text, so that the caller must print it.
pub fn show(text: &str, repo: &Repo) -> bool {
    if IS_DISABLED.load(Ordering::Relaxed) || !is_interactive() || text.lines().count() < platform::terminal_height() {
        return false;
    }
    let Some(mut command) = command(repo) else { return false };
    // The pager handles Ctrl-C itself. If pi-inspect exited first, the pager and the shell would compete for the
    // terminal.
    let Ok(_interrupt) = platform::Interrupt::catch() else { return false };
    let Ok(mut pager) = command.spawn() else { return false };
    if let Some(mut input) = pager.stdin.take() {
        // The write fails if the user quits before the end.
        let _ = input.write_all(text.as_bytes());
    }
    pager.wait().is_ok_and(|status| !status.code().is_some_and(|code| NOT_STARTED.contains(&code)))
}

fn is_interactive() -> bool {
    // A git hook writes to the terminal, but a commit must not wait for a key.
    let is_hook = !io::stdin().is_terminal()
        && ["GIT_EXEC_PATH", "GIT_INDEX_FILE", "PRE_COMMIT"].into_iter().any(|name| platform::variable(name).is_some());
    io::stdout().is_terminal() && !is_hook && platform::variable("TERM").is_none_or(|term| term != "dumb")
}

fn command(repo: &Repo) -> Option<Command> {
    let line = env::var("PI_INSPECT_PAGER").or_else(|_| env::var("PAGER")).unwrap_or_else(|_| "less".to_owned());
    let mut words = line.split_whitespace();
    let program = words.next().filter(|_| line.trim() != "cat")?;
    if names_file_of(repo, &line) {
        return None;
    }
    let mut command;
    if line.contains(|character| "|&;<>()$`\\\"'*?[#~=%".contains(character)) {
        command = process::shell(&line, repo)?;
    } else {
        command = process::command(program.trim_end_matches(".exe"), repo)?;
        command.args(words);
    }
    for (name, default) in [("LESS", "FRX"), ("LV", "-c")] {
        if env::var_os(name).is_none() {
            command.env(name, default);
        }
    }
    // The pager starts at the file system's root, so that a relative path cannot name a file of the repository.
    command.current_dir(path::ancestors(&repo.root).last()?);
    command.stdin(Stdio::piped()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    Some(command)
}

/// Whether a word of the command line is the absolute path of a file in the repository.
fn names_file_of(repo: &Repo, line: &str) -> bool {
    let words = line.split_whitespace().chain(line.split(['"', '\'']));
    let mut files = words.map(|word| path::expand(word, repo.home.as_deref()));
    files.any(|file| Style::NATIVE.is_absolute(&file) && Path::new(&file).is_file() && repo.supplies(&file))
}
