//! Flags and config, resolved once into a folder and a harness.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use crate::config::{self, Policy};
use crate::harness::{self, Agent, Flags, Harness, Need, Startup, registry};
use crate::model::{Builder, Finding, LoadError, LoadErrorKind, Stack};
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::report::{Body, HarnessInfo, Report};
use crate::rules::loading::other_harness;
use crate::rules::{self, Job};
use crate::source::Disk;

/// What the command line says about agents.
pub struct Choice<'a> {
    /// From `--harness`.
    pub named: Vec<&'static Agent>,
    /// The agent whose release is given. It comes before the config's.
    pub implied: Option<&'static Agent>,
    /// The command line as an agent reads it. Which agent that is can depend on the config.
    pub flags: &'a dyn Fn(&'static Agent) -> Result<Flags>,
}

#[derive(Clone)]
pub struct Launch {
    pub repo: Repo,
    pub cwd: String,
    pub harness: Arc<dyn Harness>,
    /// False when the agent is only the default one.
    was_chosen: bool,
}

pub fn locate(folder: &Path) -> Result<(Repo, String)> {
    let shown = folder.display();
    let cwd = folder
        .metadata()
        .and_then(|_| platform::working_directory(folder))
        .map_err(|error| anyhow!("cannot open the folder {shown}: {}; give an existing folder", error.kind()))?;
    if folder.is_dir() && !Path::new(&cwd).is_dir() {
        bail!("the path of {shown} is not valid Unicode, so the agent cannot open it; rename the folder");
    } else if !Path::new(&cwd).is_dir() {
        bail!("{shown} is not a folder; give the folder where the agent would start");
    }
    Ok((Repo::around(&cwd, platform::home()), cwd))
}

impl Choice<'_> {
    /// For the commands about one folder, as this user would start the agent there.
    pub fn in_folder(&self, folder: &Path, need: Need) -> Result<Launch> {
        let (repo, cwd) = locate(folder)?;
        let configured =
            if self.named.is_empty() && self.implied.is_none() { config::named_harness(&repo)? } else { None };
        let launch = self.launch(self.named.first().copied().or(configured), need, None, &repo, &cwd)?;
        let Some(start) = launch.harness.start_folder().map(|way| path::resolve(&cwd, way)) else { return Ok(launch) };
        // It must be a folder, but its links stay as the agent was given them.
        locate(Path::new(&start))?;
        Ok(launch.moved_to(Repo::around(&start, platform::home()), start))
    }

    /// For the commands about a repository. Without a policy, the repository has no say in which agents they are.
    pub fn each(&self, need: Need, policy: Option<&Policy>, repo: &Repo, cwd: &str) -> Result<Vec<Launch>> {
        let agents = match policy {
            _ if !self.named.is_empty() => self.named.clone(),
            Some(policy) if !policy.harnesses.is_empty() => policy.harnesses.clone(),
            _ => return Ok(vec![self.launch(policy.and_then(|policy| policy.harness), need, policy, repo, cwd)?]),
        };
        agents.into_iter().map(|agent| self.launch(Some(agent), need, policy, repo, cwd)).collect()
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
        if let Some(flag) = flags.unknown.iter().find(|flag| flag.starts_with("--") && !harness.takes_unknown_flags()) {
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
        Ok(Self { harness: self.harness.with_release(release, &self.repo)?, ..self.clone() })
    }

    pub fn context<'a>(&'a self, job: Job, policy: Option<&'a Policy>) -> rules::Context<'a> {
        rules::Context::new(job, &self.repo, self.harness.profile(), policy)
    }

    /// What loads here.
    pub fn load(&self, disk: &Disk, assumed_trust: Option<bool>) -> Result<Stack> {
        let stack = harness::load(&*self.harness, disk, &self.cwd, assumed_trust);
        self.require_clear(&stack.diagnostics.errors)?;
        Ok(stack)
    }

    /// What loads here, with the reasons for all that does not.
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
        let lead = if *kind == LoadErrorKind::Refusal {
            format!("{} would not start", self.name())
        } else {
            "cannot give the prompt".to_owned()
        };
        Err(anyhow!("{place}{cause}. {fix}")).context(lead)
    }

    pub fn findings(&self, stacks: &[&Stack], context: &rules::Context, disk: &Disk) -> Vec<Finding> {
        let mut findings = rules::run(stacks, context);
        for other in registry::AGENTS.iter().filter(|_| !self.was_chosen).map(|agent| agent.profile) {
            let folder = other.telltale.map(|name| path::join(&self.cwd, name)).filter(|folder| disk.exists(folder));
            findings.extend(folder.map(|folder| other_harness::finding(&folder, other.name, self.name())));
        }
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
            trust: None,
            model: None,
            caveats: Vec::new(),
            is_text_missing: false,
            outline_notice: None,
            files: Vec::new(),
            findings: Vec::new(),
            body,
            disclosure: Default::default(),
        }
    }
}
