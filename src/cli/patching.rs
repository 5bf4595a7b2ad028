//! The flags of `--format patch`, and the command that applies a patch.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::engine::patch::{Options, Purpose};
use crate::output::Format;
use crate::platform::{self, path};
use crate::report::Report;
use crate::text::secrets;

/// A command longer than this is shown without its arguments. That happens when a hook passes every staged file.
const COMMAND_CHARS: usize = 300;

#[derive(clap::Args)]
pub struct Patching {
    /// Add the fixes that delete or move your text to the patch
    #[arg(long)]
    unsafe_fixes: bool,
    /// Patch the files below DIR, with paths from there; `~` reaches your own files [default: the repository's root]
    #[arg(long, value_name = "DIR")]
    patch_root: Option<PathBuf>,
}

impl Patching {
    /// The options for making fixes. `None` if the output format shows no fixes.
    pub fn options(&self, format: Format) -> Result<Option<Options>> {
        let purpose = match format {
            Format::Patch | Format::Json => Purpose::Print,
            Format::Terminal => Purpose::Count,
            _ => return Ok(None),
        };
        let root = self.patch_root.as_deref().map(folder).transpose()?;
        Ok(Some(Options { purpose, allows_unsafe: self.unsafe_fixes, root }))
    }
}

/// Resolves `--patch-root`. Expands `~` itself, because Windows shells never do, and no shell does in `--patch-root=~`.
fn folder(given: &Path) -> Result<String> {
    let expanded = path::expand(&path::from_os(given), platform::home().as_deref());
    if !Path::new(&expanded).is_dir() {
        bail!("--patch-root {} is not a folder", given.display());
    }
    Ok(platform::working_directory(expanded.as_ref())?)
}

pub fn with_command(mut report: Report) -> Report {
    let Some(patch) = &mut report.patch else { return report };
    let mut words = vec!["pi-inspect".to_owned()];
    let mut arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = arguments.next() {
        if word == "--format" {
            arguments.next();
        } else if !word.starts_with("--format=") {
            words.push(quoted(&word));
        }
    }
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), "--format patch".to_owned());
    let mut command = secrets::hide(&words.join(" "));
    if command.len() > COMMAND_CHARS {
        command = format!("pi-inspect {} … --format patch", words[1]);
    }
    patch.command = format!("{command} | {}", git_apply(&patch.root));
    report
}

/// The `git apply` command for a patch whose paths start at `root`. Inside a repository, git reads a patch's paths from
/// the repository's root, and silently skips files outside the current folder.
fn git_apply(root: &str) -> String {
    let top = path::ancestors(root).find(|folder| Path::new(folder).join(".git").exists()).unwrap_or(root);
    let here = platform::working_directory(".".as_ref()).unwrap_or_default();
    let way = if path::contains(top, &here) && platform::home().as_deref() != Some(top) {
        path::relative(&here, top)
    } else {
        top.to_owned()
    };
    let change = if top == here { String::new() } else { format!(" -C {}", quoted(&way)) };
    let below = path::forward_slashes(&path::relative(top, root));
    let directory = if top == root { String::new() } else { format!(" --directory {}", quoted(&below)) };
    format!("git{change} apply{directory}")
}

fn quoted(word: &str) -> String {
    // Git Bash drops a backslash outside quotes. But in `cmd`, a final backslash would escape the closing quote.
    let allows_backslash = cfg!(windows) && word.ends_with('\\');
    let is_plain =
        |next: char| next.is_alphanumeric() || "-_./:=%,+@".contains(next) || allows_backslash && next == '\\';
    match word {
        _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
        _ if cfg!(windows) => format!("\"{word}\""),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
