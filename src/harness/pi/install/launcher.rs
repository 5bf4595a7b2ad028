//! Finds the package of the `pi` on `PATH`, without running it.

use std::path::Path;

use anyhow::Result;

use super::package::{Install, PACKAGE, refuse_other_agent};
use crate::platform::{self, Style, path, real_path};
use crate::repo::Repo;
use crate::source;
use crate::source::process;

/// Where package managers install packages, relative to the parent of their `bin` folder.
const MODULE_FOLDERS: [&str; 6] = [
    "node_modules",
    "lib/node_modules",
    "libexec/lib/node_modules",
    "install/global/node_modules",
    "tools/image/packages/@earendil-works/pi-coding-agent/lib/node_modules",
    "tools/image/packages/@earendil-works/pi-coding-agent/node_modules",
];

const MANAGED_ROOT: &str = "PI_MANAGED_INSTALL_ROOT";

/// How shell, `.cmd` and PowerShell shims refer to their own folder.
const OWN_FOLDER: [&str; 4] = ["$basedir", "${basedir}", "%dp0%", "%~dp0"];

/// The install behind the `pi` on `PATH`. Fails if that command starts a different agent.
pub fn installed(repo: &Repo) -> Result<Option<Install>> {
    let Some(launcher) = process::find("pi", repo) else { return Ok(None) };
    let Ok(real) = real_path(&launcher) else { return Ok(None) };
    let script = source::read_text(&real).unwrap_or_default();
    let bin = path::parent(&real);
    let targets: Vec<_> =
        named_paths(Style::NATIVE, &script, bin).iter().filter_map(|target| real_path(target).ok()).collect();
    for folder in std::iter::once(&real).chain(targets.first()).filter_map(|file| package_folder(file)) {
        refuse_other_agent(folder)?;
    }
    let holder = |file: &String| Install::read(package_folder(file)?).ok();
    let from_script = || targets.iter().find_map(holder);
    let from_layout = || [bin, path::parent(bin), path::parent(path::parent(&launcher))].into_iter().find_map(near);
    // Prefer pi's own installer, because its launcher can be next to an old package that npm left behind.
    let is_managed = script.contains("current-version") || script.contains(MANAGED_ROOT);
    let from_installer = || is_managed.then(|| managed_by(&script, bin, repo)).flatten();
    let found = holder(&real).or_else(from_installer).or_else(from_script).or_else(from_layout);
    let found = found.or_else(|| managed_by("", bin, repo)).or_else(|| behind_shim(bin));
    Ok(found.filter(|install| install.folder.as_ref().is_some_and(|folder| !repo.supplies(folder))))
}

/// The package that a script or a single binary belongs to.
fn package_folder(file: &str) -> Option<&str> {
    let has_manifest = |folder: &&str| Path::new(&path::join(folder, "package.json")).is_file();
    let nearest = path::ancestors(file).find(has_manifest)?;
    let outer = Some(path::parent(nearest)).filter(|outer| path::name(nearest) == "dist" && has_manifest(outer));
    Some(outer.unwrap_or(nearest))
}

/// The package under an install prefix, or under the root of pi's own installer.
pub fn near(prefix: &str) -> Option<Install> {
    let in_prefix =
        |modules: &&str| Install::read(&real_path(&path::join(prefix, &format!("{modules}/{PACKAGE}"))).ok()?).ok();
    managed(prefix)
        .or_else(|| managed(&path::join(prefix, "install")))
        .or_else(|| MODULE_FOLDERS.iter().find_map(in_prefix))
}

fn managed(root: &str) -> Option<Install> {
    let version = source::read_text(&path::join(root, "current-version")).ok()?;
    Install::read(&real_path(&path::join(root, &format!("releases/{}/node_modules/{PACKAGE}", version.trim()))).ok()?)
        .ok()
}

/// Finds the install made by pi's own installer, from the environment, the launcher script, or the usual places.
fn managed_by(launcher: &str, bin: &str, repo: &Repo) -> Option<Install> {
    let named =
        launcher.split(['"', '\'', '=', '\n', '\r']).filter(|word| Style::NATIVE.is_absolute(word)).map(str::to_owned);
    let usual =
        [Some(path::resolve(bin, "../install")), repo.home.as_ref().map(|home| path::join(home, ".pi/agent/install"))];
    platform::variable(MANAGED_ROOT)
        .into_iter()
        .chain(named)
        .chain(usual.into_iter().flatten())
        .find_map(|root| managed(root.trim()))
}

/// The install behind an asdf, mise or nodenv shim. These choose a version at run time, so we know the answer only if
/// exactly one pi is installed.
fn behind_shim(bin: &str) -> Option<Install> {
    let root = Some(path::parent(bin)).filter(|_| path::name(bin) == "shims")?;
    let prefixes = [("installs", 2), ("versions", 1)].into_iter().flat_map(|(folder, depth)| {
        walkdir::WalkDir::new(path::join(root, folder)).min_depth(depth).max_depth(depth).into_iter().flatten()
    });
    let mut installs: Vec<_> = prefixes.filter_map(|prefix| near(&path::from_os(prefix.path()))).collect();
    let first = installs.pop()?;
    installs.iter().all(|other| other.folder == first.folder).then_some(first)
}

/// The paths into pi's package that a shim or wrapper script mentions. The `.js` files come first.
fn named_paths(style: Style, script: &str, own_folder: &str) -> Vec<String> {
    let quoted = script.split(['"', '\'', '\n', '\r']);
    let words = quoted.flat_map(|part| std::iter::once(part).chain(part.split([' ', '='])));
    let absolute = |word: &str| match OWN_FOLDER.iter().find_map(|own| word.strip_prefix(own)) {
        Some(rest) => Some(style.resolve(own_folder, &format!("./{rest}"))),
        None => style.is_absolute(word).then(|| style.resolve(own_folder, word)),
    };
    let mut paths: Vec<_> =
        words.filter(|word| word.contains("pi-coding-agent") || word.ends_with(".js")).filter_map(absolute).collect();
    paths.sort_by_key(|path| !path.ends_with(".js"));
    paths.dedup();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npm_s_cmd_shim_leads_to_the_package() {
        let shim = "@ECHO off\r\nSET dp0=%~dp0\r\n\"%_prog%\"  \"%dp0%\\node_modules\\@earendil-works\\pi-coding-agent\\dist\\cli.js\" %*\r\n";
        let paths = named_paths(Style::Windows, shim, r"C:\Users\Ann Lee\npm");
        assert_eq!(paths, [r"C:\Users\Ann Lee\npm\node_modules\@earendil-works\pi-coding-agent\dist\cli.js"]);
    }

    #[test]
    fn shell_wrappers_lead_to_the_package() {
        let relative =
            "exec node  \"$basedir/global/5/node_modules/@earendil-works/pi-coding-agent/dist/cli.js\" \"$@\"";
        assert_eq!(
            named_paths(Style::Posix, relative, "/p"),
            ["/p/global/5/node_modules/@earendil-works/pi-coding-agent/dist/cli.js"]
        );
        let absolute = "exec /nix/store/a-node/bin/node /nix/store/b-pi/lib/pi/dist/cli.js \"$@\"";
        assert_eq!(named_paths(Style::Posix, absolute, "/p"), ["/nix/store/b-pi/lib/pi/dist/cli.js"]);
    }
}
