//! What a plugin, a marketplace or a skill would do once it is installed.

use std::sync::Arc;

use itertools::Itertools;

use super::resources;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{self, read_json};
use crate::harness::capabilities::{command_line, named};
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::launch::is_yes;
use crate::harness::claude_code::plugins::{self, Part, Plugin};
use crate::harness::claude_code::{scan, skills, subagents};
use crate::model::CapabilityKind::{Installs, ReplacesPrompt, RunsCode};
use crate::model::{Entry, Excerpt, FileKind, Installable, Location, Scope, Skip};
use crate::platform::path;
use crate::text::is_one_of;
use crate::text::json::Json;

/// The keys of a manifest or a marketplace's entry that the audit reads, and those that only describe the plugin.
const KNOWN_KEYS: &str = "$schema agents author category commands defaultEnabled dependencies description displayName \
    homepage hooks icon keywords license lspServers mcpServers metadata monitors name outputStyles repository settings \
    skills source strict tags themes userConfig version";

pub fn find(loader: &mut Loader) -> Option<Installable> {
    let root = loader.cwd;
    let has = |loader: &mut Loader, name| loader.exists(&path::resolve(root, name), FileKind::Settings);
    let (has_manifest, has_marketplace) = (has(loader, plugins::MANIFEST), has(loader, plugins::MARKETPLACE));
    // A plugin needs no manifest, but one with Codex's manifest is read as Codex's.
    let has_hooks = has(loader, plugins::HOOKS) && !has(loader, ".codex-plugin");
    if !has_manifest && !has_marketplace && !has_hooks {
        return None;
    }
    let marketplace = read_json(loader, &path::resolve(root, plugins::MARKETPLACE));
    let listed =
        marketplace.iter().flat_map(|json| plugin_files::marketplace_plugins(loader, root, json)).collect_vec();
    let mut all: Vec<_> = listed.into_iter().map(|(root, entry)| Plugin::read(loader, &root, Some(entry))).collect();
    if (has_manifest || has_hooks) && all.iter().all(|plugin| plugin.root != root) {
        all.push(Plugin::read(loader, root, None));
    }
    for plugin in &all {
        report(loader, plugin);
    }
    let entries = loader.stack.files.iter().unique_by(|entry| &entry.path).cloned().collect_vec();
    resources::in_files(loader, &entries);
    Some(match &all[..] {
        [only] if only.root == root => plugin_files::installable("Claude Code plugin", only.manifests.first()),
        _ => plugin_files::installable("Claude Code marketplace", marketplace.as_ref()),
    })
}

/// Audits these skills as if the user had copied them into their own skills folder.
pub fn of_skills(loader: &mut Loader, files: &[String]) {
    for file in files {
        add_skill(loader, file, path::name(path::parent(file)).to_owned(), false);
    }
    resources::in_files(loader, &loader.stack.files.clone());
}

/// Records a plugin's texts, and reports what it runs. The caller judges the texts' frontmatter.
pub fn report(loader: &mut Loader, plugin: &Plugin) {
    for (parts, is_command) in [(plugin.skills(loader), false), (plugin.commands(loader), true)] {
        for Part { file, name, .. } in parts.into_iter().filter(|part| !part.is_inline) {
            add_skill(loader, &file, format!("{}:{name}", plugin.name), is_command);
        }
    }
    let commands = plugin.declared("commands").into_iter().flat_map(|table| table.members());
    for content in commands.filter_map(|(_, command)| command.get("content")) {
        loader.report_text(true, &content, "the manifest holds the text of a command");
    }
    add_personas(loader, plugin);
    super::plugins::hooks_and_servers(loader, plugin);
    programs(loader, plugin);
    let needed = plugin.declared("dependencies").into_iter().flat_map(plugin_files::one_or_many);
    let name = |other: &Json| other.text().or_else(|| other.text_at("name")).unwrap_or_default();
    let what = "the plugin installs other plugins, which were not read";
    loader.report_list(Installs, true, needed.map(|other| named(name(&other), &other)).collect(), what);

    let keys = plugin.manifests.iter().flat_map(Json::members);
    let keys = keys.flat_map(|(key, value)| if key == "experimental" { value.members() } else { vec![(key, value)] });
    // Authors add many descriptive keys to manifests, so an unknown key is reported only if it holds a command.
    let unknown = keys.filter(|(key, value)| !is_one_of(KNOWN_KEYS, key) && value.raw().contains("\"command\""));
    loader.report_unknown(true, unknown.map(|(key, value)| named(key, &value)).collect());
}

