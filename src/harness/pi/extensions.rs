//! Notes the extensions, MCP servers and missing packages, whose effect on the prompt is unknown without running pi.

use super::packages::Package;
use super::patterns::{self, Patterns, Verdict};
use super::resource_kind::Resource;
use super::resources::{self, Candidate};
use super::settings::{self, Scopes, Settings};
use super::setup::{BUILT_IN, Pi};
use super::version::Feature;
use super::{code, manifest};
use crate::harness::Loader;
use crate::model::{Cause, Entry, FileKind, Location, Purpose, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

pub fn note(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package], requested_tools: &[&str]) {
    check_types(pi, loader, scopes);
    let mut names = Vec::new();
    for extension in active(pi, loader, scopes, packages) {
        note_skills(loader, &extension, packages);
        refuse_if_spaces_are_lost(pi, loader, &extension);
        refuse_if_not_loadable(loader, &extension);
        loader.consult(&extension.path, Purpose::Extension);
        names.push(name_of(loader, &extension, packages));
    }
    names.dedup();
    names.extend(requested(pi, loader, scopes, requested_tools));
    caveat(
        loader,
        "These extensions can change the prompt, the tools and trust, but pi-inspect does not run them",
        &names,
    );

    if has_mcp(pi, loader, scopes) {
        let mut servers: Vec<(String, Json)> =
            scopes.iter().flat_map(|settings| mcp_servers(loader, settings)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        servers.retain(|(name, server)| seen.insert(name.clone()) && is_enabled(server));
        let names: Vec<_> = servers.into_iter().map(|(name, _)| name).collect();
        caveat(
            loader,
            "These MCP servers add tools and text that are not shown, because pi-inspect does not start them",
            &names,
        );
    }
    let missing = packages.iter().filter(|package| package.root.is_none() && !package.is_local());
    let names: Vec<_> = missing.map(|package| package.shown_source(loader)).collect();
    if !names.is_empty() {
        loader.caveat(format!(
            "These packages were not found. pi would install them or find them through npm, and they may add skills \
             and extensions: {}.",
            phrase::some_of(&names, 6)
        ));
    }
}

/// The tools that a setting or a flag asks for, if the built-in extension that provides them is enabled.
pub fn requested(pi: &Pi, loader: &mut Loader, scopes: &Scopes, tools: &[&str]) -> Vec<String> {
    let active = tools.iter().filter(|tool| is_on(pi, loader, scopes, &tool.replace('_', "-")));
    active.map(|tool| (*tool).to_owned()).collect()
}

pub fn has_mcp(pi: &Pi, loader: &mut Loader, scopes: &Scopes) -> bool {
    !pi.flags.no_mcp && is_on(pi, loader, scopes, "mcp")
}

/// Marks a package's unlisted skills as uncertain, because its extension can add skills when pi starts.
fn note_skills(loader: &mut Loader, extension: &Candidate, packages: &[Package]) {
    let mut roots = packages.iter().filter_map(|package| package.root.as_ref());
    let Some(root) = roots.rfind(|root| path::contains(root, &extension.path)) else { return };
    let manifest = path::join(root, "package.json");
    let is_unlisted = |entry: &Entry| {
        let decided_by = entry.skip.as_ref().and_then(|skip| skip.decided_by.as_ref());
        entry.kind == FileKind::Skill && decided_by.is_some_and(|place| place.path == manifest)
    };
    if !loader.stack.files.iter().any(is_unlisted) || !may_add_skills(loader, root, &extension.path) {
        return;
    }
    let skip = Skip::new(
        Cause::ByExtension,
        "the package's manifest does not list it, but its extension adds skills when pi starts",
        "Send pi one message. `pi-inspect budget` then shows whether it is listed.",
    );
    for entry in loader.stack.files.iter_mut().filter(|entry| is_unlisted(entry)) {
        entry.skip = Some(skip.clone().by(Location::file(&extension.path)));
    }
}

fn may_add_skills(loader: &Loader, root: &str, entry_point: &str) -> bool {
    // Use a separate loader, so that unreadable code is not reported as a finding.
    let files = code::files(&mut Loader::new(loader.disk, loader.cwd, None), Some(root), entry_point);
    code::mentions(&files, code::ADDS_SKILLS)
}

/// The name to show for an extension. If it comes from a package, this is the package's name.
fn name_of(loader: &Loader, extension: &Candidate, packages: &[Package]) -> String {
    let is_packaged = extension.rank == resources::Rank::Package || extension.scope == Scope::Flag;
    let roots = packages.iter().filter_map(|package| Some((package, package.root.as_ref()?)));
    let holders = roots.filter(|(_, root)| is_packaged && path::contains(root, &extension.path));
    let innermost = holders.max_by_key(|(_, root)| root.len());
    innermost.map_or_else(|| loader.show(&extension.path), |(package, _)| package.name(loader))
}

fn caveat(loader: &mut Loader, what: &str, names: &[String]) {
    if !names.is_empty() {
        let caveat = format!("{what}: {}.", phrase::some_of(names, 6));
        loader.stack.diagnostics.until_recorded.push(caveat.clone());
        loader.assumption(caveat);
    }
}

pub fn active(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) -> Vec<Candidate> {
    all(pi, loader, scopes, packages).into_iter().filter(|extension| extension.off.is_none()).collect()
}

/// All extensions, including the disabled ones.
pub fn all(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) -> Vec<Candidate> {
    let mut extensions = resources::from_flags(pi, loader, packages, Resource::Extensions);
    let discovered = resources::discover(pi, loader, scopes, packages, Resource::Extensions);
    extensions.extend(discovered.into_iter().filter(|_| !pi.flags.no_extensions));
    for extension in &mut extensions {
        if let Some(twin) = with_plain_spaces(pi, &extension.path).filter(|twin| loader.disk.exists(twin)) {
            extension.path = twin;
        }
    }
    extensions
}

/// The path that an older pi loads in place of one with Unicode spaces. Returns `None` if pi loads `file` itself.
fn with_plain_spaces(pi: &Pi, file: &str) -> Option<String> {
    let is_space =
        |character| matches!(character, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    (!pi.has(Feature::ExtensionSpacesKept) && file.contains(is_space)).then(|| file.replace(is_space, " "))
}

fn refuse_if_spaces_are_lost(pi: &Pi, loader: &mut Loader, extension: &Candidate) {
    if with_plain_spaces(pi, &extension.path).is_some() {
        let cause = "this version cannot load an extension whose path has a Unicode space";
        let fix = format!("Use plain spaces in the path, or upgrade pi to {}.", Feature::ExtensionSpacesKept.since());
        loader.refuse(Some(Location::file(&extension.path)), cause, &fix);
    }
}

pub fn mcp_servers(loader: &mut Loader, settings: &Settings) -> Vec<(String, Json)> {
    let config = settings::read_object(loader, &path::join(&settings.base, "mcp.json"));
    config.map(|config| config.members_at("mcpServers")).unwrap_or_default()
}

pub fn is_enabled(server: &Json) -> bool {
    server.is_object() && server.get("enabled").and_then(|enabled| enabled.boolean()) != Some(false)
}

/// A list of the wrong type stops pi from starting, even if the list does not affect the prompt.
fn check_types(pi: &Pi, loader: &mut Loader, scopes: &Scopes) {
    for settings in scopes.iter() {
        settings.list(loader, Resource::Prompts.key());
        settings.list(loader, Resource::Themes.key());
        if let Some(value) =
            settings.get("extensions").filter(|value| value.text().is_some() && pi.has(Feature::BuiltInExtensions))
        {
            settings::refuse_type(loader, "extensions", &value);
        }
    }
}

fn is_on(pi: &Pi, loader: &mut Loader, scopes: &Scopes, name: &str) -> bool {
    let source = format!("{BUILT_IN}{name}");
    if !pi.has(Feature::BuiltInExtensions) || pi.flags.no_extensions || pi.flags.extension.contains(&source) {
        return pi.has(Feature::BuiltInExtensions) && pi.flags.extension.contains(&source);
    }
    let verdict = scopes.iter().find_map(|settings| {
        let signed = settings.list(loader, "extensions").into_iter().filter(|item| patterns::has_sign(&item.text));
        let mut patterns = Patterns::new(pi, loader, signed);
        match settings.scope {
            Scope::Project => patterns.judge_in_order(loader, &source, &settings.base).map(|(_, verdict)| verdict),
            _ => Some(patterns.judge_found(loader, &source, &settings.base)),
        }
    });
    !matches!(verdict, Some(Verdict::Off(_)))
}

/// pi treats a local package with no resources as an extension, and exits if the package has no code either.
fn refuse_if_not_loadable(loader: &mut Loader, extension: &Candidate) {
    let (disk, folder) = (loader.disk, &extension.path);
    if disk.kind(folder) != Kind::Folder {
        return;
    }
    let has_index =
        disk.list(folder).is_ok_and(|children| children.iter().any(|child| child.name.starts_with("index.")));
    let names_code =
        manifest::package_json(loader, folder).is_some_and(|json| json.get("main").or(json.get("exports")).is_some());
    if !has_index && !names_code {
        let cause = format!("the package {} has neither resources nor code to load", loader.show(folder));
        let place = extension.named_at.clone().unwrap_or_else(|| Location::file(folder));
        loader.refuse(
            Some(place),
            cause,
            "Put its skills in a `skills` folder, or list it under `skills` in the settings instead.",
        );
    }
}
