//! Finds the ways in which a recorded session differs from what pi would send now.

use std::collections::BTreeMap;
use std::time::SystemTime;

use itertools::Itertools;

use super::owners::{Finder, Installed, Server};
use super::session::modified;
use super::setup::Pi;
use crate::harness::{Loader, Session};
use crate::model::{Purpose, Request, SectionKind, Stack};
use crate::phrase;

pub fn caveats(
    pi: &Pi,
    loader: &mut Loader,
    stack: &Stack,
    session: &Session,
    since: Option<SystemTime>,
) -> Vec<String> {
    let (then, now) = (texts(&session.recorded), texts(&session.expected.requests[0]));
    let mut differing =
        then.keys().chain(now.keys()).filter(|file| then.get(*file) != now.get(*file)).copied().collect_vec();
    let newer = setup_files(stack).filter(|file| modified(file) > since).collect_vec();
    let installed = Installed::read(pi, loader, stack);
    let mut finder = Finder::new(loader, &installed);
    let mut is_added = |file: &str| {
        installed.extensions.iter().any(|(owner, _)| finder.adds_skill(owner, file, stack, newer.is_empty()))
    };
    differing.retain(|file| modified(file) > since || !is_added(file));
    let changed = newer.into_iter().chain(differing).unique().map(|file| loader.show(file)).collect_vec();

    let missing = installed.servers.iter().filter(|server| is_missing(server, &session.recorded));
    let missing = missing.map(|server| server.owner.name.clone()).collect_vec();

    let mut caveats = Vec::new();
    if !changed.is_empty() {
        let files = phrase::some_of(&changed, 4);
        caveats.push(format!(
            "These files changed since this session: {files}. Send pi one message to get current figures."
        ));
    }
    if !missing.is_empty() {
        let names = phrase::some_of(&missing, 6);
        caveats.push(format!(
            "These MCP servers are configured but missing from the session, so the total does not include them: \
             {names}."
        ));
    }
    caveats
}

/// The text that the request contains from each file.
fn texts(request: &Request) -> BTreeMap<&str, &str> {
    let mut texts = BTreeMap::new();
    for section in &request.sections {
        if let Some(file) = &section.path {
            texts.insert(file.as_str(), request.text[section.body.clone().unwrap_or(section.span.clone())].trim());
        }
    }
    texts
}

/// The settings, manifests and extensions that decide what pi adds to the request.
pub fn setup_files(stack: &Stack) -> impl Iterator<Item = &str> {
    let is_setup = |(_, purpose): &&(String, Purpose)| !matches!(purpose, Purpose::TrustStore | Purpose::IgnoreRules);
    stack.reads.consulted.iter().filter(is_setup).map(|(file, _)| file.as_str())
}

/// Whether a server that is not hidden appears neither in the request's tools nor in one of pi's lists.
pub fn is_missing(server: &Server, request: &Request) -> bool {
    let namespace = server.namespace();
    let lists =
        request.sections.iter().filter(|section| matches!(section.kind, SectionKind::Other | SectionKind::Tools));
    let texts = lists.map(|section| &request.text[section.span.clone()]);
    let tools = request.tools.iter().flat_map(|tool| [tool.name.as_str(), &tool.description]);
    let mut words =
        texts.chain(tools).flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let names_it =
        |word: &str| word.strip_prefix(&namespace).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"));
    server.exposure().as_deref() != Some("hidden") && !words.any(names_it)
}
