//! The `.npmrc` files that npm obeys when pi runs it.

use super::variables;
use crate::harness::Loader;
use crate::harness::pi::packages::{self, Origin};
use crate::harness::pi::settings::{Scopes, Settings};
use crate::harness::pi::setup::Pi;
use crate::model::{CapabilityKind, FileKind, Location, Purpose, Remedy};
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

/// Keys that send requests elsewhere, or bring in more settings.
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
        RUNNING.contains(&&*self.key) && !self.value.split_whitespace().all(variables::is_plain_node_option)
    }

    fn shown(&self) -> String {
        let value = if self.key.contains(['$', '\\']) { "***" } else { &self.value };
        format!("`{}` is `{value}`", self.key)
    }
}

/// pi installs a project's packages under its `npm` folder.
pub fn for_project_packages(loader: &mut Loader, settings: &Settings) {
    for line in read(loader, &path::join(&settings.base, &format!("npm/{NAME}"))) {
        let (kind, effect) = match (line.runs(), line.redirects()) {
            (true, _) => (CapabilityKind::RunsCode, "npm runs this when pi installs the project's packages"),
            (_, true) => (CapabilityKind::Redirects, "this decides where the project's packages come from"),
            _ => continue,
        };
        let what = format!("{}: {effect}", line.shown());
        loader.capability(kind, true, vec![line.place], what);
    }
}

/// An interactive pi runs `npm view` in the working directory for each of the user's packages that is not pinned.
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
        let (setting, names) = (line.shown(), phrase::some_of(&names, 3));
        let what = format!("{setting}: npm obeys it when an interactive pi looks for updates of your {names}{leak}");
        let capability = clone.capability(CapabilityKind::Redirects, false, vec![line.place], what);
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

/// The lines that set something. None is quoted, since such a file often holds a token.
fn read(loader: &mut Loader, file: &str) -> Vec<Line> {
    if !loader.exists(file, FileKind::Settings) {
        return Vec::new();
    }
    let Some(document) = loader.peek(file) else { return Vec::new() };
    loader.consult(file, Purpose::Settings);
    let mut lines = Vec::new();
    for (index, line) in document.lf_text().lines().enumerate() {
        let Some((key, value)) = line.split_once('=') else { continue };
        let (key, value) = (bare(key).trim_end_matches("[]").trim_matches('"'), bare(value));
        if !key.is_empty() && !matches!(value, "" | "false" | "null") {
            let place = Location::line(file, &document, index + 1).unquoted();
            lines.push(Line { key: key.to_owned(), value: value.to_owned(), place });
        }
    }
    lines
}

/// Without its quotes, or else without a comment after it.
fn bare(text: &str) -> &str {
    let text = crate::harness::dialect::trim(text);
    let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or_else(|| crate::harness::dialect::trim(text.split([';', '#']).next().unwrap_or_default()))
}
