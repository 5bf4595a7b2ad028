//! The only module that runs git, to read a revision or the index. Nothing is checked out. It uses plumbing commands,
//! and stops a repository's config from running programs.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{ReadError, index, names, process};
use crate::limits;
use crate::platform::{self, path};
use crate::repo::Repo;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const OUTPUT_LIMIT: u64 = 256 << 20;

/// The names of the empty blob and the empty tree, under SHA-1 and under SHA-256.
const EMPTY_OBJECTS: [(&str, &str); 2] = [
    ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "4b825dc642cb6eb9a060e54bf8d69288fbee4904"),
    (
        "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
        "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
    ),
];

/// An entry of a tree or of the index.
pub struct Tracked {
    pub path: String,
    pub mode: Mode,
    pub object: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    File,
    Link,
    Submodule,
}

pub struct Git {
    repo: Repo,
    reader: Mutex<Option<BlobReader>>,
}

impl Git {
    pub fn new(repo: &Repo) -> Result<Self> {
        if !repo.is_repository {
            bail!("{} is not in a git repository; run this inside one", repo.root);
        }
        Ok(Self { repo: repo.clone(), reader: Mutex::default() })
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = process::command("git", &self.repo).context("no git is on PATH; install git")?;
        command.current_dir(&self.repo.root).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        if let Some(git_dir) = &self.repo.git_dir {
            command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", &self.repo.root);
        }
        // Disable lazy fetching: a partial clone would run a program from its config to fetch missing objects.
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none"), ("GIT_OPTIONAL_LOCKS", "0")]);
        // In a hook, this is the index being committed. The path is relative to the hook's working directory.
        if let Some(index) = platform::variable("GIT_INDEX_FILE") {
            command.env("GIT_INDEX_FILE", path::from_os(&std::path::absolute(index)?));
        }
        command.args(["--no-pager", "-c", "core.fsmonitor=false", "-c"]);
        command.arg(format!("core.hooksPath={}", platform::NULL_DEVICE)).args(arguments);
        Ok(command)
    }

    fn output(&self, arguments: &[&str]) -> Result<String> {
        let bytes = process::output(&mut self.command(arguments)?, TIME_LIMIT, OUTPUT_LIMIT)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The output of a command that was given `-z`.
    fn records(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let bytes = process::output(&mut self.command(arguments)?, TIME_LIMIT, OUTPUT_LIMIT)?;
        Ok(bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty()).map(names::from_bytes).collect())
    }

    pub fn tree(&self, revision: &str) -> Result<Vec<Tracked>> {
        // Check for git first, so that a missing git is not reported as a bad revision.
        self.command(&[])?;
        let object = self.output(&["rev-parse", "--verify", "--end-of-options", revision]).with_context(|| {
            format!(
                "git cannot find the revision `{revision}`; give a commit, branch or tag that this clone has fetched"
            )
        })?;
        let listing = self
            .records(&["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", object.trim()])
            .with_context(|| format!("git cannot list the revision `{revision}`; if it was never fetched, run `git ls-tree -r` on it first"))?;
        Ok(fields(&listing).map(|([mode, _, object], path)| tracked(path, mode, object)).collect())
    }

    /// The staged files, as they would be committed now.
    pub fn index(&self) -> Result<Vec<Tracked>> {
        // Run our size-limited reader first, because git expands a malicious index without any limit.
        index::tracked_paths(&self.repo)?;
        let listing = self.records(&["ls-files", "--stage", "-z"]).context("git cannot list the staged files")?;
        // Stage 2 is our side of an unresolved merge conflict.
        let ours = fields(&listing).filter(|([.., stage], _)| matches!(*stage, "0" | "2"));
        let mut entries: Vec<_> = ours.map(|([mode, object, _], path)| tracked(path, mode, object)).collect();
        // `git add -N` leaves an entry that looks like an empty file, but is not committed.
        for (empty_blob, empty_tree) in EMPTY_OBJECTS {
            if entries.iter().any(|entry| entry.object == empty_blob) {
                let added = ["diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "-z", empty_tree];
                let added = FxHashSet::from_iter(self.records(&added).context("git cannot list the staged files")?);
                entries.retain(|entry| entry.object != empty_blob || added.contains(&entry.path));
            }
        }
        Ok(entries)
    }

    pub fn checks_out_links(&self) -> bool {
        !self.output(&["config", "--type=bool", "--get", "core.symlinks"]).is_ok_and(|value| value.trim() == "false")
    }

    /// Whether git expands `$Id$` in this file (the `ident` attribute). `name` is relative to the root.
    pub fn expands_ids(&self, name: &str) -> Result<bool> {
        let answer = self.records(&["check-attr", "-z", "ident", "--", &names::lossy(name.to_owned())])?;
        Ok(answer.last().is_some_and(|state| state == "set"))
    }

    /// Whether the current branch has no commit yet.
    pub fn is_unborn(&self) -> bool {
        self.output(&["symbolic-ref", "HEAD"]).is_ok() && self.output(&["rev-parse", "--verify", "HEAD"]).is_err()
    }

    pub fn blob(&self, object: &str) -> Result<Vec<u8>, ReadError> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = match slot.take() {
            Some(reader) => reader,
            None => self.command(&["cat-file", "--batch"]).and_then(BlobReader::start)?,
        };
        let blob = reader.read(object);
        // After any other error the stream position is unknown, so the next blob gets a new reader.
        if matches!(blob, Ok(_) | Err(ReadError::NotFetched)) {
            *slot = Some(reader);
        }
        blob
    }
}

