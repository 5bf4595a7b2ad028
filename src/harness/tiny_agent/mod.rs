//! tiny-agent's loading rules, as its TypeScript port has them. `docs/tiny-agent.md` describes them.

mod header;
mod skills;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::near_miss::{self, Wanted};
use super::{Cause, Decider, FileKind, Harness, Ledger, PowerKind, Profile, Record, Scope, Skip, Trust};
use crate::disk::Kind;
use crate::location::Location;
use crate::phrase;
use crate::platform::path;

pub const FOLDER: &str = ".tiny-agent";
const INSTRUCTIONS: &str = "AGENTS.md";
const PLUGINS: [&str; 4] = ["bash", "read", "write", "edit"];

static PROFILE: Profile = Profile {
    name: "tiny-agent",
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
    keep_out: "there is no flag; remove the files, or start tiny-agent elsewhere",
    unlist_skill: "Shorten its description, or move it out of .tiny-agent/skills.",
    drop_tool: |tool| format!("If you never need it, leave {tool} out of --plugin."),
};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "tiny-agent's flags")]
#[group(id = "tiny_agent_flags")]
pub struct Flags {
    /// Use only these of bash, read, write and edit; repeatable
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub plugin: Vec<String>,
    /// Add the tools of these MCP servers; repeatable
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub mcp: Vec<String>,
    #[arg(skip)]
    pub skills: Vec<String>,
}

#[derive(Clone)]
pub struct TinyAgent {
    pub flags: Flags,
}

impl Harness for TinyAgent {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn load(&self, ledger: &mut Ledger) {
        ledger.loadout.trust = self.trust(ledger);
        select_tools(&self.flags, ledger);
        load_instructions(ledger);
        skills::load(ledger, &self.flags.skills);
        let servers = distinct(&self.flags.mcp);
        if !servers.is_empty() {
            ledger.caveat(format!("MCP servers add tools, and are not started: {}.", phrase::some_of(&servers, 6)));
        }
    }

    fn near_misses(&self, ledger: &mut Ledger) {
        let (rules, skills) = (path::join(ledger.cwd, INSTRUCTIONS), path::join(ledger.cwd, skills::FOLDER));
        let wanted = Wanted { harness: PROFILE.name, rules: ledger.show(&rules), skills: ledger.show(&skills) };
        let fix = format!("Put its rules in {}.", wanted.rules);
        let elsewhere =
            Skip::new(Cause::Unsupported, "tiny-agent reads only the AGENTS.md of the folder where it starts", fix);
        let reason = format!("tiny-agent looks for skills only in {}", wanted.skills);
        let stray_skill =
            Skip::new(Cause::Misplaced, reason, "Move the skill's folder there, or pass its file with --skill.");
        for folder in path::ancestors(ledger.cwd) {
            for file in ["AGENTS.override.md", INSTRUCTIONS, "CLAUDE.md"].map(|name| path::join(folder, name)) {
                if ledger.disk.kind(&file) == Kind::File && file != rules {
                    ledger.skip_with_text(&file, FileKind::Context, Scope::Project, elsewhere.clone());
                }
            }
        }
        for folder in ledger.folders_in_repository() {
            for root in [".pi/skills", ".agents/skills", skills::FOLDER].map(|name| path::join(folder, name)) {
                near_miss::skills_below(ledger, &root, Scope::Project, &stray_skill);
            }
            near_miss::other_agents_in_project(ledger, folder, &wanted);
        }
    }

    fn powers(&self, ledger: &mut Ledger) {
        let skills: Vec<_> = ledger.loadout.listed_skills().map(|(entry, _)| Location::file(&entry.path)).collect();
        if !skills.is_empty() {
            let what = format!("{}, whose text tiny-agent does not escape", phrase::count(skills.len(), "skill"));
            ledger.power(PowerKind::Provides, false, skills, what);
        }
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        name == FOLDER || name.eq_ignore_ascii_case(INSTRUCTIONS)
    }

    fn trust(&self, _: &mut Ledger) -> Trust {
        let reason = "tiny-agent has no trust step, and loads whatever the folder holds".to_owned();
        Trust { trusted: true, decided_by: Decider::NoTrustStep, reason, place: None }
    }

    /// It has no global files.
    fn load_own(&self, _: &mut Ledger) {}

    fn why_not(&self, _: &Ledger, _: &str) -> Skip {
        let reason = "tiny-agent reads only AGENTS.md and .tiny-agent/skills, in the folder where it starts";
        Skip::new(Cause::NotInPrompt, reason, "Put its text in that AGENTS.md.")
    }

    fn last_record(&self, _: &mut Ledger) -> Result<Record> {
        bail!("--last-session is for pi; tiny-agent's sessions do not record the prompt")
    }
}

fn distinct(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).unique().collect()
}

fn select_tools(flags: &Flags, ledger: &mut Ledger) {
    let chosen = distinct(&flags.plugin);
    if let Some(unknown) = chosen.iter().find(|name| !PLUGINS.contains(&name.as_str())) {
        ledger.refuse(None, format!("it has no plugin `{unknown}`"), &format!("Choose among {}.", PLUGINS.join(", ")));
    }
    ledger.loadout.tools = if chosen.is_empty() { PLUGINS.map(str::to_owned).to_vec() } else { chosen };
}

fn load_instructions(ledger: &mut Ledger) {
    near_miss::wrong_case(ledger, ledger.cwd, &[INSTRUCTIONS], FileKind::Context, Scope::Project);
    let file = path::join(ledger.cwd, INSTRUCTIONS);
    if !ledger.exists(&file, FileKind::Context) {
        return;
    }
    let entry = ledger.entry(&file, FileKind::Context, Scope::Project);
    let entry = match ledger.read(&file) {
        Ok(document) if document.had_bom => entry.holding(Some(document.with_bom())),
        Ok(document) if document.text.is_empty() => entry.skipped(Skip::empty()),
        Ok(document) => entry.holding(Some(document)),
        Err(error) => entry.skipped(Skip::unreadable(&error)),
    };
    ledger.add(entry);
}
