//! Completes the rebuilt request with what recent sessions recorded of extensions and MCP servers.
//!
//! Only the parts that we cannot rebuild are copied from a session. A part is copied only if its owner (the extension
//! or server that added it) is still active.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::SystemTime;

use itertools::Itertools;

use super::owners::{self, Finder, Installed};
use super::session::{self, Record};
use super::setup::Pi;
use super::{code, render, stale, tools};
use crate::harness::{Completion, Loader};
use crate::model::{Owner, OwnerKind, Parts, Request, Scope, Section, SectionKind, Stack, Tool};
use crate::phrase;
use crate::platform::path;

/// An extension adds text or tools only through these parts of pi's API.
const ADDS_TOOLS: &str = "registerTool";
const ADDS_TEXT: [&str; 3] = [ADDS_TOOLS, "before_agent_start", code::ADDS_SKILLS];

struct Candidate {
    record: Record,
    request: Request,
    is_from_here: bool,
    /// No setting, extension or server has changed since the session.
    is_current: bool,
    /// The session may have had a project's extensions or servers that are not active now.
    had_others: bool,
}

pub fn complete(pi: &Pi, loader: &mut Loader, stack: &Stack, expected: &Request) -> Completion {
    let installed = Installed::read(pi, loader, stack);
    let candidates = candidates(pi, loader, stack, expected);
    let mut finder = Finder::new(loader, &installed);
    let mut wanted = wanted(&installed);
    let mut added = Additions {
        pi,
        stack,
        expected,
        texts: Vec::new(),
        tools: Vec::new(),
        hidden: Vec::new(),
        unowned: Vec::new(),
    };
    let mut sessions = Vec::new();
    for candidate in &candidates {
        let before = (wanted.len(), added.len());
        added.take_from(candidate, &mut finder, &mut wanted, sessions.is_empty());
        if before != (wanted.len(), added.len()) {
            sessions.push(candidate.record.path.clone());
        }
        if wanted.is_empty() {
            break;
        }
    }
    if sessions.is_empty() {
        return Completion { caveats: vec![ask_for_a_session(pi)], is_text_missing: true, request: None, sessions };
    }
    wanted.retain(|owner| owner.kind == OwnerKind::Server || ADDS_TEXT.iter().any(|word| finder.mentions(owner, word)));
    let mut caveats = Vec::new();
    if !wanted.is_empty() {
        let names = phrase::some_of(&wanted.iter().map(|owner| owner.name.clone()).collect_vec(), 6);
        caveats.push(format!(
            "No recent session shows what these extensions or MCP servers add: {names}. {}",
            ask_for_a_session(pi)
        ));
    }
    if !added.unowned.is_empty() {
        let names = phrase::some_of(&added.unowned, 4);
        caveats.push(format!(
            "These recorded tools are left out, because no active extension seems to add them: {names}."
        ));
    }
    Completion { request: Some(added.merged()), sessions, caveats, is_text_missing: !wanted.is_empty() }
}

fn ask_for_a_session(pi: &Pi) -> String {
    let feature = super::version::Feature::Sections;
    if pi.has(feature) {
        "Send pi one message in this folder to complete the total.".to_owned()
    } else {
        format!(
            "To complete the total, upgrade pi to {} or later and send it one message in this folder.",
            feature.since()
        )
    }
}

/// The active extensions and servers, whose text and tools we can learn only from a recorded session.
fn wanted(installed: &Installed) -> Vec<Owner> {
    let servers = installed.servers.iter().filter(|server| server.exposure().as_deref() != Some("hidden"));
    let extensions = installed.extensions.iter().map(|(owner, _)| owner);
    let requested = installed.requested.iter().map(|tool| owners::plain(OwnerKind::Server, tool));
    extensions.chain(servers.map(|server| &server.owner)).cloned().chain(requested).unique().collect()
}

/// The requests that recent sessions recorded, with the best match first.
fn candidates(pi: &Pi, loader: &Loader, stack: &Stack, expected: &Request) -> Vec<Candidate> {
    let changed_at = last_change(pi, loader.cwd, stack);
    let mut candidates = Vec::new();
    for (record, folder) in session::recent_records(pi, loader) {
        let is_from_here = path::equal(&folder, loader.cwd);
        let is_project = Some(folder.as_str()) != pi.home() && loader.disk.exists(&pi.project_dir(&folder));
        candidates.push(Candidate {
            request: render::from_record(&record, expected),
            is_from_here,
            is_current: !pi.flags.no_extensions && record.time() >= changed_at,
            had_others: is_project && !(is_from_here && stack.trust.trusted),
            record,
        });
    }
    // A session that was started with few tools or with its own system prompt, as subagents are, lacks some parts.
    let has_tool_list = |request: &Request| request.sections.iter().any(|section| section.kind == SectionKind::Tools);
    let is_alike = |candidate: &Candidate| {
        has_tool_list(&candidate.request) == has_tool_list(expected)
            && expected.tools.iter().all(|tool| candidate.record.has_tool(&tool.name))
    };
    candidates.sort_by_cached_key(|candidate| {
        Reverse((is_alike(candidate), candidate.is_from_here && candidate.is_current, candidate.record.time()))
    });
    candidates
}

