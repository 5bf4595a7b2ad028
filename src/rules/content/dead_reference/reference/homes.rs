//! Finds paths in one person's home folder, which exist on no other machine.

use memchr::memmem;

use super::{Reference, Target, is_placeholder};

const PARENTS: [&str; 4] = ["/Users/", "/home/", "\\Users\\", "\\Users\\\\"];

/// User names that belong to no real person: placeholders, shared folders, and server, container or CI accounts.
const NOBODY: &str = "you me user users username yourname youruser yourusername myuser someone somebody person john jane \
    johndoe janedoe jdoe doe joe alice bob carol test demo dev developer admin administrator guest shared public default \
    all deploy deployer ubuntu debian ec2-user centos pi git www web app apps appuser node runner runneradmin vscode \
    codespace coder gitpod circleci jenkins travis ci build builder docker vagrant jovyan linuxbrew postgres agent \
    claude sandbox worker service bot project projects workspace data site";

/// Folders that show that a Linux home is a person's own, and not that of a service.
const PERSONAL: [&str; 14] = [
    "desktop",
    "documents",
    "downloads",
    "projects",
    "project",
    "code",
    "dev",
    "development",
    "src",
    "work",
    "workspace",
    "repos",
    "git",
    "github",
];

/// This many bytes before a path are searched for a login such as `ssh marit@shop`.
const LOGIN_BYTES: usize = 1_000;

pub fn find(text: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    for parent in PARENTS {
        found.extend(memmem::find_iter(text.as_bytes(), parent).filter_map(|start| read(text, start, parent)));
    }
    found
}

fn read(text: &str, start: usize, parent: &str) -> Option<Reference> {
    let name_start = start + parent.len();
    let name = part(&text[name_start..]);
    let end = name_start + name.len();
    let inner = part(text[end..].strip_prefix(['/', '\\'])?.trim_start_matches('\\'));
    let is_nobody = NOBODY.split(' ').any(|nobody| nobody.eq_ignore_ascii_case(name)) || is_placeholder(name);
    let is_personal = parent != "/home/" || PERSONAL.iter().any(|folder| folder.eq_ignore_ascii_case(inner));
    if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || is_nobody || !is_personal {
        return None;
    }
    // `ssh marit@shop` shows that this is an account on a server.
    let earlier = &text[text.ceil_char_boundary(start.saturating_sub(LOGIN_BYTES))..start];
    if parent == "/home/" && earlier.contains(&format!(" {name}@")) {
        return None;
    }
    let rest_of_line = text[end..text.floor_char_boundary(end + 200)].lines().next().unwrap_or_default().to_lowercase();
    if ["error", "エラー", "报错", "错误"].iter().any(|word| rest_of_line.contains(word)) {
        return None;
    }
    let before = text[..start].strip_suffix('\\').unwrap_or(&text[..start]);
    let start = match before.as_bytes() {
        [.., drive, b':'] if drive.is_ascii_uppercase() => before.len() - 2,
        _ if before.ends_with("file://") => start,
        // Skip a match in the middle of another path or of a URL.
        [.., last] if last.is_ascii_alphanumeric() || b"./_-~}>".contains(last) => return None,
        _ => start,
    };
    Some(Reference { span: start..end, target: Target::Home(text[start..end].to_owned()) })
}

/// The name of a file or folder at the start of `text`.
fn part(text: &str) -> &str {
    let length = text.bytes().take(64).take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).count();
    &text[..length]
}
