//! Which package, extension or MCP server each part of a request came from.

mod installed;
pub mod stale;

use std::sync::Arc;

use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::FxHashMap;

pub use installed::{Installed, Server};

use super::tools::{BUILT_IN, ON_REQUEST};
use crate::harness::Loader;
use crate::model::{Document, Owner, OwnerKind, Parts, Request, Section, SectionKind};
use crate::platform::path;
use crate::source::{Kind, Node};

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

pub fn claims(loader: &mut Loader, installed: &Installed, request: &Request) -> Vec<(Owner, Parts)> {
    let added = added(request);
    let mut finder = Finder { loader, installed, code: None };
    let mut claims = IndexMap::<Owner, Parts>::new();
    let mut claim = |owner: Owner, span, tool| {
        let parts = claims.entry(owner).or_default();
        parts.spans.extend(span);
        parts.tools.extend(tool);
    };
    let mut by_tool = FxHashMap::default();
    for index in added.tools {
        let tool = &request.tools[index];
        let owner = finder.owner(Some(&tool.name), &tool.description);
        by_tool.insert(tool.name.as_str(), owner.clone());
        claim(owner, None, Some(index));
    }
    for section in &request.sections {
        let (name, text) = (section.name.as_deref(), &request.text[section.span.clone()]);
        let below_title = text.split_once('\n').map_or(text, |(_, rest)| rest);
        let owner = match (section.kind, &section.path) {
            (SectionKind::Skill, Some(file)) => installed.package_of(file).map(|(owner, _)| owner.clone()),
            (SectionKind::Append, None) if name.is_some() => Some(unknown()),
            _ if !is_added(section) => None,
            (SectionKind::Rules, _) if text.contains("codemode") => Some(finder.owner(Some("codemode"), "")),
            (SectionKind::Rules, _) => Some(finder.owner(None, text.trim_start_matches("- "))),
            _ => name.and_then(|name| by_tool.get(name)).cloned().or_else(|| Some(finder.owner(name, below_title))),
        };
        if let Some(owner) = owner {
            claim(owner, Some(section.span.clone()), None);
        }
    }
    claims.into_iter().collect()
}

struct Finder<'a, 'disk> {
    loader: &'a mut Loader<'disk>,
    installed: &'a Installed,
    /// The extensions' source code, read on first use.
    code: Option<Code<'a>>,
}

impl Finder<'_, '_> {
    fn owner(&mut self, name: Option<&str>, text: &str) -> Owner {
        let plain = |kind, name: &str| Owner { kind, name: name.to_owned(), path: None, scope: None };
        let known = name.unwrap_or_default();
        if let Some(server) = self.installed.server_of(known) {
            return server.owner.clone();
        }
        if let Some((server, _)) = known.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            return plain(OwnerKind::Server, server);
        }
        if ON_REQUEST.contains(&known) || FOR_SERVERS.contains(&known) {
            let has_servers = !self.installed.servers.is_empty();
            return if has_servers { plain(OwnerKind::Server, "all servers") } else { plain(OwnerKind::Agent, "pi") };
        }
        let code = self.code.get_or_insert_with(|| Code::read(self.loader, self.installed));
        code.owner(name.map(|name| name.trim_matches(['<', '>'])), text).cloned().unwrap_or_else(unknown)
    }
}

fn unknown() -> Owner {
    Owner { kind: OwnerKind::Unknown, name: "owner not recorded in the session".to_owned(), path: None, scope: None }
}

/// The limits on how much of each extension is read.
const FILES: usize = 1000;
const BYTES: usize = 16 << 20;
/// The search phrase is long enough to be unique, and short enough to avoid most escapes and string concatenations.
const PHRASE_BYTES: usize = 32;
/// The limit on total bytes searched. After that, owners are reported as unknown.
const EFFORT: u64 = 2 << 30;

/// The extensions' source, searched for who added a tool or a text, because sessions do not record this.
struct Code<'a> {
    sources: Vec<(&'a Owner, Vec<Arc<Document>>)>,
    effort: u64,
}

impl<'a> Code<'a> {
    pub fn read(loader: &mut Loader, installed: &'a Installed) -> Self {
        let sources = installed.extensions.iter().map(|(owner, entry)| (owner, files(loader, owner, entry))).collect();
        Self { sources, effort: 0 }
    }

    /// The only extension whose code contains the start of `text`, or else the only one that has `name` in quotes.
    pub fn owner(&mut self, name: Option<&str>, text: &str) -> Option<&'a Owner> {
        if self.effort > EFFORT {
            return None;
        }
        self.effort += self.sources.iter().flat_map(|(_, files)| files).map(|file| file.text.len() as u64).sum::<u64>();
        let phrases = text.split(['\n', '"', '\'', '`', '\\']).map(str::trim).filter(|phrase| phrase.len() >= 12);
        let phrases = phrases.take(1).map(|phrase| phrase[..phrase.floor_char_boundary(PHRASE_BYTES)].to_owned());
        let quoted = name.into_iter().flat_map(|name| ['"', '\'', '`'].map(|quote| format!("{quote}{name}{quote}")));
        let assigned = name.map(|name| format!("sections.{name}"));
        self.only_holder(phrases.collect()).or_else(|| self.only_holder(quoted.chain(assigned).collect()))
    }

    fn only_holder(&self, needles: Vec<String>) -> Option<&'a Owner> {
        let holds = |file: &Arc<Document>| {
            needles.iter().any(|needle| memmem::find(file.text.as_bytes(), needle.as_bytes()).is_some())
        };
        let mut holders = self.sources.iter().filter(|(_, files)| files.iter().any(holds)).map(|(owner, _)| *owner);
        let first = holders.next()?;
        holders.all(|other| other == first).then_some(first)
    }
}

/// An extension's code: its entry point, and the rest of its package or of the folder around an `index` file.
fn files(loader: &mut Loader, owner: &Owner, entry: &str) -> Vec<Arc<Document>> {
    let (mut files, mut folders) = (vec![entry.to_owned()], Vec::new());
    if loader.disk.kind(entry) == Kind::Folder {
        folders.extend(files.pop());
    } else if owner.path.as_deref() != Some(entry) {
        folders.extend(owner.path.clone());
    } else if path::name(entry).starts_with("index.") {
        folders.push(path::parent(entry).to_owned());
    }
    while let Some(folder) = folders.pop().filter(|_| files.len() < FILES) {
        for child in
            loader.list(&folder).iter().filter(|child| !child.name.starts_with('.') && child.name != "node_modules")
        {
            let is_code = [".js", ".mjs", ".cjs", ".ts"].iter().any(|ending| child.name.ends_with(ending));
            match child.node {
                Node::Folder => folders.push(path::join(&folder, &child.name)),
                Node::File if is_code && !child.name.ends_with(".d.ts") => files.push(path::join(&folder, &child.name)),
                _ => {}
            }
        }
    }
    let (mut documents, mut bytes) = (Vec::new(), 0);
    for document in files.iter().take(FILES).filter_map(|file| loader.peek(file)) {
        bytes += document.text.len();
        documents.push(document);
        if bytes > BYTES {
            break;
        }
    }
    documents
}
