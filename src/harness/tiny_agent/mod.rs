//! tiny-agent's loading rules, based on its TypeScript port. `docs/tiny-agent.md` describes them.

mod render;
mod skills;

use std::sync::Arc;

use anyhow::Result;
use clap::{Args, FromArgMatches};
use itertools::Itertools;

use super::near_miss::{self, Wanted};
use super::{Agent, Harness, Loader, Need, Release, Rendered, Startup};
use crate::model::{
    Advice, CapabilityKind, Cause, Decider, FileKind, Homes, Location, Paths, Profile, Scope, Skip, Stack, Trust,
};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;
use render::Install;

const FOLDER: &str = ".tiny-agent";
const INSTRUCTIONS: &str = "AGENTS.md";
const PLUGINS: [&str; 4] = ["bash", "read", "write", "edit"];

pub static AGENT: Agent = Agent::new(&PROFILE, |command, _| Flags::augment_args(command), &[], start);

static PROFILE: Profile = Profile {
    name: "tiny-agent",
    title: "tiny-agent",
    // Leave out tiny-agent's own skills folder. Otherwise `compare` would advise adding links there, and tiny-agent
    // does not follow links.
    paths: Paths::SHARED,
    telltale: Some(FOLDER),
    own_names: &[".tiny-agent"],
    wrappers: &[
        "project_instructions",
        "project_context",
        "available_skills",
        "skill",
        "name",
        "description",
        "location",
    ],
    sections: &["project_context", "available_skills"],
    expands_imports: false,
    skill_listing: render::skill_listing,
    essential_tools: &PLUGINS,
    runnable_paths: &[],
    advice: Advice {
        trust: "Trust",
        grant_trust: |_| "Nothing to do.",
        distrust: "start tiny-agent elsewhere",
        revoke_trust: "Read its files before you start tiny-agent here.",
        keep_out: "there is no flag; remove the files, or start tiny-agent elsewhere",
        unlist_skill: "Shorten its description, or move it out of .tiny-agent/skills.",
        drop_tool: |tool| format!("If you never need it, leave {tool} out of --plugin."),
    },
};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "tiny-agent's flags")]
#[group(id = "tiny_agent_flags")]
pub struct Flags {
    /// Enable only these tools (bash, read, write, edit); repeatable
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub plugin: Vec<String>,
    /// Add the tools of these MCP servers; repeatable
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub mcp: Vec<String>,
    /// Add a skill; repeatable
    #[arg(long = "skill", value_name = "PATH")]
    pub skills: Vec<String>,
    /// The folder of a built copy of tiny-agent's TypeScript port [default: the tiny-ts on PATH]
    #[arg(long, value_name = "DIR")]
    pub tiny_agent: Option<String>,
}

struct TinyAgent {
    flags: Flags,
    install: Install,
}

fn start(startup: &Startup) -> Result<Arc<dyn Harness>> {
    let flags = Flags::from_arg_matches(&startup.flags.matches)?;
    let install = match startup.need {
        Need::Request | Need::Loading => Install::find(flags.tiny_agent.as_deref(), startup.repo)?,
        Need::Audit | Need::Shared => Install { folder: None },
    };
    Ok(Arc::new(TinyAgent { flags, install }))
}

impl Harness for TinyAgent {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn load(&self, loader: &mut Loader) {
        loader.stack.trust = self.trust(loader);
        select_tools(&self.flags, loader);
        load_instructions(loader);
        skills::load(loader, &self.flags.skills);
        loader.note_servers(&distinct(&self.flags.mcp));
    }

    fn find_near_misses(&self, loader: &mut Loader) {
        let (rules, skills) = (path::join(loader.cwd, INSTRUCTIONS), path::join(loader.cwd, skills::FOLDER));
        let wanted = Wanted { harness: PROFILE.name, rules: loader.show(&rules), skills: loader.show(&skills) };
        let fix = format!("Put its rules in {}.", wanted.rules);
        let elsewhere =
            Skip::new(Cause::Unsupported, "tiny-agent reads only the AGENTS.md of the folder where it starts", fix);
        let reason = format!("tiny-agent looks for skills only in {}", wanted.skills);
        let stray_skill =
            Skip::new(Cause::Misplaced, reason, "Move the skill's folder there, or pass its file with --skill.");
        for folder in path::ancestors(loader.cwd) {
            for file in ["AGENTS.override.md", INSTRUCTIONS, "CLAUDE.md"].map(|name| path::join(folder, name)) {
                if loader.disk.kind(&file) == Kind::File && file != rules {
                    loader.skip_with_text(&file, FileKind::Context, Scope::Project, elsewhere.clone());
                }
            }
        }
        for folder in loader.folders_in_repository() {
            for root in [Homes::SHARED.skills, skills::FOLDER].map(|name| path::join(folder, name)) {
                near_miss::skills_below(loader, &root, Scope::Project, &stray_skill);
            }
            near_miss::other_agents_in_project(loader, folder, &wanted);
        }
    }

    fn capabilities(&self, loader: &mut Loader) {
        let skills: Vec<_> = loader.stack.listed_skills().map(|(entry, _)| Location::file(&entry.path)).collect();
        if !skills.is_empty() {
            let what = format!("{}, whose text tiny-agent does not escape", phrase::count(skills.len(), "skill"));
            loader.capability(CapabilityKind::Provides, false, skills, what);
        }
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        path::is_spelling_of(FOLDER, name) || path::is_spelling_of(INSTRUCTIONS, name)
    }

    fn trust(&self, _: &mut Loader) -> Trust {
        let reason = "tiny-agent never asks for trust, and loads the files of any folder".to_owned();
        Trust { trusted: true, decided_by: Decider::NoTrustStep, reason, place: None }
    }

    fn why_not(&self, _: &Loader, _: &str) -> Skip {
        let reason = "tiny-agent reads only AGENTS.md and .tiny-agent/skills, in the folder where it starts";
        Skip::new(Cause::NotInPrompt, reason, "Put its text in that AGENTS.md.")
    }

    fn release(&self) -> Release {
        Release { version: self.install.version(), folder: self.install.folder.clone() }
    }

    fn render(&self, stacks: &[&Stack]) -> Rendered {
        render::render(&self.install, stacks)
    }
}

fn distinct(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).unique().collect()
}

fn select_tools(flags: &Flags, loader: &mut Loader) {
    let chosen = distinct(&flags.plugin);
    if let Some(unknown) = chosen.iter().find(|name| !PLUGINS.contains(&name.as_str())) {
        loader.refuse(None, format!("it has no plugin `{unknown}`"), &format!("Use one of {}.", PLUGINS.join(", ")));
    }
    loader.stack.inputs.tools = if chosen.is_empty() { PLUGINS.map(str::to_owned).to_vec() } else { chosen };
}

fn load_instructions(loader: &mut Loader) {
    near_miss::wrong_case(loader, loader.cwd, &[INSTRUCTIONS], FileKind::Context, Scope::Project);
    let file = path::join(loader.cwd, INSTRUCTIONS);
    if !loader.exists(&file, FileKind::Context) {
        return;
    }
    let entry = loader.entry(&file, FileKind::Context, Scope::Project);
    let entry = match loader.read(&file) {
        Ok(document) if document.had_bom => entry.holding(Some(document.with_bom())),
        Ok(document) if document.text.is_empty() => entry.skipped(Skip::empty()),
        Ok(document) => entry.holding(Some(document)),
        Err(error) => entry.skipped(Skip::unreadable(&error)),
    };
    loader.add(entry);
}
