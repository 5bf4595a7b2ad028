//! The one list of files that hold credentials.

/// Every file in these folders counts as a credentials file.
const FOLDERS: [&str; 7] = [".ssh", ".aws", ".gnupg", ".kube", ".azure", ".password-store", ".config/gcloud"];

/// Credentials files, each given by its name or by the last parts of its path.
const FILES: &str = ".env .envrc .npmrc .netrc _netrc .pypirc .git-credentials .pgpass .my.cnf .htpasswd .dev.vars \
    .vault-token .bash_history .zsh_history kubeconfig credentials .credentials.json auth.json \
    .git/config .docker/config.json gh/hosts.yml etc/shadow etc/passwd environ";

const NAME_STARTS: [&str; 5] = [".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

const ENDINGS: [&str; 9] = ["env", "pem", "key", "p12", "pfx", "ppk", "jks", "keystore", "tfstate"];

/// These names count only with the extension of a settings file: `secrets.yaml` does, but `secrets.rs` does not.
const STEMS: [&str; 2] = ["secrets", "credentials"];
const SETTINGS_ENDINGS: [&str; 6] = ["json", "yaml", "yml", "toml", "txt", "ini"];

/// Public keys, and templates that are meant to be committed.
const HARMLESS_ENDINGS: [&str; 6] = ["pub", "example", "sample", "template", "dist", "defaults"];

/// Names that look like credentials files, but hold no secret or are not files at all.
const HARMLESS_NAMES: [&str; 4] = ["known_hosts", "process.env", "import.meta.env", "os.environ"];

/// Whether a path names a file that usually holds credentials. It may be relative, and the file need not exist.
pub fn is_credentials_file(path: &str) -> bool {
    let path = format!("/{}", path.to_ascii_lowercase().replace('\\', "/"));
    let (folder, name) = path.split_at(path.rfind('/').unwrap_or_default() + 1);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    if HARMLESS_ENDINGS.contains(&ending) || HARMLESS_NAMES.contains(&name) {
        return false;
    }
    let is_in = |listed: &&str| path.match_indices(listed).any(|(at, _)| is_whole_part(&path, at, listed.len()));
    if folder.contains("/.") && FOLDERS.iter().any(is_in) || FOLDERS.contains(&name) {
        return true;
    }
    if ending == "md" {
        return false;
    }
    let is_listed = |file| path.strip_suffix(file).is_some_and(|rest| rest.ends_with('/'));
    // `contains` is only a fast filter.
    FILES.contains(name) && FILES.split(' ').any(is_listed)
        || NAME_STARTS.iter().any(|start| name.starts_with(start))
        || ENDINGS.contains(&ending)
        || STEMS.contains(&stem) && SETTINGS_ENDINGS.contains(&ending)
}

fn is_whole_part(path: &str, at: usize, length: usize) -> bool {
    path[..at].ends_with('/') && matches!(path.as_bytes().get(at + length), None | Some(b'/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_known_by_name_folder_or_ending() {
        for path in [".env", "a/.envrc", "prod.env", "~/.ssh/work", r"C:\Users\a\.aws\config", ".git/config", "a.PEM"] {
            assert!(is_credentials_file(path), "{path}");
        }
        for path in [".env.example", "~/.ssh/a.pub", "skills/gcloud/SKILL.md", "src/secrets.rs", "oauth.json", "key"] {
            assert!(!is_credentials_file(path), "{path}");
        }
    }
}
