//! Reads `pi-inspect.toml` into a checked [`Policy`].

mod file;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow};
use globset::{GlobBuilder, GlobMatcher};
use semver::Version;
use toml::Spanned;

pub use file::{File, HarnessName, Limits};

use crate::model::Document;
use crate::model::Location;
use crate::platform::path;
use crate::repo::Repo;
use crate::rules::{self, Severity};
use crate::source::{Disk, Kind};
use file::Level;

pub const FILE_NAME: &str = "pi-inspect.toml";
pub const STARTER: &str = include_str!("starter.toml");

const MAX_GLOB_BYTES: usize = 1024;

#[derive(Default)]
pub struct Policy {
    pub harness: Option<HarnessName>,
    pub pi: Option<Version>,
    pub fail_on: Option<Severity>,
    pub exclude: Paths,
    pub limits: Limits,
    overrides: Vec<(Paths, Limits)>,
    /// `None` switches a rule off.
    pub severities: BTreeMap<&'static str, Option<Severity>>,
    pub ignores: Vec<Ignore>,
    pub snapshots: Vec<Snapshot>,
}

pub struct Ignore {
    pub rule: &'static str,
    pub paths: Paths,
    pub place: Location,
}

/// Both are absolute.
pub struct Snapshot {
    pub file: String,
    pub folder: String,
}

#[derive(Default)]
pub struct Paths(Vec<GlobMatcher>);

impl Paths {
    /// Whether a glob matches this path from the root, or a folder that holds it.
    pub fn covers(&self, relative: &str) -> bool {
        let holders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
        holders.chain([relative]).any(|path| self.0.iter().any(|glob| glob.is_match(path)))
    }
}

impl Policy {
    pub fn read(disk: &Disk) -> Result<Self> {
        let file = path::join(&disk.repo.root, FILE_NAME);
        if disk.kind(&file) == Kind::Missing {
            return Ok(Self::default());
        }
        let document = disk.read(&file).with_context(|| format!("cannot read {file}"))?;
        Source { file, document, repo: &disk.repo }.policy()
    }

    /// `relative` is a file or a folder, from the root.
    pub fn limits_for(&self, relative: &str) -> Limits {
        self.overrides_for(relative).or(self.limits).or(Limits::DEFAULT)
    }

    pub fn overrides_for(&self, relative: &str) -> Limits {
        let matching = self.overrides.iter().filter(|(paths, _)| paths.covers(relative));
        matching.fold(Limits::default(), |earlier, (_, later)| later.or(earlier))
    }
}

/// The harness alone, for the commands that have no use for the rest of the policy and must not fail on it.
pub fn named_harness(repo: &Repo) -> Result<Option<HarnessName>> {
    let file = path::join(&repo.root, FILE_NAME);
    let table = Disk::sealed(repo).read(&file).ok().and_then(|document| document.text.parse::<toml::Table>().ok());
    let named = table.and_then(|mut table| table.remove("harness")).map(toml::Value::try_into).transpose();
    named.map_err(|_| anyhow!("{file}: `harness` must be \"pi\" or \"tiny-agent\"; correct it, or pass --harness"))
}

struct Source<'a> {
    file: String,
    document: Arc<Document>,
    repo: &'a Repo,
}

