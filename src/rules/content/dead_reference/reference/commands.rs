//! Finds the make, just and package manager tasks that a shell command line runs.

use std::ops::Range;

use super::tasks::Runner;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Command {
    pub runner: Runner,
    pub name: String,
    /// The folder or package that the task runs in, as set by `cd` or a flag.
    pub folder: Option<String>,
}

/// Words that show that "make" or "just" is ordinary English, as in "make sure".
const PROSE: [&str; 22] = [
    "a", "an", "the", "it", "this", "that", "them", "sure", "changes", "sense", "use", "your", "some", "any", "no",
    "one", "and", "or", "to", "in", "is", "like",
];

/// Built-in commands of package managers. They take precedence over scripts with the same name.
const BUILT_IN: [&str; 16] = [
    "install", "i", "add", "remove", "update", "ci", "audit", "exec", "dlx", "link", "pack", "publish", "version",
    "init", "create", "setup",
];

const FOLDER_FLAGS: [&str; 9] =
    ["-C", "--directory", "--prefix", "--dir", "--cwd", "--filter", "-F", "--workspace", "workspace"];

/// Programs, and the subcommand `run`, whose first argument is a file to run. Test runners are left out, because
/// their argument is often a made-up example.
const INTERPRETERS: [&str; 16] = [
    "python", "python3", "node", "tsx", "ts-node", "bun", "deno", "bash", "sh", "zsh", "source", "pwsh", "ruby", "php",
    "perl", "run",
];

/// Whether `word` is a file that the command runs. `previous` is empty at the start of the line.
pub fn runs_file(previous: &str, word: &str) -> bool {
    INTERPRETERS.contains(&previous) || word.starts_with("./") && matches!(previous, "" | "$" | "&&" | "sudo")
}

/// `folder` holds the target of the last `cd`. This function updates it.
pub fn commands(line: &str, folder: &mut Option<String>) -> Vec<(Range<usize>, Command)> {
    let mut found = Vec::new();
    // Stop at the first quote. Quoted text is not a task, and may contain shell operators.
    let line = line.split(['"', '\'']).next().unwrap_or_default();
    let offset = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    for part in line.split(['&', ';', '|', '(', ')']) {
        let mut words = part.split_whitespace().skip_while(|word| *word == "$" || word.contains('='));
        let Some(program) = words.next() else { continue };
        let runner = match program {
            "cd" => {
                *folder = words.next().map(str::to_owned);
                continue;
            }
            "make" => Runner::Make,
            "just" => Runner::Just,
            "npm" | "pnpm" | "yarn" | "bun" => Runner::Package,
            _ => continue,
        };
        let Some((names, sent_to)) = arguments(words, runner) else { continue };
        let names = match (runner, &names[..]) {
            (Runner::Make | Runner::Just, names) if names.iter().any(|name| PROSE.contains(name)) => continue,
            (Runner::Make, names) => names,
            (Runner::Just, [name, ..]) | (Runner::Package, ["run" | "run-script", name, ..]) => &[*name],
            (Runner::Package, [name, ..]) if runs_script(program, name) => &[*name],
            _ => continue,
        };
        for name in names.iter().take_while(|name| is_task_name(name, runner)) {
            let folder = sent_to.or(folder.as_deref()).map(str::to_owned);
            let span = offset(program)..offset(name) + name.len();
            found.push((span, Command { runner, name: (*name).to_owned(), folder }));
        }
    }
    found
}

/// Returns the positional arguments and the folder given by a flag, or `None` if a flag may select another task file.
fn arguments<'a>(mut words: impl Iterator<Item = &'a str>, runner: Runner) -> Option<(Vec<&'a str>, Option<&'a str>)> {
    let (mut plain, mut folder) = (Vec::new(), None);
    while let Some(word) = words.next().filter(|word| *word != "--") {
        let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        if FOLDER_FLAGS.contains(&flag) {
            folder = value.or_else(|| words.next());
        } else if word.starts_with('-') {
            if runner != Runner::Package && plain.is_empty() && !word.starts_with("-j") {
                return None;
            }
        } else if value.is_none() {
            plain.push(word);
        }
    }
    Some((plain, folder))
}

/// Whether `PROGRAM NAME` is short for `PROGRAM run NAME`.
fn runs_script(program: &str, name: &str) -> bool {
    match program {
        "npm" => matches!(name, "test" | "start"),
        "bun" if matches!(name, "test" | "build") => false,
        _ => !BUILT_IN.contains(&name),
    }
}

fn is_task_name(word: &str, runner: Runner) -> bool {
    // For make and just, a word with a dot or a colon is a file or a module.
    let marks = if runner == Runner::Package { "-_:." } else { "-_" };
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.ends_with(|last: char| last.is_ascii_alphanumeric())
        && word.chars().all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
}
