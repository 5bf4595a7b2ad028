//! Holds a committed snapshot against a fresh one.

use crate::cli::launch::Launch;
use crate::harness::Loadout;
use crate::output::snapshot;
use crate::rules::{Finding, stale_snapshot};
use crate::source::Disk;

pub fn stale(launch: &Launch, disk: &Disk, file: &str, stack: &Loadout) -> Option<Finding> {
    let (repo, harness) = (&launch.repo, launch.harness().profile().name);
    let (name, folder) = (repo.relative(file), repo.relative(&stack.cwd));
    let flag = if harness == "pi" { String::new() } else { format!(" --harness {harness}") };
    let renew = format!("pi-inspect prompt {}{flag} --format snapshot > {}", shell_word(&folder), shell_word(&name));
    let document = disk.read(file).map_err(|error| error.to_string());
    let stored = document.as_ref().map_err(String::clone).and_then(|document| match document.misencoding {
        _ if !disk.exists(&stack.cwd) => Err(format!("its folder, {folder}, is not in the repository")),
        Some(found) => {
            Err(format!("it is saved as {}, not UTF-8; Windows PowerShell's `>` does that, cmd's does not", found.name))
        }
        None => snapshot::accept(&document.text),
    });
    stale_snapshot::check(file, &name, stored, &snapshot::render(stack, repo, harness), &renew)
}

/// The config chooses these words, and the user is asked to run them.
fn shell_word(word: &str) -> String {
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    let is_plain = word.chars().all(|character| character.is_alphanumeric() || "./_-".contains(character));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
