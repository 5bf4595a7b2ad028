//! Parses addresses as the npm package hosted-git-info does: five git hosts, with their shortcuts and web URLs.

use url::Url;

use super::GitSource;
use crate::harness::dialect::javascript::{self, percent_decode};

struct Service {
    shortcut: &'static str,
    domain: &'static str,
    schemes: &'static [&'static str],
    locate: fn(&str) -> Option<Location<'_>>,
}

const SECURE_SCHEMES: &[&str] = &["https", "git+ssh", "git+https", "ssh"];
const GIST_SCHEMES: &[&str] = &["https", "git+ssh", "git+https", "ssh", "git"];
const GITHUB_SCHEMES: &[&str] = &["https", "git+ssh", "git+https", "ssh", "git", "http"];

const SERVICES: [Service; 5] = [
    Service { shortcut: "github", domain: "github.com", schemes: GITHUB_SCHEMES, locate: on_github },
    Service { shortcut: "gist", domain: "gist.github.com", schemes: GIST_SCHEMES, locate: on_gist },
    Service { shortcut: "gitlab", domain: "gitlab.com", schemes: SECURE_SCHEMES, locate: on_gitlab },
    Service {
        shortcut: "bitbucket",
        domain: "bitbucket.org",
        schemes: SECURE_SCHEMES,
        locate: |path| unless_page(path, "get"),
    },
    Service {
        shortcut: "sourcehut",
        domain: "git.sr.ht",
        schemes: &["https", "git+ssh"],
        locate: |path| unless_page(path, "archive"),
    },
];

/// pi prints a missing owner or branch as JavaScript's `null` or `undefined`.
const NO_OWNER: &str = "null";
const NO_BRANCH: &str = "undefined";

pub(super) struct Repository {
    domain: &'static str,
    owner: String,
    pub(super) project: String,
    reference: String,
}

impl Repository {
    pub(super) fn into_source(self) -> GitSource {
        GitSource {
            host: self.domain.to_owned(),
            path: format!("{}/{}", self.owner, self.project),
            reference: Some(self.reference).filter(|reference| !reference.is_empty()),
        }
    }
}

/// The parts of a URL's path, still percent-encoded.
struct Location<'a> {
    owner: &'a str,
    project: &'a str,
    branch: Option<&'a str>,
}

pub(super) fn recognise(address: &str) -> Option<Repository> {
    let url = to_url(address)?;
    let path = url.path().strip_prefix('/').unwrap_or(url.path());
    let fragment = url.fragment().unwrap_or_default();
    if let Some(service) = SERVICES.iter().find(|service| service.shortcut == url.scheme()) {
        let path = path.split_once('@').map_or(path, |(_, after_user)| after_user);
        let (owner, project) = path.rsplit_once('/').unwrap_or(("", path));
        return Some(Repository {
            domain: service.domain,
            owner: percent_decode(if owner.is_empty() { NO_OWNER } else { owner })?,
            project: without_git_suffix(&percent_decode(project)?).to_owned(),
            reference: percent_decode(fragment)?,
        });
    }
    let host = url.host_str()?;
    let domain = host.strip_prefix("www.").unwrap_or(host);
    let service =
        SERVICES.iter().find(|service| service.domain == domain && service.schemes.contains(&url.scheme()))?;
    let location = (service.locate)(path)?;
    Some(Repository {
        domain: service.domain,
        owner: percent_decode(location.owner)?,
        project: percent_decode(location.project)?,
        reference: percent_decode(location.branch.unwrap_or(fragment))?,
    })
}

/// Converts `user/repo`, `git@host:path` and `ssh://host:path` to URLs.
fn to_url(address: &str) -> Option<Url> {
    let text = if is_github_shorthand(address) { format!("github:{address}") } else { with_scheme(address) };
    Url::parse(&text).ok().or_else(|| {
        let head = before_fragment(&text);
        let mut text = text.clone();
        if let Some(colon) = head.rfind(':').filter(|&colon| Some(colon) > head.rfind('@')) {
            text.replace_range(colon..=colon, "/");
        }
        let lacks_scheme = !before_fragment(&text).contains(':') && !text.contains("//");
        Url::parse(&if lacks_scheme { format!("git+ssh://{text}") } else { text }).ok()
    })
}

fn before_fragment(address: &str) -> &str {
    address.split_once('#').map_or(address, |(head, _)| head)
}

fn is_github_shorthand(address: &str) -> bool {
    let head = before_fragment(address);
    address.contains('/')
        && !address.starts_with(['.', '/'])
        && !head.ends_with('/')
        && head.matches('/').count() <= 1
        && !head.contains(|c| c == '@' || c == ':' || javascript::is_space(c))
}

fn with_scheme(address: &str) -> String {
    let is_known = |scheme| {
        scheme == "git+http"
            || SERVICES.iter().any(|service| service.shortcut == scheme || service.schemes.contains(&scheme))
    };
    match address.split_once(':') {
        Some((scheme, rest)) if is_known(scheme) || rest.starts_with("//") || scheme.contains('@') => {
            address.to_owned()
        }
        _ if address.contains('@') => format!("git+ssh://{address}"),
        Some((scheme, rest)) => format!("{scheme}://{rest}"),
        None => format!("//{address}"),
    }
}

fn without_git_suffix(project: &str) -> &str {
    project.strip_suffix(".git").unwrap_or(project)
}

fn location<'a>(owner: &'a str, project: &'a str) -> Option<Location<'a>> {
    let project = without_git_suffix(project);
    (!owner.is_empty() && !project.is_empty()).then_some(Location { owner, project, branch: None })
}

/// Parses `owner/project`, unless the next path component is the host's download page.
fn unless_page<'a>(path: &'a str, download_page: &str) -> Option<Location<'a>> {
    let mut names = path.split('/');
    location(names.next()?, names.next()?).filter(|_| names.next() != Some(download_page))
}

fn on_github(path: &str) -> Option<Location<'_>> {
    let mut names = path.split('/');
    let repository = location(names.next()?, names.next()?)?;
    match names.next() {
        None | Some("") => Some(repository),
        Some("tree") => Some(Location { branch: names.next().or(Some(NO_BRANCH)), ..repository }),
        Some(_) => None,
    }
}

fn on_gitlab(path: &str) -> Option<Location<'_>> {
    let (groups, project) = path.rsplit_once('/')?;
    location(groups, project).filter(|_| !path.contains("/-/") && !path.contains("/archive.tar.gz"))
}

fn on_gist(path: &str) -> Option<Location<'_>> {
    let mut names = path.split('/');
    let (owner, id) = match (names.next()?, names.next().unwrap_or_default(), names.next()) {
        (_, _, Some("raw")) | ("", "", _) => return None,
        (id, "", _) => (NO_OWNER, id),
        (owner, id, _) => (owner, id),
    };
    Some(Location { owner, project: without_git_suffix(id), branch: None })
}