fn fields(listing: &[String]) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.iter().filter_map(|record| {
        let (fields, path) = record.split_once('\t')?;
        Some((fields.split(' ').collect_array()?, path))
    })
}

fn tracked(path: &str, mode: &str, object: &str) -> Tracked {
    let mode = match mode {
        "120000" => Mode::Link,
        "160000" => Mode::Submodule,
        _ => Mode::File,
    };
    Tracked { path: path.to_owned(), mode, object: object.to_owned() }
}

/// One `git cat-file` for all blobs, read on a thread of its own so that waiting can time out.
struct BlobReader {
    child: Child,
    blobs: mpsc::Receiver<Result<Vec<u8>, ReadError>>,
}

impl BlobReader {
    fn start(mut command: Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut stream = BufReader::new(child.stdout.take().context("it has no output")?);
        let (sender, blobs) = mpsc::sync_channel(0);
        std::thread::spawn(move || while sender.send(next_blob(&mut stream)).is_ok() {});
        Ok(Self { child, blobs })
    }

    fn read(&mut self, object: &str) -> Result<Vec<u8>, ReadError> {
        let asked = self.child.stdin.as_mut().and_then(|requests| writeln!(requests, "{object}").ok());
        let answer = asked.and_then(|()| self.blobs.recv_timeout(TIME_LIMIT).ok());
        answer.unwrap_or_else(|| Err(ReadError::Unavailable("it did not answer".to_owned())))
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn next_blob(stream: &mut impl BufRead) -> Result<Vec<u8>, ReadError> {
    let missing = || ReadError::Unavailable("the object is damaged or not in this clone".to_owned());
    let mut header = String::new();
    stream.take(256).read_line(&mut header).map_err(|_| missing())?;
    if header.ends_with(" missing\n") {
        return Err(ReadError::NotFetched);
    }
    let size: u64 = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(missing)?;
    if size > limits::FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut blob = vec![0; size as usize + 1];
    stream.read_exact(&mut blob).map_err(|_| missing())?;
    blob.pop();
    Ok(blob)
}

pub struct Revision {
    pub(super) git: Git,
    pub(super) tracked: Vec<Tracked>,
}

impl Revision {
    pub fn named(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.tree(revision)?, git })
    }

    /// Like [`Self::named`], but `HEAD` before the first commit is an empty tree.
    pub fn baseline(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        if revision == "HEAD" && git.is_unborn() {
            Ok(Self { git, tracked: Vec::new() })
        } else {
            Self::named(repo, revision)
        }
    }

    pub fn staged(repo: &Repo) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.index()?, git })
    }

    /// The files that have the same content in this revision and in the index. Paths are relative to the root.
    pub fn unchanged_files(&self) -> Result<BTreeSet<String>> {
        let staged: BTreeSet<_> = self.git.index()?.into_iter().map(|entry| (entry.path, entry.object)).collect();
        let files = self.tracked.iter().map(|entry| (entry.path.clone(), entry.object.clone()));
        Ok(files.filter(|file| staged.contains(file)).map(|(path, _)| names::lossy(path)).collect())
    }

    /// The paths of the submodules whose commit differs between this revision and the index.
    pub fn moved_submodules(&self) -> Result<Vec<String>> {
        let staged = self.git.index()?;
        let (then, now) = (submodules(&self.tracked), submodules(&staged));
        Ok(then.symmetric_difference(&now).map(|&(path, _)| names::lossy(path.to_owned())).dedup().collect())
    }
}

/// The path and commit of each submodule.
fn submodules(tracked: &[Tracked]) -> BTreeSet<(&str, &str)> {
    let submodules = tracked.iter().filter(|entry| entry.mode == Mode::Submodule);
    submodules.map(|entry| (entry.path.as_str(), entry.object.as_str())).collect()
}
