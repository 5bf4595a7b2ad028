//! Resolves the flags and the config into a folder and an agent.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::survey::{Nested, Survey, Walk};
use crate::config::{self, Policy};
use crate::harness::{self, Agent, Flags, Harness, Need, Startup, registry};
use crate::model::{Builder, Finding, LoadError, LoadErrorKind, Stack};
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::report::{Body, HarnessInfo, Report};
use crate::rules::loading::startup;
use crate::rules::{self, Job};
use crate::source::Disk;

/// What the command line says about agents.
pub struct Choice<'a> {
    /// From `--harness`.
    pub named: Vec<&'static Agent>,
    /// The agent whose version the command line names. It overrides the config.
    pub implied: Option<&'static Agent>,
    /// Parses the command line with an agent's flags. It runs late, because the config can choose the agent.
    pub flags: &'a dyn Fn(&'static Agent) -> Result<Flags>,
}

#[derive(Clone)]
pub struct Launch {
    pub repo: Repo,
    pub cwd: String,
    pub harness: Arc<dyn Harness>,
    /// False if nobody chose this agent, so that it is used only as the default.
    was_chosen: bool,
}

pub fn locate(folder: &Path) -> Result<(Repo, String)> {
    let shown = folder.display();
    let cwd =
        folder.metadata().and_then(|_| platform::working_directory(folder)).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => anyhow!("the folder {shown} does not exist"),
            cause => anyhow!("cannot open the folder {shown}: {cause}"),
        })?;
    if folder.is_dir() && !Path::new(&cwd).is_dir() {
        bail!("the path of {shown} is not valid Unicode, so the agent cannot open it; rename the folder");
    } else if !Path::new(&cwd).is_dir() {
        bail!("{shown} is not a folder. Pass the folder where the agent would start.");
    }
    Ok((Repo::around(&cwd, platform::home()), cwd))
}

impl Choice<'_> {
    /// Sets up the agent as this user would start it in one folder.
    pub fn in_folder(&self, folder: &Path, need: Need) -> Result<Launch> {
        let (repo, cwd) = locate(folder)?;
        let configured =
            if self.named.is_empty() && self.implied.is_none() { config::named_harness(&repo)? } else { None };
        let launch = self.launch(self.named.first().copied().or(configured), need, None, &repo, &cwd)?;
        let Some(start) = launch.harness.start_folder().map(|way| path::resolve(&cwd, way)) else { return Ok(launch) };
        // This only checks that the folder exists. The agent does not resolve links in this path.
        locate(Path::new(&start))?;
        Ok(launch.moved_to(Repo::around(&start, platform::home()), start))
    }

    /// Sets up each agent for `audit` or `check`. Without a policy, the repository cannot choose the agents.
    pub fn each(&self, need: Need, policy: Option<&Policy>, repo: &Repo, cwd: &str) -> Result<Vec<Launch>> {
        let agents = match policy {
            _ if !self.named.is_empty() => self.named.clone(),
            Some(policy) if !policy.harnesses.is_empty() => policy.harnesses.clone(),
            _ => return Ok(vec![self.launch(policy.and_then(|policy| policy.harness), need, policy, repo, cwd)?]),
        };
        let launches: Vec<_> =
            agents.into_iter().map(|agent| self.launch(Some(agent), need, policy, repo, cwd)).collect::<Result<_>>()?;
        if need != Need::Audit || launches.len() == 1 {
            return Ok(launches);
        }
        // An audit covers ignored folders and nested repositories, so an agent's folder counts there too.
        let is_agents_folder = |name: &str| launches.iter().any(|launch| launch.harness.shapes_prompt(name));
        Ok(self
            .without_unused(&launches, &Walk::new(&Disk::sealed(repo), &repo.root, Nested::Enter, &is_agents_folder)))
    }

    /// `--harness all` includes a rarely used agent only if the repository has that agent's folder.
    pub fn without_unused(&self, launches: &[Launch], walk: &Walk) -> Vec<Launch> {
        let marks = || walk.marked.iter().flat_map(|folder| &folder.marks);
        let is_used = |launch: &&Launch| match launch.harness.profile().telltale {
            Some(folder) if self.named.len() > 1 => marks().any(|name| name.eq_ignore_ascii_case(folder)),
            _ => true,
        };
        launches.iter().filter(is_used).cloned().collect()
    }

    /// Another agent in the same folder, started with none of the flags.
    pub fn beside(launch: &Launch, agent: &'static Agent, need: Need, policy: Option<&Policy>) -> Result<Launch> {
        let bare = Choice { named: Vec::new(), implied: None, flags: &|agent| Ok(agent.no_flags()) };
        bare.launch(Some(agent), need, policy, &launch.repo, &launch.cwd)
    }

    pub fn launch(
        &self,
        chosen: Option<&'static Agent>,
        need: Need,
        policy: Option<&Policy>,
        repo: &Repo,
        cwd: &str,
    ) -> Result<Launch> {
        let agent = chosen.or(self.implied).unwrap_or_else(registry::default);
        let pinned = policy.and_then(|policy| policy.releases.get(agent.profile.name));
        let flags = (self.flags)(agent)?;
        let harness = (agent.start)(&Startup { flags: &flags, need, pinned, repo })?;
        if let Some(flag) = flags.unknown.iter().find(|flag| flag.starts_with("--") && !agent.takes_unknown_flags) {
            bail!("Unknown option `{flag}`. Use `--harness {} --help` to list the options.", agent.profile.name);
        }
        Ok(Launch { repo: repo.clone(), cwd: cwd.to_owned(), harness, was_chosen: chosen.is_some() })
    }
}

