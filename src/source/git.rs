//! The only place that runs git: plumbing commands, set up so that a repository's config can start nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::ReadError;
use crate::limits;
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::process;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const OUTPUT_LIMIT: u64 = 256 << 20;

/// A file, link or submodule in a tree or in the index.
pub struct Tracked {
    pub path: String,
    pub mode: String,
    pub object: String,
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
        // A partial clone would fetch missing objects through a program that its config names.
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none"), ("GIT_OPTIONAL_LOCKS", "0")]);
        // In a hook this names the index that is about to be committed, from the hook's own folder.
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

    pub fn tree(&self, revision: &str) -> Result<Vec<Tracked>> {
        let object = self
            .output(&["rev-parse", "--verify", "--end-of-options", revision])
            .with_context(|| format!("git cannot find the revision `{revision}`; give a commit, branch or tag"))?;
        let listing = self
            .output(&["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", object.trim()])
            .with_context(|| format!("git cannot list the revision `{revision}`"))?;
        Ok(records(&listing).map(|([mode, _, object], path)| tracked(path, mode, object)).collect())
    }

    pub fn index(&self) -> Result<Vec<Tracked>> {
        let listing = self.output(&["ls-files", "--stage", "-z"]).context("git cannot list the staged files")?;
        // Stage 2 is our side of a merge that is not settled yet.
        let ours = records(&listing).filter(|([.., stage], _)| matches!(*stage, "0" | "2"));
        Ok(ours.map(|([mode, object, _], path)| tracked(path, mode, object)).collect())
    }

    /// Whether the current branch has no commit yet.
    pub fn is_unborn(&self) -> bool {
        self.output(&["symbolic-ref", "HEAD"]).is_ok() && self.output(&["rev-parse", "--verify", "HEAD"]).is_err()
    }

    pub fn blob(&self, object: &str) -> Result<Vec<u8>, ReadError> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let failed = |error: anyhow::Error| ReadError::Unavailable(format!("{error:#}"));
        let mut reader = match slot.take() {
            Some(reader) => reader,
            None => self.command(&["cat-file", "--batch"]).and_then(BlobReader::start).map_err(failed)?,
        };
        // After an error the stream is out of step, so the reader is dropped and the next blob gets a new one.
        let blob = reader.read(object)?;
        *slot = Some(reader);
        Ok(blob)
    }
}

fn records(listing: &str) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.split('\0').filter_map(|record| {
        let (fields, path) = record.split_once('\t')?;
        Some((fields.split(' ').collect::<Vec<_>>().try_into().ok()?, path))
    })
}

fn tracked(path: &str, mode: &str, object: &str) -> Tracked {
    Tracked { path: path.to_owned(), mode: mode.to_owned(), object: object.to_owned() }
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
    let missing = || ReadError::Unavailable("the object is not in this clone".to_owned());
    let mut header = String::new();
    stream.take(256).read_line(&mut header).map_err(|_| missing())?;
    let size: u64 = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(missing)?;
    if size > limits::FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut blob = vec![0; size as usize + 1];
    stream.read_exact(&mut blob).map_err(|_| missing())?;
    blob.pop();
    Ok(blob)
}