impl Source<'_> {
    fn policy(&self) -> Result<Policy> {
        if let Some(found) = self.document.misencoding {
            return Err(anyhow!("{}:{}: it is saved as {}; save it as UTF-8", self.file, found.line, found.name));
        }
        let file: File = toml::from_str(&self.document.text)
            .map_err(|error| self.error(error.span().unwrap_or(0..0), &explain(error.message())))?;
        let severity = |(id, level): (&Spanned<String>, &Level)| Ok((self.rule(id)?, severity(*level)));
        Ok(Policy {
            harness: file.harness,
            pi: file.pi.as_ref().map(|version| self.version(version)).transpose()?,
            fail_on: file.fail_on,
            exclude: self.paths(&file.exclude)?,
            limits: file.limits,
            overrides: file
                .overrides
                .iter()
                .map(|entry| Ok((self.paths([&entry.path])?, entry.limits)))
                .collect::<Result<_>>()?,
            severities: file.severity.iter().map(severity).collect::<Result<_>>()?,
            ignores: file.ignore.iter().map(|entry| self.ignore(entry)).collect::<Result<_>>()?,
            snapshots: file.snapshots.iter().map(|entry| self.snapshot(entry)).collect::<Result<_>>()?,
        })
    }

    fn error(&self, span: Range<usize>, cause: &str) -> Error {
        anyhow!("{}:{}: {cause}", self.file, self.document.line_at(span.start))
    }

    fn version(&self, written: &Spanned<String>) -> Result<Version> {
        Version::parse(written.get_ref())
            .map_err(|_| self.error(written.span(), "`pi` takes a whole version, such as \"1.10.0\""))
    }

    fn rule(&self, id: &Spanned<String>) -> Result<&'static str> {
        rules::find(id.get_ref()).map(|rule| rule.id).map_err(|error| self.error(id.span(), &error))
    }

    fn paths<'a>(&self, globs: impl IntoIterator<Item = &'a Spanned<String>>) -> Result<Paths> {
        let mut matchers = Vec::new();
        for written in globs {
            let glob = written.get_ref().replace('\\', "/");
            let glob = glob.trim_start_matches("./").trim_matches('/');
            if glob.len() > MAX_GLOB_BYTES || glob.matches('{').count() > 16 {
                return Err(self.error(written.span(), "this glob is too long; split it into several"));
            }
            // `folder/**` covers the folder itself too, whose stack is made of what is in it.
            let glob = GlobBuilder::new(glob.strip_suffix("/**").unwrap_or(glob)).literal_separator(true).build();
            matchers.push(glob.map_err(|error| self.error(written.span(), &error.to_string()))?.compile_matcher());
        }
        Ok(Paths(matchers))
    }

    fn ignore(&self, entry: &file::Ignore) -> Result<Ignore> {
        if entry.reason.get_ref().trim().is_empty() {
            return Err(self.error(entry.reason.span(), "an ignore needs a `reason` that says why"));
        }
        let everywhere = Spanned::new(0..0, "**".to_owned());
        let paths = self.paths([entry.path.as_ref().unwrap_or(&everywhere)])?;
        Ok(Ignore {
            rule: self.rule(&entry.rule)?,
            paths,
            place: Location::span(&self.file, &self.document, entry.rule.span()),
        })
    }

    fn snapshot(&self, entry: &file::Snapshot) -> Result<Snapshot> {
        let inside = |written: &Spanned<String>| {
            let resolved = Some(path::resolve(&self.repo.root, &written.get_ref().replace('\\', "/")));
            resolved
                .filter(|file| self.repo.contains(file))
                .ok_or_else(|| self.error(written.span(), "this path leaves the repository"))
        };
        Ok(Snapshot {
            file: inside(&entry.file)?,
            folder: entry.folder.as_ref().map_or(Ok(self.repo.root.clone()), inside)?,
        })
    }
}

fn severity(level: Level) -> Option<Severity> {
    match level {
        Level::Off => None,
        Level::Note => Some(Severity::Note),
        Level::Warning => Some(Severity::Warning),
        Level::Error => Some(Severity::Error),
    }
}

/// serde lists every key that is allowed; the nearest one is of more use.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (Some(key), true) = (quoted.next(), message.starts_with("unknown field")) else {
        return message.trim().replace('\n', "; ").replace("usize", "a whole number, without quotes");
    };
    let allowed: Vec<_> = quoted.collect();
    match crate::phrase::nearest(key, allowed.iter().copied()) {
        _ if key.starts_with("max") && allowed.contains(&"limits") => {
            let limits = ["max-file-tokens", "max-file-chars", "max-file-lines", "max-prompt-tokens"];
            format!(
                "unknown key `{key}`; did you mean `limits.{}`?",
                crate::phrase::nearest(key, limits).unwrap_or(key)
            )
        }
        nearest => format!("unknown key `{key}`; did you mean `{}`?", nearest.unwrap_or_default()),
    }
}
