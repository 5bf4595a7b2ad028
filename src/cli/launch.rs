//! Flags, environment and config, resolved once into the folder, the harness and its builder.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::arguments::HarnessFlag;
use super::common::Agent;
use crate::builder::{self, Builder};
use crate::config::{self, HarnessName, Policy};
use crate::harness::pi::{self, Pi, User};
use crate::harness::tiny_agent::{self, TinyAgent};
use crate::harness::{self, Harness, LoadError, LoadErrorKind, Loadout, Record};
use crate::model::Location;
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::report::{Body, HarnessInfo, Report, Source};
use crate::rules::{self, Finding, Job};
use crate::source::Disk;

/// What a command needs of the install, and whose machine the answer is for.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    Builder,
    Version,
    /// The clone chooses neither the harness nor the install.
    Audit,
    /// The same answer for everyone: nothing of the user's counts.
    Shared(&'a Policy),
}

#[derive(Clone)]
pub enum Installed {
    Pi(Box<Pi>, builder::pi::Install),
    TinyAgent(TinyAgent, builder::tiny_agent::Install),
}

#[derive(Clone)]
pub struct Launch {
    pub repo: Repo,
    pub cwd: String,
    pub installed: Installed,
    harness_was_chosen: bool,
}

pub fn locate(folder: &Path) -> Result<(Repo, String)> {
    let shown = folder.display();
    let cwd = platform::working_directory(folder)
        .map_err(|error| anyhow!("cannot open the folder {shown}: {}; give an existing folder", error.kind()))?;
    if folder.is_dir() && !Path::new(&cwd).is_dir() {
        bail!("the path of {shown} is not valid Unicode, so the agent cannot open it; rename the folder");
    } else if !Path::new(&cwd).is_dir() {
        bail!("{shown} is not a folder; give the folder where the agent would start");
    }
    Ok((Repo::around(&cwd, platform::home()), cwd))
}

impl Launch {
    pub fn new(agent: &Agent, given: &[HarnessFlag], need: Need, repo: Repo, cwd: String) -> Result<Self> {
        Self::with_flags(agent, pi::flags::Flags::default(), given, need, repo, cwd)
    }

    pub fn with_flags(
        agent: &Agent,
        mut flags: pi::flags::Flags,
        given: &[HarnessFlag],
        need: Need,
        repo: Repo,
        cwd: String,
    ) -> Result<Self> {
        let chosen = match need {
            _ if agent.harness.is_some() => agent.harness,
            Need::Shared(policy) => policy.harness,
            Need::Builder | Need::Version if agent.pi.is_none() => config::named_harness(&repo)?,
            _ => None,
        };
        let (name, other) =
            if chosen == Some(HarnessName::TinyAgent) { ("tiny-agent", "pi") } else { ("pi", "tiny-agent") };
        if let Some(flag) = given.iter().find(|flag| flag.heading.starts_with(other)) {
            bail!(
                "{} is {other}'s flag, and the harness is {name}; leave it out, or pass --harness {other}",
                flag.spelling
            );
        }
        let installed = match chosen.unwrap_or_default() {
            HarnessName::Pi => {
                flags.skills.clone_from(&agent.skill);
                flags.joined_with_equals =
                    given.iter().find(|flag| flag.joined_with_equals).map(|flag| flag.spelling.clone());
                Installed::pi(pi_install(agent.pi.as_deref(), need, &repo)?, flags, !matches!(need, Need::Shared(_)))
            }
            HarnessName::TinyAgent => {
                let install = match need {
                    Need::Builder | Need::Version => {
                        builder::tiny_agent::Install::find(agent.tiny_agent.as_deref(), &repo)?
                    }
                    Need::Audit | Need::Shared(_) => builder::tiny_agent::Install { folder: None },
                };
                Installed::TinyAgent(
                    TinyAgent {
                        flags: tiny_agent::Flags { skills: agent.skill.clone(), ..agent.tiny_agent_flags.clone() },
                    },
                    install,
                )
            }
        };
        Ok(Self { repo, cwd, installed, harness_was_chosen: chosen.is_some() })
    }

    pub fn moved_to(&self, repo: Repo, cwd: String) -> Self {
        Self { repo, cwd, ..self.clone() }
    }

