//! Parses git package sources. The source decides which folder pi clones the package into.

mod hosted;

use url::Url;

use crate::harness::dialect::javascript;

const SCHEMES: [&str; 4] = ["https://", "http://", "ssh://", "git://"];

#[derive(Debug, Clone, PartialEq)]
pub struct GitSource {
    pub host: String,
    pub path: String,
    pub reference: Option<String>,
}

/// `None` if pi does not treat `source` as a git repository.
pub fn parse(source: &str) -> Option<GitSource> {
    let source = javascript::trim(source);
    let address = match source.strip_prefix("git:") {
        Some(address) => javascript::trim(address),
        None if has_scheme(&source.to_ascii_lowercase()) => source,
        None => return None,
    };
    let pinned = split_reference(address);
    let mut found = on_known_host(address, pinned.as_ref()).or_else(|| match &pinned {
        Some(pinned) => on_any_host(&pinned.repository),
        None => on_any_host(address),
    })?;
    found.reference = found.reference.or(pinned.map(|pinned| pinned.reference));
    if found.path.ends_with(".git") {
        found.path.truncate(found.path.len() - ".git".len());
    }
    found.stays_in_its_folder().then_some(found)
}

impl GitSource {
    /// pi checks both the written and the percent-decoded form. An unsafe written form is also unsafe when decoded.
    fn stays_in_its_folder(&self) -> bool {
        let decode_if_safe = |part: &str| {
            let escapes = |text: &str| text.starts_with('/') || text.split('/').any(|name| name == "..");
            javascript::percent_decode(part).filter(|text| !text.contains(['\0', '\\']) && !escapes(text))
        };
        decode_if_safe(&self.host).is_some_and(|host| !host.is_empty() && !host.contains('/'))
            && decode_if_safe(&self.path).is_some()
            && self.path.contains('/')
    }
}

/// An address that ended in `@reference`.
struct Pinned {
    repository: String,
    reference: String,
}

fn has_scheme(address: &str) -> bool {
    SCHEMES.iter().any(|scheme| address.starts_with(scheme))
}

/// The host and path of `git@host:path`.
fn split_scp(address: &str) -> Option<(&str, &str)> {
    let (host, path) = address.strip_prefix("git@")?.split_once(':')?;
    (!host.is_empty() && javascript::is_one_line(path)).then_some((host, path))
}

/// Splits at the first `@` in the path. An `@` before the path is part of a user name.
fn split_reference(address: &str) -> Option<Pinned> {
    fn split_path(path: &str) -> Option<(&str, &str)> {
        path.split_once('@').filter(|(path, reference)| !path.is_empty() && !reference.is_empty())
    }
    let path = match split_scp(address) {
        Some((_, path)) => path,
        None if address.contains("://") => {
            let parsed = Url::parse(address).ok()?;
            let (path, reference) = split_path(parsed.path().trim_start_matches('/'))?;
            let mut url = parsed.clone();
            if !url.cannot_be_a_base() {
                url.set_path(&format!("/{path}"));
            }
            let repository = url.as_str().strip_suffix('/').unwrap_or(url.as_str());
            return Some(Pinned { repository: repository.to_owned(), reference: reference.to_owned() });
        }
        None => address.split_once('/')?.1,
    };
    let (_, reference) = split_path(path)?;
    let repository = &address[..address.len() - reference.len() - 1];
    Some(Pinned { repository: repository.to_owned(), reference: reference.to_owned() })
}

fn on_known_host(address: &str, pinned: Option<&Pinned>) -> Option<GitSource> {
    let with_fragment = pinned.map(|pinned| format!("{}#{}", pinned.repository, pinned.reference));
    let spellings = || with_fragment.as_deref().into_iter().chain([address]);
    ["", "https://"]
        .iter()
        .flat_map(|scheme| spellings().filter_map(move |spelling| hosted::recognise(&format!("{scheme}{spelling}"))))
        .find(|repository| pinned.is_none() || !repository.project.contains('@'))
        .map(hosted::Repository::into_source)
}

fn on_any_host(address: &str) -> Option<GitSource> {
    let source = |host: &str, path: &str| GitSource { host: host.to_owned(), path: path.to_owned(), reference: None };
    if let Some((host, path)) = split_scp(address) {
        Some(source(host, path))
    } else if has_scheme(address) {
        let url = Url::parse(address).ok()?;
        Some(source(url.host_str()?, url.path().trim_start_matches('/')))
    } else {
        let (host, path) = address.split_once('/')?;
        (host.contains('.') || host == "localhost").then(|| source(host, path))
    }
}

#[cfg(test)]
mod tests;