/// When a setting, an extension or a server last changed. Removing an extension changes its folder.
fn last_change(pi: &Pi, cwd: &str, stack: &Stack) -> Option<SystemTime> {
    let bases = pi.agent_dir(cwd).into_iter().chain([pi.project_dir(cwd)]);
    let folders = bases.map(|base| path::join(&base, "extensions")).collect_vec();
    stale::setup_files(stack).chain(folders.iter().map(String::as_str)).filter_map(session::modified).max()
}

/// The recorded parts that belong in today's request.
struct Additions<'a> {
    pi: &'a Pi,
    stack: &'a Stack,
    expected: &'a Request,
    texts: Vec<(Section, String)>,
    tools: Vec<Tool>,
    /// The built-in tools whose definitions are not sent. pi's `codemode` tool describes them in the prompt instead.
    hidden: Vec<String>,
    /// The recorded tools that we left out, because no active extension seems to add them.
    unowned: Vec<String>,
}

impl Additions<'_> {
    fn len(&self) -> usize {
        self.texts.len() + self.tools.len()
    }

    /// Copies what the `wanted` owners added in this session, and removes from `wanted` each owner that the session
    /// covers. Parts with no single owner are copied only from the first session that is used.
    fn take_from(&mut self, candidate: &Candidate, finder: &mut Finder, wanted: &mut Vec<Owner>, is_first: bool) {
        let (installed, request) = (finder.installed, &candidate.request);
        let claims = finder.claims(request);
        let may_lend = |owner: &Owner| candidate.is_from_here || owner.scope != Some(Scope::Project);
        let is_sure = candidate.is_current && !candidate.had_others;
        let may_be_extension = |owner: &Owner| is_extension(owner) || owner.kind == OwnerKind::Unknown;
        let has_extension_tools =
            claims.iter().any(|(owner, parts)| may_be_extension(owner) && !parts.tools.is_empty());
        let mut answered = Vec::new();
        for owner in wanted.iter().filter(|owner| may_lend(owner)) {
            let parts = claims.iter().find(|(claimant, _)| claimant == owner).map(|(_, parts)| parts);
            let is_answered = if is_extension(owner) {
                let has_parts = parts.is_some_and(|parts| self.take(request, parts));
                let has_skills = self.take_skills(candidate, finder, owner);
                let has_appended = self.take_appended(request, finder, owner);
                // A session with no tool of any extension may have been started without extensions.
                let is_silent = candidate.is_current && (has_extension_tools || !finder.mentions(owner, ADDS_TOOLS));
                has_parts || has_skills || has_appended || is_silent
            } else if let Some(server) = installed.servers.iter().find(|server| server.owner == *owner) {
                let declares = parts.is_some_and(|parts| !parts.tools.is_empty());
                let is_same = declares == server.declares_tools() || candidate.is_current && !declares;
                if let (true, Some(parts)) = (is_same, parts) {
                    self.take(request, parts);
                }
                is_same && !stale::is_missing(server, request)
            } else {
                candidate.record.has_tool(&owner.name)
            };
            answered.extend(is_answered.then(|| owner.clone()));
        }
        wanted.retain(|owner| !answered.contains(owner));
        if answered.is_empty() {
            return;
        }
        let has_servers = answered.iter().any(|owner| owner.kind == OwnerKind::Server);
        let needs_search =
            !installed.requested.is_empty() || installed.servers.iter().any(|server| !server.declares_tools());
        for (owner, parts) in claims.iter().filter(|(owner, _)| owner.path.is_none()) {
            if owners::is_shared(owner) {
                if has_servers && (is_sure || needs_search) {
                    self.take(request, parts);
                    self.hide_like(candidate);
                }
            } else if owner.kind == OwnerKind::Server && self.pi.flags.no_mcp {
                continue;
            } else if is_first && is_sure && !installed.extensions.is_empty() {
                self.take(request, parts);
            } else if is_first
                && owner.kind == OwnerKind::Unknown
                && !installed.extensions.is_empty()
                && !candidate.had_others
            {
                self.unowned.extend(parts.tools.iter().map(|&index| request.tools[index].name.clone()));
            }
        }
    }

    /// Copies an owner's tools and sections, except skills and appended text. Returns whether the owner has any.
    fn take(&mut self, request: &Request, parts: &Parts) -> bool {
        let sections = parts.spans.iter().map(|span| request.section_at(span.start));
        let sections =
            sections.filter(|section| !matches!(section.kind, SectionKind::Skill | SectionKind::Append)).collect_vec();
        for section in &sections {
            let is_off = section.kind == SectionKind::Tools
                && section.name.as_ref().is_some_and(|tool| !tools::allows(self.pi, tool));
            // A user's own system prompt replaces the tool list and the rules.
            let has_place =
                section.kind == SectionKind::Other || self.expected.sections.iter().any(|own| own.kind == section.kind);
            if has_place && !is_off {
                self.add_text(request, section);
            }
        }
        for tool in parts.tools.iter().map(|&index| &request.tools[index]) {
            if tools::allows(self.pi, &tool.name) && self.tools.iter().all(|taken| taken.name != tool.name) {
                self.tools.push(Tool { is_from_session: true, ..tool.clone() });
            }
        }
        !sections.is_empty() || !parts.tools.is_empty()
    }

    fn add_text(&mut self, request: &Request, section: &Section) {
        let text = &request.text[section.span.clone()];
        if self.texts.iter().all(|(taken, taken_text)| taken.name != section.name || taken_text != text) {
            self.texts.push((section.clone(), text.to_owned()));
        }
    }

    /// Copies the skills that the extension added when pi started. Returns whether there were any.
    fn take_skills(&mut self, candidate: &Candidate, finder: &mut Finder, owner: &Owner) -> bool {
        let request = &candidate.request;
        let can_read = self.stack.inputs.tools.iter().any(|tool| tool == "read" || tool == "bash");
        let mut has_any = false;
        for section in request.sections.iter().filter(|section| section.kind == SectionKind::Skill && can_read) {
            let Some(file) = &section.path else { continue };
            if finder.adds_skill(owner, file, self.stack, candidate.is_from_here && candidate.is_current) {
                self.add_text(request, section);
                has_any = true;
            }
        }
        if has_any && self.expected.sections.iter().all(|section| section.kind != SectionKind::SkillsFrame) {
            for frame in request.sections.iter().filter(|section| section.kind == SectionKind::SkillsFrame) {
                self.add_text(request, frame);
            }
        }
        has_any
    }

    /// Copies the text that the extension added after the user's own appended texts. Returns whether there was any.
    fn take_appended(&mut self, request: &Request, finder: &mut Finder, owner: &Owner) -> bool {
        let is_mixed = |section: &&Section| section.kind == SectionKind::Append && section.name.is_some();
        let Some(section) = request.sections.iter().find(is_mixed) else { return false };
        let mut text = request.text[section.span.clone()].to_owned();
        for own in &self.stack.inputs.appended {
            text = text.replacen(own.document.text.trim(), "", 1);
        }
        let is_owner = finder.owner(None, &text) == *owner;
        if is_owner {
            self.texts.push((section.clone(), text));
        }
        is_owner
    }

    /// Hides the built-in tools that were hidden in this session. In its `only` mode, pi's `codemode` tool replaces
    /// their definitions with declarations in the prompt.
    fn hide_like(&mut self, Candidate { record, request, .. }: &Candidate) {
        for tool in &self.expected.tools {
            if record.has_tool(&tool.name) && request.tools.iter().all(|sent| sent.name != tool.name) {
                self.hidden.push(tool.name.clone());
                for declaration in request.sections.iter().filter(|section| section.name.as_ref() == Some(&tool.name)) {
                    self.add_text(request, declaration);
                }
            }
        }
    }

    /// Builds the final request. Each added text follows the last section of its kind, so that the budget shows one row
    /// for each kind.
    fn merged(mut self) -> Request {
        let expected = self.expected;
        let own_tools = expected.tools.iter().filter(|tool| !self.hidden.contains(&tool.name)).cloned();
        let mut merged = Request { tools: own_tools.chain(self.tools).collect(), ..Request::default() };
        let add = |merged: &mut Request, (section, text): (Section, String)| {
            let span = merged.text.len()..merged.text.len() + text.len();
            merged.extend(&text, [Section { span, body: None, is_from_session: true, ..section }]);
        };
        for (index, section) in expected.sections.iter().enumerate() {
            let moved = |span: &Range<usize>| {
                let offset = merged.text.len() - section.span.start;
                span.start + offset..span.end + offset
            };
            let copy =
                Section { span: moved(&section.span), body: section.body.as_ref().map(moved), ..section.clone() };
            merged.extend(&expected.text[section.span.clone()], [copy]);
            if expected.sections.get(index + 1).is_none_or(|next| next.kind != section.kind) {
                for text in self.texts.extract_if(.., |(added, _)| added.kind == section.kind) {
                    add(&mut merged, text);
                }
            }
        }
        if !self.texts.is_empty() {
            merged.separate("\n\n");
        }
        self.texts.into_iter().for_each(|text| add(&mut merged, text));
        merged
    }
}

fn is_extension(owner: &Owner) -> bool {
    matches!(owner.kind, OwnerKind::Package | OwnerKind::Extension)
}
