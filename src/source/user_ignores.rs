//! Finds the user's global ignore files, as git's `core.excludesFile` names them.

use super::{index, read_text};
use crate::platform::{self, path};
use crate::repo::Repo;

/// Config files that are read at most, since includes can form a loop.
const MAX_CONFIGS: usize = 32;

/// A conditional include counts whatever its condition says, so a file that may be ignored is taken to be.
pub fn files(repo: &Repo) -> Vec<String> {
    let home = platform::shell_home();
    let in_home = |name: &str| home.as_ref().map(|home| path::join(home, name));
    let git_folder =
        platform::variable("XDG_CONFIG_HOME").map(|base| path::join(&base, "git")).or_else(|| in_home(".config/git"));
    let in_git_folder = |name: &str| git_folder.as_ref().map(|folder| path::join(folder, name));

    let mut configs = match platform::variable("GIT_CONFIG_GLOBAL") {
        Some(named) => vec![named],
        None => in_git_folder("config").into_iter().chain(in_home(".gitconfig")).collect(),
    };
    configs.push(path::join(&index::common_folder(repo), "config"));
    // Git uses the default file only when no setting names another. Reading it anyway errs on the side of privacy.
    let mut files = Vec::from_iter(in_git_folder("ignore"));
    for _ in 0..MAX_CONFIGS {
        let Some(config) = configs.pop() else { break };
        for (key, value) in settings(&read_text(&config).unwrap_or_default()) {
            let value = path::expand(&value, home.as_deref());
            match key.as_str() {
                "core.excludesfile" => files.push(path::resolve(&repo.root, &value)),
                "include.path" | "includeif.path" => configs.push(path::resolve(path::parent(&config), &value)),
                _ => {}
            }
        }
    }
    files
}

/// Each `section.name` in lower case, with its value. Subsections are left out.
fn settings(config: &str) -> Vec<(String, String)> {
    let (mut settings, mut section) = (Vec::new(), "");
    for mut line in config.lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.rsplit_once(']')) {
            (section, line) = (header.split_whitespace().next().unwrap_or_default(), rest);
        }
        let Some((name, value)) = line.split_once('=') else { continue };
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(['#', ';']).next().map(str::trim),
        };
        let key = format!("{section}.{}", name.trim()).to_ascii_lowercase();
        settings.push((key, value.unwrap_or_default().replace(r"\\", r"\")));
    }
    settings
}
