//! Reads `pi-inspect.toml` into a validated [`Policy`].

mod file;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow};
use globset::{GlobBuilder, GlobMatcher};
use semver::Version;
use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

pub use file::{File, Limits};

use crate::harness::{Agent, registry};
use crate::model::{Document, Location, Severity};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;
use crate::source::{Disk, Kind};
use file::Level;

pub const FILE_NAME: &str = "pi-inspect.toml";

const MAX_GLOB_BYTES: usize = 1024;

#[derive(Default)]
pub struct Policy {
    pub harness: Option<&'static Agent>,
    pub harnesses: Vec<&'static Agent>,
    /// The pinned releases, by agent.
    pub releases: BTreeMap<&'static str, Version>,
    pub fail_on: Option<Severity>,
    pub exclude: Paths,
    pub include: Paths,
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

/// Both paths are absolute.
pub struct Snapshot {
    pub file: String,
    pub folder: String,
}

#[derive(Default)]
pub struct Paths(Vec<GlobMatcher>);

impl Paths {
    /// Whether a glob matches this path, relative to the root, or one of its parent folders.
    pub fn covers(&self, relative: &str) -> bool {
        let holders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
        holders.chain([relative]).any(|path| self.0.iter().any(|glob| glob.is_match(path)))
    }
}

impl Policy {
    /// `rule_ids` lists the valid rule ids.
    pub fn read(disk: &Disk, rule_ids: &[&'static str]) -> Result<Self> {
        Source::read(disk, rule_ids)?.map_or_else(|| Ok(Self::default()), |source| source.policy())
    }

    /// `relative` is the path of a file or folder, relative to the root.
    pub fn limits_for(&self, relative: &str) -> Limits {
        self.overrides_for(relative).or(self.limits).or(Limits::DEFAULT)
    }

    pub fn overrides_for(&self, relative: &str) -> Limits {
        let matching = self.overrides.iter().filter(|(paths, _)| paths.covers(relative));
        matching.fold(Limits::default(), |earlier, (_, later)| later.or(earlier))
    }
}

/// Reads only `harness`, for the commands that do not use the rest of the policy. A mistake elsewhere in the file is
/// an error only if it could hide that key.
pub fn named_harness(repo: &Repo) -> Result<Option<&'static Agent>> {
    let disk = Disk::sealed(repo);
    let named = Source::read(&disk, &[]).and_then(|source| source.map_or(Ok(None), |source| source.harness()));
    named.map_err(|error| anyhow!("{error:#}\nCorrect the file, or choose the agent with --harness."))
}

fn unknown_agent() -> String {
    format!("a harness must be one of {}", quoted_agents())
}

fn quoted_agents() -> String {
    registry::names().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}

/// A commented config to start from, for a repository that uses these agents.
pub fn starter(agents: &[&str]) -> String {
    let harnesses = if agents.is_empty() {
        format!("# harnesses = [{}]", quoted_agents())
    } else {
        format!("harnesses = {agents:?}")
    };
    let pins: Vec<_> = file::release_keys()
        .map(|(name, newest)| format!("# {name} = \"{newest}\"  # the version of {name} to assume"))
        .collect();
    include_str!("starter.toml")
        .replace("DEFAULT_AGENT", registry::default().profile.name)
        .replace("# HARNESSES", &harnesses)
        .replace("# RELEASES", &pins.join("\n"))
}

struct Source<'a> {
    file: String,
    document: Arc<Document>,
    repo: &'a Repo,
    rule_ids: &'a [&'static str],
}

impl<'a> Source<'a> {
    /// Returns `None` if the repository has no config file.
    fn read(disk: &'a Disk, rule_ids: &'a [&'static str]) -> Result<Option<Self>> {
        let file = path::join(&disk.repo.root, FILE_NAME);
        if disk.kind(&file) == Kind::Missing && disk.failure(&file).is_none() {
            return Ok(None);
        }
        let document = disk.read_ours(&file).with_context(|| format!("cannot read {file}"))?;
        Ok(Some(Self { file, document, repo: &disk.repo, rule_ids }))
    }

    fn harness(&self) -> Result<Option<&'static Agent>> {
        let table = DeTable::parse(&self.document.text).map_err(|error| self.invalid(error))?.into_inner();
        if let Some(name) = table.get("harness") {
            let agent = name.get_ref().as_str().and_then(registry::find);
            return agent.map(Some).ok_or_else(|| self.error(name.span(), &unknown_agent()));
        }
        let is_typo = |key: &str| key != "harnesses" && strsim::damerau_levenshtein(key, "harness") <= 2;
        match table.keys().find(|key| is_typo(key.get_ref())) {
            Some(key) => Err(self.error(key.span(), &format!("unknown key `{key}`; did you mean `harness`?"))),
            None => Ok(None),
        }
    }

