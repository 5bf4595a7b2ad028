//! The `.npmrc` files that npm obeys when pi runs it.

use crate::harness::Loader;
use crate::harness::capabilities::variables;
use crate::harness::pi::packages::{self, Origin};
use crate::harness::pi::settings::{Scopes, Settings};
use crate::harness::pi::setup::Pi;
use crate::model::{Capability, CapabilityKind, Location, Remedy};
use crate::phrase;
use crate::platform::path;

pub const NAME: &str = ".npmrc";

/// npm's own registry, and the public mirrors that projects commonly name.
const PUBLIC_REGISTRIES: [&str; 6] = [
    "registry.npmjs.org",
    "registry.npmjs.com",
    "registry.yarnpkg.com",
    "registry.npmmirror.com",
    "mirrors.cloud.tencent.com/npm",
    "repo.huaweicloud.com/repository/npm",
];

/// Keys that send requests elsewhere, or load more settings.
const REDIRECTING: [&str; 4] = ["proxy", "https-proxy", "userconfig", "globalconfig"];

/// Keys that choose what an install runs.
const RUNNING: [&str; 4] = ["git", "script-shell", "node-gyp", "node-options"];

struct Line {
    key: String,
    value: String,
    place: Location,
}

impl Line {
    fn redirects(&self) -> bool {
        if self.key == "registry" || self.key.ends_with(":registry") {
            let address = self.value.strip_prefix("https://").or(self.value.strip_prefix("http://"));
            return !address.is_some_and(|address| PUBLIC_REGISTRIES.contains(&address.trim_end_matches('/')));
        }
        // npm expands variables and escapes in a key, which can then be any key. `//host/:…` holds a credential.
        let is_disguised = self.key.contains(['$', '\\']) && !self.key.starts_with("//");
        is_disguised || REDIRECTING.contains(&&*self.key)
    }

    fn runs(&self) -> bool {
        RUNNING.contains(&&*self.key) && !variables::are_plain_node_options(&self.value)
    }

    fn report<'a>(self, loader: &'a mut Loader, kind: CapabilityKind, gated: bool, effect: &str) -> &'a mut Capability {
        // A key that contains a variable or an escape may name a credential, so mask its value.
        let value = if self.key.contains(['$', '\\']) { "***".to_owned() } else { self.value };
        loader.report_setting(kind, gated, (self.key, vec![self.place]), vec![value], effect)
    }
}

/// Checks the `.npmrc` in the `npm` folder where pi installs a project's packages.
pub fn for_project_packages(loader: &mut Loader, settings: &Settings) {
    for line in read(loader, &path::join(&settings.base, &format!("npm/{NAME}"))) {
        let (kind, effect) = match (line.runs(), line.redirects()) {
            (true, _) => (CapabilityKind::RunsCode, "when pi installs the project's packages"),
            (_, true) => (CapabilityKind::Redirects, "the project's packages may come from another server"),
            _ => continue,
        };
        line.report(loader, kind, true, effect);
    }
}

/// Checks the `.npmrc` that applies to pi's update check. Interactive pi runs `npm view` in the working directory for
/// each of the user's packages that has no exact version.
pub fn for_update_check(pi: &Pi, clone: &mut Loader, machine: &mut Loader) {
    let file = path::join(clone.cwd, NAME);
    if !clone.disk.exists(&file) && !clone.disk.is_link(&file) {
        return;
    }
    let unpinned = unpinned_packages(pi, machine);
    if unpinned.is_empty() {
        return;
    }
    for line in read(clone, &file).into_iter().filter(Line::redirects) {
        let scope = line.key.strip_suffix(":registry").filter(|scope| !scope.contains(['$', '\\']));
        let is_affected = |name: &&String| scope.is_none_or(|scope| name.split('/').next() == Some(scope));
        let names: Vec<_> = unpinned.iter().filter(is_affected).cloned().collect();
        if names.is_empty() {
            continue;
        }
        let leak = if line.value.contains("${") { ", and fills in your variables" } else { "" };
        let names = phrase::some_of(&names, 3);
        let effect = format!("npm uses it when interactive pi checks your {names} for updates{leak}");
        let capability = line.report(clone, CapabilityKind::Redirects, false, &effect);
        capability.fix = Some("Start pi with --offline, or pin your global packages to exact versions.".to_owned());
        capability.remedy = Remedy::Flag("--offline");
    }
}

fn unpinned_packages(pi: &Pi, machine: &mut Loader) -> Vec<String> {
    let scopes = Scopes::global(pi, machine);
    let mut names = Vec::new();
    for package in packages::resolve(pi, machine, &scopes) {
        if let Origin::Npm { name, version } = package.origin
            && version.is_none_or(|version| semver::Version::parse(version.trim_start_matches('v')).is_err())
        {
            names.push(name);
        }
    }
    names
}

/// The lines that set something.
fn read(loader: &mut Loader, file: &str) -> Vec<Line> {
    let Some(document) = loader.read_side_file(file) else { return Vec::new() };
    let mut lines = Vec::new();
    for (index, line) in document.lf_text().lines().enumerate() {
        let Some((key, value)) = line.split_once('=') else { continue };
        let (key, value) = (bare(key).trim_end_matches("[]").trim_matches('"'), bare(value));
        if !key.is_empty() && !matches!(value, "" | "false" | "null") {
            let place = Location::line(file, &document, index + 1);
            lines.push(Line { key: key.to_owned(), value: value.to_owned(), place });
        }
    }
    lines
}

/// Removes the quotes around a text. If it has none, removes a comment after it.
fn bare(text: &str) -> &str {
    let text = crate::harness::dialect::trim(text);
    let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or_else(|| crate::harness::dialect::trim(text.split([';', '#']).next().unwrap_or_default()))
}
