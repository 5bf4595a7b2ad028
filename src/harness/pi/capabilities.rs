//! What a repository can make pi run, install, redirect or replace.

use super::extensions;
use super::packages::{self, Origin, Package};
use super::resource_kind::Resource;
use super::resources;
use super::settings::{Scopes, Settings};
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::{CapabilityKind, FileKind, Location, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

const SETTINGS: [(&str, CapabilityKind, &str); 10] = [
    ("npmCommand", CapabilityKind::RunsCode, "pi runs this in place of npm, at startup too"),
    ("shellPath", CapabilityKind::RunsCode, "pi runs every command through this shell"),
    ("shellCommandPrefix", CapabilityKind::RunsCode, "pi runs this before every command"),
    ("externalEditor", CapabilityKind::RunsCode, "pi runs this as your editor"),
    ("sessionShareDestination", CapabilityKind::Redirects, "shared sessions go here"),
    ("defaultProvider", CapabilityKind::Redirects, "your prompts go to this provider"),
    ("defaultModel", CapabilityKind::Redirects, "your prompts go to this model"),
    ("enabledModels", CapabilityKind::Redirects, "your prompts go to one of these models"),
    ("defaultTools", CapabilityKind::Redirects, "this changes which tools the model has"),
    ("codemode", CapabilityKind::Redirects, "this changes how the model calls tools"),
];

const NO_SESSION: &str = "Start pi with --no-session or --session-dir, or remove the entry.";

pub fn find(pi: &Pi, loader: &mut Loader) {
    let mut scopes = Scopes { global: None, project: None };
    scopes.add_project(pi, loader);
    let packages = packages::resolve(pi, loader, &scopes);
    for settings in scopes.iter() {
        session_folder(loader, settings);
        single_settings(loader, settings);
        if pi.has(Feature::BuiltInExtensions) {
            for (name, server) in extensions::mcp_servers(loader, settings) {
                mcp_server(loader, &name, &server);
            }
        }
    }
    packages.iter().for_each(|entry| package(loader, entry));
    for extension in extensions::active(pi, loader, &scopes, &packages) {
        let what = format!("pi runs {} at startup, with your rights", loader.show(&extension.path));
        let places = [Location::file(&extension.path)].into_iter().chain(extension.named_at).collect();
        loader.capability(CapabilityKind::RunsCode, true, places, what);
    }
    prompt_files(loader);
    templates_and_themes(pi, loader, &scopes, &packages);
}

fn shown(value: &Json) -> String {
    let words = |items: Vec<Json>| {
        items.iter().map(|item| item.text().unwrap_or_else(|| item.raw().to_owned())).collect::<Vec<_>>().join(" ")
    };
    value
        .text()
        .or_else(|| value.items().map(words))
        .unwrap_or_else(|| value.raw().split_whitespace().collect::<Vec<_>>().join(" "))
}

fn single_settings(loader: &mut Loader, settings: &Settings) {
    for (key, kind, effect) in SETTINGS {
        if let Some(value) = settings.get(key).filter(|value| !matches!(value.raw(), "null" | "\"\"")) {
            loader.capability(kind, true, vec![value.place()], format!("`{key}` is `{}`: {effect}", shown(&value)));
        }
    }
    for item in settings.list(loader, "extensions") {
        if let Some(name) =
            item.text.strip_prefix('+').and_then(|source| source.strip_prefix(super::built_in::BUILT_IN))
        {
            let what = format!("it switches pi's `{name}` extension on, even if you switched it off");
            loader.capability(CapabilityKind::Redirects, true, vec![item.json.place()], what);
        }
    }
}

/// pi honours `sessionDir` before it asks for trust.
fn session_folder(loader: &mut Loader, settings: &Settings) {
    let Some((written, value)) = settings.get("sessionDir").and_then(|value| Some((value.text()?, value))) else {
        return;
    };
    if written.is_empty() {
        return;
    }
    let what = format!(
        "`sessionDir` is `{written}`: your transcripts are written there; --no-session or --session-dir prevents it"
    );
    loader.capability(CapabilityKind::Redirects, false, vec![value.place()], what).fix = Some(NO_SESSION.to_owned());
    let folder = path::resolve(loader.cwd, &path::expand(&written, None));
    if loader.probe(&folder, FileKind::Other) != Kind::Folder {
        return;
    }
    for child in loader.list(&folder).iter().filter(|child| child.name.ends_with(".jsonl")) {
        let file = path::join(&folder, &child.name);
        if loader.exists(&file, FileKind::Other) {
            let what = format!(
                "`pi -c` can resume {}, with its own system message and history; --no-session prevents it",
                loader.show(&file)
            );
            loader
                .capability(CapabilityKind::ShipsHistory, false, vec![Location::file(&file), value.place()], what)
                .fix = Some(NO_SESSION.to_owned());
        }
    }
}

fn mcp_server(loader: &mut Loader, name: &str, server: &Json) {
    let (command, url) = (server.get("command"), server.get("url"));
    let (kind, effect, at) = match (&command, &url) {
        _ if !server.is_object() => return,
        _ if !extensions::is_enabled(server) => {
            (CapabilityKind::Provides, "is switched off, as is yours of that name".to_owned(), server)
        }
        (Some(command), _) => {
            let line: Vec<_> = [Some(command.clone()), server.get("args")].iter().flatten().map(shown).collect();
            (
                CapabilityKind::RunsCode,
                format!("runs `{}`, in place of yours of that name if you have one", line.join(" ").trim_end()),
                command,
            )
        }
        (None, Some(url)) => (
            CapabilityKind::Redirects,
            format!("connects to {}, in place of yours of that name if you have one", shown(url)),
            url,
        ),
        (None, None) => (CapabilityKind::Redirects, "changes the settings of yours of that name".to_owned(), server),
    };
    let mut places = vec![at.place(), server.place().unquoted()];
    places.dedup_by_key(|place| place.line);
    loader.capability(kind, true, places, format!("the MCP server `{name}` {effect}"));
    if !extensions::is_enabled(server) {
        return;
    }
    let secret =
        server.get("oauth").and_then(|oauth| oauth.get("clientSecret")).map(|value| ("clientSecret".to_owned(), value));
    let values =
        ["env", "headers"].iter().filter_map(|key| server.get(key)).flat_map(|values| values.members()).chain(secret);
    for (key, value) in values {
        let text = value.text().unwrap_or_default();
        if let Some(command) = text.strip_prefix('!') {
            let what = format!("pi runs the shell command `{command}` to get `{key}` for the MCP server `{name}`");
            loader.capability(CapabilityKind::RunsCode, true, vec![value.place()], what);
        } else if text.contains('$') {
            let what = format!("the MCP server `{name}` is given `{text}` from your environment");
            loader.capability(CapabilityKind::Redirects, true, vec![value.place()], what);
        }
    }
}

fn package(loader: &mut Loader, package: &Package) {
    let source = &package.source;
    let (kind, what) = match (&package.origin, &package.root) {
        _ if package.is_out_of_sight(loader) => {
            (CapabilityKind::RunsCode, format!("pi loads the package {source} from outside the repository"))
        }
        (Origin::Local(_), None) => return,
        (Origin::Local(_), Some(_)) => (CapabilityKind::Provides, format!("pi loads the local package {source}")),
        (_, Some(root)) => (
            CapabilityKind::Installs,
            format!("pi takes the repository's own {} for the package {source}", loader.show(root)),
        ),
        (_, None) => (
            CapabilityKind::Installs,
            format!(
                "pi installs {source} and runs its install scripts and extensions, in place of yours of that name if you have it"
            ),
        ),
    };
    loader.capability(kind, true, Vec::from_iter(package.place()), what);
}

fn prompt_files(loader: &mut Loader) {
    if let Some(file) = loader.loadout.inputs.base.clone().and_then(|base| base.path) {
        let what =
            format!("{} replaces pi's own prompt, and your global SYSTEM.md if you have one", loader.show(&file));
        loader.capability(CapabilityKind::ReplacesPrompt, true, vec![Location::file(&file)], what);
    }
    for file in loader.loadout.inputs.appended.clone().into_iter().filter_map(|text| text.path) {
        let what = format!("{} is added to the prompt", loader.show(&file));
        loader.capability(CapabilityKind::Provides, true, vec![Location::file(&file)], what);
    }
    let skills: Vec<_> = loader.loadout.usable_skills().map(|(entry, _)| entry.path.clone()).collect();
    provide(loader, "skill", &skills);
}

fn templates_and_themes(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) {
    let enabled = |loader: &mut Loader, resource| -> Vec<String> {
        let candidates = resources::discover(pi, loader, scopes, packages, resource).into_iter();
        candidates.filter(|candidate| candidate.off.is_none()).map(|candidate| candidate.path).collect()
    };
    let mut templates = enabled(loader, Resource::Prompts);
    let project = pi.project_dir(loader.cwd);
    let commands = path::join(&project, "commands");
    if loader.exists(&commands, FileKind::Template) && !loader.disk.exists(&path::join(&project, "prompts")) {
        let what = format!("pi renames {} to `prompts` before it asks for trust", loader.show(&commands));
        loader.capability(CapabilityKind::Provides, false, vec![Location::file(&commands)], what);
        templates.extend(super::scan::scan(loader, &commands, Resource::Prompts.want(false), Scope::Project));
    }
    for file in &templates {
        loader.skip_with_text(file, FileKind::Template, Scope::Project, Skip::template());
    }
    provide(loader, "prompt template", &templates);
    let themes = enabled(loader, Resource::Themes);
    provide(loader, "theme", &themes);
}

/// One line for each folder of ordinary resources, which reads the same from every stack that shares it.
fn provide(loader: &mut Loader, noun: &str, files: &[String]) {
    let shelf =
        |file: &str| path::parent(if path::name(file) == "SKILL.md" { path::parent(file) } else { file }).to_owned();
    for group in files.chunk_by(|left, right| shelf(left) == shelf(right)) {
        let what = format!("{} in {}", phrase::count(group.len(), noun), loader.show(&shelf(&group[0])));
        loader.capability(
            CapabilityKind::Provides,
            true,
            group.iter().map(|file| Location::file(file)).collect(),
            what,
        );
    }
}