    fn policy(&self) -> Result<Policy> {
        if let Some(found) = self.document.misencoding {
            return Err(anyhow!("{}: it is {found}; save it as UTF-8", self.file));
        }
        let invalid = |error| self.invalid(error);
        let mut table = DeTable::parse(&self.document.text).map_err(invalid)?;
        let releases = self.take_releases(table.get_mut())?;
        let file = File::deserialize(toml::Deserializer::from(table)).map_err(invalid)?;
        let severity = |(id, level): (&Spanned<String>, &Level)| Ok((self.rule(id)?, severity(*level)));
        Ok(Policy {
            harness: file.harness.as_ref().map(|name| self.agent(name)).transpose()?,
            harnesses: file.harnesses.iter().map(|name| self.agent(name)).collect::<Result<_>>()?,
            releases,
            fail_on: file.fail_on,
            exclude: self.paths(&file.exclude)?,
            include: self.paths(&file.include)?,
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

    fn invalid(&self, error: toml::de::Error) -> Error {
        self.error(error.span().unwrap_or(0..0), &explain(error.message()))
    }

    fn error(&self, span: Range<usize>, cause: &str) -> Error {
        anyhow!("{}:{}: {cause}", self.file, self.document.line_at(span.start))
    }

    fn take_releases(&self, table: &mut DeTable) -> Result<BTreeMap<&'static str, Version>> {
        let mut releases = BTreeMap::new();
        for (name, newest) in file::release_keys() {
            let Some(written) = table.remove(name) else { continue };
            let Some(version) = written.get_ref().as_str().and_then(|text| Version::parse(text).ok()) else {
                return Err(self
                    .error(written.span(), &format!("`{name}` must be a full version number, such as \"{newest}\"")));
            };
            releases.insert(name, version);
        }
        Ok(releases)
    }

    fn agent(&self, name: &Spanned<String>) -> Result<&'static Agent> {
        registry::find(name.get_ref()).ok_or_else(|| self.error(name.span(), &unknown_agent()))
    }

    fn rule(&self, id: &Spanned<String>) -> Result<&'static str> {
        let known = self.rule_ids.iter().copied().find(|known| known == id.get_ref());
        known.ok_or_else(|| self.error(id.span(), &phrase::no_such("rule", id.get_ref(), self.rule_ids)))
    }

    fn paths<'g>(&self, globs: impl IntoIterator<Item = &'g Spanned<String>>) -> Result<Paths> {
        let mut matchers = Vec::new();
        for written in globs {
            let glob = written.get_ref().replace('\\', "/");
            let glob = glob.trim_start_matches("./").trim_matches('/');
            if glob.len() > MAX_GLOB_BYTES || glob.matches('{').count() > 16 {
                return Err(self.error(written.span(), "this glob is too long; split it into several"));
            }
            // `folder/**` also matches the folder itself, so that limits on its prompt apply.
            let glob = GlobBuilder::new(glob.strip_suffix("/**").unwrap_or(glob)).literal_separator(true).build();
            matchers.push(glob.map_err(|error| self.error(written.span(), &error.to_string()))?.compile_matcher());
        }
        Ok(Paths(matchers))
    }

    fn ignore(&self, entry: &file::Ignore) -> Result<Ignore> {
        if entry.reason.get_ref().trim().is_empty() {
            return Err(self.error(
                entry.reason.span(),
                "each `[[ignore]]` needs a `reason` that explains why the finding is accepted",
            ));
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

/// Rewrites serde's error message. For an unknown key, it suggests the closest key instead of listing all of them.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (Some(key), true) = (quoted.next(), message.starts_with("unknown field")) else {
        return message.trim().replace('\n', "; ").replace("usize", "a whole number, without quotes");
    };
    let allowed: Vec<_> = quoted.collect();
    match phrase::nearest(key, allowed.iter().copied()) {
        _ if key.starts_with("max") && allowed.contains(&"limits") => {
            let limits = ["max-file-tokens", "max-file-chars", "max-file-lines", "max-prompt-tokens"];
            format!("unknown key `{key}`; did you mean `limits.{}`?", phrase::nearest(key, limits).unwrap_or(key))
        }
        nearest => format!("unknown key `{key}`; did you mean `{}`?", nearest.unwrap_or_default()),
    }
}
