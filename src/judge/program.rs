//! Runs a judge: in an empty folder outside the repository, with the question on standard input and a time limit.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use tempfile::TempDir;

use crate::platform::{self, Interrupt, path};
use crate::repo::Repo;

const OUTPUT_BYTES: u64 = 4 << 20;
/// How many final lines of stderr to show. The cause is often followed by a few lines of advice.
const ERROR_LINES: usize = 5;
const POLL: Duration = Duration::from_millis(10);

pub struct Program {
    command: Command,
    time_limit: Duration,
    /// An empty working directory, so that a judge that is an agent loads no project instructions.
    folder: TempDir,
    /// This field is dropped last, so that `folder` is removed before a signal ends the program.
    interrupt: Interrupt,
}

impl Program {
    pub fn new(mut command: Command, time_limit: Duration, repo: &Repo) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder for the judge")?;
        if repo.is_repository && repo.supplies(&path::from_os(folder.path())) {
            bail!("the temporary folder is inside the repository, but a judge must run outside; set TMPDIR elsewhere");
        }
        command.current_dir(&folder).env("PWD", folder.path());
        platform::lead_process_group(&mut command);
        let interrupt = Interrupt::catch().context("cannot handle Ctrl-C")?;
        Ok(Self { command, time_limit, folder, interrupt })
    }

    /// Returns the judge's stdout. Uses files instead of pipes, so a judge that never reads or closes them cannot
    /// block.
    pub fn ask(&mut self, question: &str) -> Result<String> {
        let scratch = || tempfile::tempfile_in(&self.folder);
        let (mut input, output, errors) = (scratch()?, scratch()?, scratch()?);
        input.write_all(question.as_bytes())?;
        input.rewind()?;
        self.command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let mut child = self.command.spawn().context("it could not be started")?;
        let ended = self.wait(&mut child, [&output, &errors]);
        if ended.is_err() {
            platform::kill_process_group(&mut child);
        }
        let status = ended?;
        if !status.success() {
            let said = text_of(errors)?;
            let last = said.lines().map(str::trim).filter(|line| !line.is_empty()).tail(ERROR_LINES).join(" ");
            bail!("it ended with {status}{}{last}", if last.is_empty() { "" } else { ": " });
        }
        text_of(output)
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<ExitStatus> {
        let started = Instant::now();
        loop {
            if self.interrupt.has_arrived() {
                bail!("it was interrupted");
            }
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            if started.elapsed() > self.time_limit {
                bail!(
                    "it did not answer within {} s; use --judge-timeout to allow more time",
                    self.time_limit.as_secs()
                );
            }
            if outputs.iter().any(|file| file.metadata().is_ok_and(|metadata| metadata.len() > OUTPUT_BYTES)) {
                bail!("it printed over {} MiB", OUTPUT_BYTES >> 20);
            }
            std::thread::sleep(POLL);
        }
    }
}

fn text_of(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
