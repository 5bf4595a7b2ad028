//! Which package, extension or MCP server each part of a request came from.

mod installed;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use installed::{Installed, Server};

use super::code::{ADDS_SKILLS, Code};
use super::tools::{BUILT_IN, ON_REQUEST};
use crate::harness::Loader;
use crate::model::{Cause, Entry, Owner, OwnerKind, Parts, Request, Section, SectionKind, Stack};
use crate::platform::path;

const ALL_SERVERS: &str = "all servers";

/// The tools and sections that pi adds once for all MCP servers, apart from the tools that search them.
const FOR_SERVERS: [&str; 5] =
    ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource", "<mcp_servers>", "<codemode>"];

/// The parts of a recorded request that extensions and MCP servers added.
pub fn added(request: &Request) -> Parts {
    let is_guest = |index: &usize| !BUILT_IN.contains(&request.tools[*index].name.as_str());
    Parts {
        spans: request
            .sections
            .iter()
            .filter(|section| is_added(section))
            .map(|section| section.span.clone())
            .collect(),
        tools: (0..request.tools.len()).filter(is_guest).collect(),
    }
}

fn is_added(section: &Section) -> bool {
    let has_guests = matches!(section.kind, SectionKind::Tools | SectionKind::Rules | SectionKind::Other);
    has_guests && section.name.as_deref().is_some_and(|name| !BUILT_IN.contains(&name))
}

/// Finds the owners of recorded parts. It reads the extensions' code on first use.
pub struct Finder<'a, 'disk> {
    loader: &'a mut Loader<'disk>,
    pub installed: &'a Installed,
    code: Option<Code<'a>>,
}

impl<'a, 'disk> Finder<'a, 'disk> {
    pub fn new(loader: &'a mut Loader<'disk>, installed: &'a Installed) -> Self {
        Self { loader, installed, code: None }
    }

    fn code(&mut self) -> &mut Code<'a> {
        self.code.get_or_insert_with(|| {
            Code::read(self.loader, self.installed.extensions.iter().chain(&self.installed.inactive))
        })
    }

    pub fn mentions(&mut self, owner: &Owner, word: &str) -> bool {
        self.code().mentions(owner, word)
    }

    /// Whether the extension `owner` added the skill `file`, which a recorded session lists but we do not load.
    /// `same_setup` says that the session ran with today's setup. If it did not, a skill outside the extension's folder
    /// counts only if it is in another agent's folder.
    pub fn adds_skill(&mut self, owner: &Owner, file: &str, stack: &Stack, same_setup: bool) -> bool {
        let cause = stack.entry(file).map(Entry::cause);
        let own_folder =
            owner.path.as_deref().map(|own| if owner.kind == OwnerKind::Package { own } else { path::parent(own) });
        let is_own = own_folder.is_some_and(|folder| path::contains(folder, file));
        let may_be_added = match cause {
            Some(None | Some(Cause::Untrusted | Cause::ManualOnly)) => false,
            Some(Some(Cause::OtherAgent)) => true,
            _ => is_own || same_setup,
        };
        may_be_added && self.loader.disk.exists(file) && self.mentions(owner, ADDS_SKILLS)
    }

    pub fn claims(&mut self, request: &Request) -> Vec<(Owner, Parts)> {
        let mut claims = IndexMap::<Owner, Parts>::new();
        let mut by_tool = FxHashMap::default();
        for index in added(request).tools {
            let tool = &request.tools[index];
            let owner = self.owner(Some(&tool.name), &tool.description);
            by_tool.insert(tool.name.as_str(), owner.clone());
            claims.entry(owner).or_default().tools.push(index);
        }
        for section in &request.sections {
            let (name, text) = (section.name.as_deref(), &request.text[section.span.clone()]);
            let below_title = text.split_once('\n').map_or(text, |(_, rest)| rest);
            let owner = match (section.kind, &section.path) {
                (SectionKind::Skill, Some(file)) => self.installed.package_of(file).map(|(owner, _)| owner.clone()),
                (SectionKind::Append, None) if name.is_some() => Some(self.owner(None, below_title)),
                _ if !is_added(section) => None,
                (SectionKind::Rules, _) if text.contains("codemode") => Some(self.owner(Some("codemode"), "")),
                (SectionKind::Rules, _) => Some(self.owner(None, text.trim_start_matches("- "))),
                // Text outside pi's sections has no title.
                (SectionKind::Other, _) if !text.starts_with('<') => Some(self.owner(None, text)),
                _ => name.and_then(|name| by_tool.get(name)).cloned().or_else(|| Some(self.owner(name, below_title))),
            };
            if let Some(owner) = owner {
                claims.entry(owner).or_default().spans.push(section.span.clone());
            }
        }
        claims.into_iter().collect()
    }

    pub fn owner(&mut self, name: Option<&str>, text: &str) -> Owner {
        let known = name.unwrap_or_default();
        if let Some(server) = self.installed.server_of(known) {
            return server.owner.clone();
        }
        if let Some((server, _)) = known.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            return plain(OwnerKind::Server, server);
        }
        if ON_REQUEST.contains(&known) || FOR_SERVERS.contains(&known) {
            let has_servers = !self.installed.servers.is_empty();
            return if has_servers { plain(OwnerKind::Server, ALL_SERVERS) } else { plain(OwnerKind::Agent, "pi") };
        }
        let found = self.code().owner(name.map(|name| name.trim_matches(['<', '>'])), text);
        found.cloned().unwrap_or_else(|| plain(OwnerKind::Unknown, "owner not recorded in the session"))
    }
}

/// An owner that has no file.
pub fn plain(kind: OwnerKind, name: &str) -> Owner {
    Owner { kind, name: name.to_owned(), path: None, scope: None }
}

/// Whether the owner is pi itself or "all servers", instead of one package, extension or server.
pub fn is_shared(owner: &Owner) -> bool {
    owner.kind == OwnerKind::Agent || *owner == plain(OwnerKind::Server, ALL_SERVERS)
}