impl Launch {
    pub fn name(&self) -> &'static str {
        self.harness.profile().name
    }

    pub fn release_name(&self) -> String {
        format!("{} {}", self.name(), self.harness.release().version.unwrap_or_default())
    }

    pub fn moved_to(&self, repo: Repo, cwd: String) -> Self {
        Self { repo, cwd, ..self.clone() }
    }

    pub fn with_release(&self, release: &str) -> Result<Self> {
        let install =
            self.harness.user_install().with_context(|| format!("the release of {} cannot be chosen", self.name()))?;
        Ok(Self { harness: install.with_release(release, &self.repo)?, ..self.clone() })
    }

    pub fn context<'a>(&'a self, job: Job, policy: Option<&'a Policy>) -> rules::Context<'a> {
        rules::Context::new(job, &self.repo, self.harness.profile(), policy)
    }

    /// Loads the files that the agent would load here.
    pub fn load(&self, disk: &Disk, assumed_trust: Option<bool>) -> Result<Stack> {
        let stack = harness::load(&*self.harness, disk, &self.cwd, assumed_trust);
        self.require_clear(&stack.diagnostics.errors)?;
        Ok(stack)
    }

    /// Like [`Self::load`], and also lists the files that are not loaded, with reasons.
    pub fn explain(&self, disk: &Disk) -> Result<Stack> {
        let stack = harness::explain(&*self.harness, disk, &self.cwd);
        self.require_clear(&stack.diagnostics.errors)?;
        Ok(stack)
    }

    /// Fails on the first error that leaves the prompt unknown.
    pub fn require_clear<'a>(&self, errors: impl IntoIterator<Item = &'a LoadError>) -> Result<()> {
        let Some(LoadError { kind, place, cause, fix }) = errors.into_iter().find(|error| error.blocks()) else {
            return Ok(());
        };
        let place = place.as_ref().map(|place| format!("{}: ", place.cited_as(&place.path))).unwrap_or_default();
        let lead = match kind {
            LoadErrorKind::UnknownOption => String::new(),
            LoadErrorKind::Refusal => format!("{} would not start: ", self.name()),
            LoadErrorKind::Limit | LoadErrorKind::Unread => "cannot build the prompt: ".to_owned(),
        };
        bail!("{lead}{place}{cause}. {fix}")
    }

    pub fn findings(&self, stacks: &[&Stack], context: &rules::Context, disk: &Disk) -> Vec<Finding> {
        let mut findings = rules::run(stacks, context);
        for other in registry::AGENTS.iter().filter(|_| !self.was_chosen).map(|agent| agent.profile) {
            let folder = other.telltale.map(|name| path::join(&self.cwd, name)).filter(|folder| disk.exists(folder));
            findings.extend(folder.map(|folder| startup::other_harness_finding(&folder, other.name, self.name())));
        }
        findings
    }

    /// Applies the rules to the stacks, and reports what the survey itself could not read.
    pub fn survey_findings(&self, survey: &Survey, context: &rules::Context, disk: &Disk) -> Vec<Finding> {
        let mut findings = self.findings(&Vec::from_iter(&survey.stacks), context, disk);
        let reported: rustc_hash::FxHashSet<_> = findings.iter().map(|finding| finding.message.clone()).collect();
        let unread = survey.errors.iter().map(|error| startup::unread_file_finding(error, context));
        findings.extend(unread.filter(|finding| !reported.contains(&finding.message)));
        rules::sort(&mut findings);
        findings
    }

    /// A report with no prompt, files or findings yet.
    pub fn report(&self, body: Body) -> Report {
        let release = self.harness.release();
        Report {
            repo: self.repo.clone(),
            cwd: self.cwd.clone(),
            harness: HarnessInfo {
                name: self.name(),
                is_default: self.name() == registry::default().profile.name,
                version: release.version,
                folder: release.folder,
                builder: Builder::None,
            },
            body,
            patch: None,
            ..Report::default()
        }
    }
}