    /// Names the install that a session's prompt names, since where pi is installed is no change.
    pub fn cite_as_recorded(&mut self, record: &Record) {
        if let (Installed::Pi(_, install), Some(folder)) = (&mut self.installed, &record.install) {
            install.cited = Some(folder.clone());
        }
    }

    pub fn harness(&self) -> &dyn Harness {
        match &self.installed {
            Installed::Pi(harness, _) => &**harness,
            Installed::TinyAgent(harness, _) => harness,
        }
    }

    pub fn builder(&self) -> &dyn Builder {
        match &self.installed {
            Installed::Pi(_, install) => install,
            Installed::TinyAgent(_, install) => install,
        }
    }

    pub fn context<'a>(&'a self, job: Job, policy: Option<&'a Policy>) -> rules::Context<'a> {
        rules::Context::new(job, &self.repo, self.harness().profile(), policy)
    }

    /// What loads here, with the reasons for all that does not.
    pub fn explain(&self, disk: &Disk) -> Result<Loadout> {
        let loadout = harness::explain(self.harness(), disk, &self.cwd);
        self.require_clear(&loadout.errors)?;
        Ok(loadout)
    }

    /// Fails on the first error that leaves the prompt unknown.
    pub fn require_clear<'a>(&self, errors: impl IntoIterator<Item = &'a LoadError>) -> Result<()> {
        let Some(LoadError { kind, place, cause, fix }) = errors.into_iter().find(|error| error.blocks()) else {
            return Ok(());
        };
        let place = place.as_ref().map(|place| format!("{}: ", place.cited_as(&place.path))).unwrap_or_default();
        let lead = if *kind == LoadErrorKind::Refusal {
            format!("{} would not start", self.harness().profile().name)
        } else {
            "cannot give the prompt".to_owned()
        };
        Err(anyhow!("{place}{cause}. {fix}")).context(lead)
    }

    pub fn findings(&self, stacks: &[&Loadout], context: &rules::Context, disk: &Disk) -> Vec<Finding> {
        let mut findings = rules::run(stacks, context);
        let folder = path::join(&self.cwd, tiny_agent::FOLDER);
        if !self.harness_was_chosen && disk.exists(&folder) {
            let message = format!("this folder has {}, but the answer is for pi", tiny_agent::FOLDER);
            findings.push(Finding::new(&rules::OTHER_HARNESS, vec![Location::file(&folder)], message));
        }
        findings
    }

    /// A report with no prompt, files or findings yet.
    pub fn report(&self, body: Body) -> Report {
        let (version, folder) = match &self.installed {
            Installed::Pi(_, install) => (Some(install.version.to_string()), install.folder.clone()),
            Installed::TinyAgent(_, install) => (install.version(), install.folder.clone()),
        };
        Report {
            repo: self.repo.clone(),
            cwd: self.cwd.clone(),
            harness: HarnessInfo { name: self.harness().profile().name, version, folder, source: Source::None },
            trust: None,
            model: None,
            caveats: Vec::new(),
            outline_notice: None,
            files: Vec::new(),
            findings: Vec::new(),
            body,
        }
    }
}

impl Installed {
    pub fn pi(install: builder::pi::Install, flags: pi::flags::Flags, for_this_user: bool) -> Self {
        let harness = Pi {
            version: install.version.clone(),
            flags,
            config_folder: install.config_folder.clone(),
            user: for_this_user.then(|| User::from_environment(&install.program)),
            catalogues: install.catalogues(),
        };
        Self::Pi(Box::new(harness), install)
    }
}

fn pi_install(given: Option<&str>, need: Need, repo: &Repo) -> Result<builder::pi::Install> {
    use builder::pi::Install;
    match (need, given) {
        (Need::Builder, _) => Install::with_builder(given, repo),
        (Need::Audit, _) => Install::for_audit(given, repo),
        (Need::Version | Need::Shared(_), Some(given)) => Install::named(given),
        (Need::Version, None) => Ok(Install::found(repo)),
        (Need::Shared(policy), None) => Ok(Install::assumed(policy.pi.clone().unwrap_or(pi::version::NEWEST))),
    }
}