fn programs(loader: &mut Loader, plugin: &Plugin) {
    let servers = plugin.language_servers(loader).iter().flat_map(Json::members).collect_vec();
    let servers =
        servers.into_iter().map(|(name, server)| (format!("lspServers.{name}"), server, "as a language server"));
    let monitors =
        plugin.monitors(loader).into_iter().map(|monitor| ("monitors".to_owned(), monitor, "in the background"));
    for (key, table, effect) in servers.chain(monitors) {
        if let Some(command) = table.get("command") {
            loader.report_setting(RunsCode, true, named(key, &command), command_line(&table), effect);
        }
    }
    for file in scan::files_below(loader, &path::join(&plugin.root, "bin"), FileKind::Other) {
        let what = "this program is put on the PATH of the model's shell";
        let capability = loader.capability(RunsCode, true, vec![Location::file(&file)], what);
        capability.what_of_several = Some("these programs are put on the PATH of the model's shell".to_owned());
        capability.files = vec![file];
    }
}

fn read(loader: &mut Loader, file: &str, kind: FileKind) -> Entry {
    let document = loader.peek(file);
    loader.entry(file, kind, Scope::Project).holding(document)
}

fn add_skill(loader: &mut Loader, file: &str, name: String, is_command: bool) {
    let mut entry = read(loader, file, FileKind::Skill);
    let Some(document) = &entry.document else { return };
    let (skill, is_listed) = skills::of_plugin(document, name, is_command);
    entry.skill = Some(Arc::new(skill));
    entry.skip = (!is_listed).then(|| Skip::on_demand("it is not listed for the model, but you can type its name"));
    loader.add(entry);
}

/// Records a plugin's subagents and output styles. A plugin can put one of each into the system prompt.
fn add_personas(loader: &mut Loader, plugin: &Plugin) {
    for settings in plugin.settings(loader) {
        let (chosen, others): (Vec<_>, Vec<_>) = settings.members().into_iter().partition(|(key, _)| key == "agent");
        for (key, value) in chosen {
            let effect = "that subagent replaces claude-code's own prompt";
            loader.report_setting(ReplacesPrompt, true, named(key, &value), Vec::from_iter(value.text()), effect);
        }
        let others = others.into_iter().filter(|(key, _)| key != "$schema");
        loader.report_unknown(true, others.map(|(key, value)| named(key, &value)).collect());
    }
    for Part { file, name, .. } in plugin.subagents(loader) {
        let mut entry = read(loader, &file, FileKind::Template);
        let Some(document) = &entry.document else { continue };
        entry.excerpt = Some(Excerpt { text: subagents::line_in_plugin(&plugin.name, &name, document), cut: None });
        loader.add(
            entry.skipped(Skip::on_demand("it is a subagent, so only its name and description are sent at first")),
        );
    }
    for Part { file, .. } in plugin.output_styles(loader) {
        let entry = read(loader, &file, FileKind::Template);
        let Some(document) = &entry.document else { continue };
        if !Header::of(document).text("force-for-plugin").is_some_and(|word| is_yes(&word)) {
            loader.add(entry.skipped(Skip::on_demand("it is an output style, sent only if you choose it")));
            continue;
        }
        let what = "the plugin forces this output style in place of yours";
        loader.capability(ReplacesPrompt, true, vec![Location::file(&file)], what);
        loader.add(Entry { kind: FileKind::Append, ..entry });
    }
}
