//! The globs of a package manifest, which pi hands to Node's `fs.globSync`.
//!
//! The syntax is minimatch's, but a backslash is a separator and a leading `!` or `#` means nothing.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OverLimit, Segment, Steps, Work, alternatives, simplify, split_path};

/// The limit on how many directory entries one expansion may compare.
const MAX_COMPARISONS: usize = 2_000_000;
const MAX_WALK_STEPS: usize = 200_000_000;
/// The fixed cost of visiting a directory entry.
const STEPS_PER_ENTRY: usize = 50;
/// Node ignores case by platform, not by file system, and only in segments with a wildcard.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

#[derive(Debug, Clone)]
pub struct DirEntry {
    pub name: String,
    /// Whether it is a folder or a link to a folder.
    pub is_dir: bool,
    pub is_link: bool,
}

/// The absolute paths that `pattern` matches from `root`, in pi's order, without hidden files and folders.
///
/// `list` returns the entries of a folder given by absolute path, or no entries if the folder cannot be read.
pub fn expand(
    pattern: &str,
    root: &str,
    list: &dyn Fn(&str) -> Vec<DirEntry>,
    work: &Work,
) -> Result<Vec<String>, OverLimit> {
    let mut walk = Walk { list, work, listings: FxHashMap::default(), found: Vec::new(), comparisons: 0, steps: 0 };
    for alternative in alternatives(&pattern.replace('\\', "/"), work)? {
        let (start, relative) = starting_point(&alternative, root);
        let mut names = split_path(relative);
        // A final `.` matches only folders, like a trailing slash.
        if let Some(last @ &mut ".") = names.last_mut() {
            *last = "";
        }
        names.retain(|&name| name != ".");
        let names = simplify(names);
        let segments = names.into_iter().map(parse_segment).collect::<Result<Vec<_>, _>>()?;
        walk.run(&Route { segments, dotted: relative.starts_with("./") }, start)?;
    }
    let mut found = walk.found;
    found.retain(|path| !is_hidden(path, root));
    found.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    found.dedup();
    Ok(found)
}

/// The folder where a pattern starts, and the rest of the pattern.
fn starting_point<'a>(pattern: &'a str, root: &str) -> (String, &'a str) {
    let drive = root.split('/').next().unwrap_or_default();
    match pattern.split_once('/') {
        Some(("", rest)) => (format!("{drive}/"), rest.trim_start_matches('/')),
        Some((first, rest)) if !drive.is_empty() && first.ends_with(':') => (format!("{first}/"), rest),
        _ => (root.to_owned(), pattern),
    }
}

fn parse_segment(text: &str) -> Result<Segment, OverLimit> {
    match Segment::parse(text)? {
        Segment::Pattern(_) if IGNORES_CASE => Segment::parse(&text.to_lowercase()),
        segment => Ok(segment),
    }
}

/// Whether any component of `path` below `root` starts with a dot.
fn is_hidden(path: &str, root: &str) -> bool {
    let shared = path.split('/').zip(root.split('/')).take_while(|(a, b)| a == b).count();
    path.split('/').skip(shared).any(|name| name.starts_with('.'))
}

fn child(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

fn parent(path: &str) -> String {
    match path.rsplit_once('/') {
        Some((above, _)) if above.contains('/') => above.to_owned(),
        Some((drive, _)) => format!("{drive}/"),
        None => path.to_owned(),
    }
}

/// A pattern without braces.
struct Route {
    segments: Vec<Segment>,
    /// Whether the pattern began with `./`, which makes Node's `**` look one level into linked folders.
    dotted: bool,
}

/// A path that the segments before `next` have matched.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Visit {
    path: String,
    next: usize,
}

struct Walk<'a> {
    list: &'a dyn Fn(&str) -> Vec<DirEntry>,
    work: &'a Work,
    listings: FxHashMap<String, Rc<[DirEntry]>>,
    found: Vec<String>,
    comparisons: usize,
    steps: usize,
}

impl Walk<'_> {
    fn run(&mut self, route: &Route, start: String) -> Result<(), OverLimit> {
        let mut pending = vec![Visit { path: start, next: 0 }];
        let mut seen = FxHashSet::default();
        while let Some(visit) = pending.pop() {
            if seen.insert(visit.clone()) {
                self.advance(route, visit, &mut pending)?;
            }
        }
        Ok(())
    }

    fn advance(
        &mut self,
        route: &Route,
        Visit { path, next }: Visit,
        pending: &mut Vec<Visit>,
    ) -> Result<(), OverLimit> {
        let mut go = |path, skipped: usize| pending.push(Visit { path, next: next + skipped });
        match &route.segments[next..] {
            [] => self.found.push(path),
            [Segment::Literal(name), ..] if name.is_empty() => go(path, 1),
            [Segment::Literal(name), ..] if name == ".." => go(parent(&path), 1),
            [Segment::Globstar, rest @ ..] => {
                if is_end(rest) {
                    self.found.push(path.clone());
                }
                self.descend(route, &path, rest, go)?;
            }
            // Enter a literal folder name directly, without listing its parent, because the parent may be unreadable.
            [Segment::Literal(name), rest @ ..] if !rest.iter().all(matches_no_name) => go(child(&path, name), 1),
            [segment, rest @ ..] => {
                for entry in self.entries(&path).iter() {
                    let may_continue = match (segment, rest) {
                        (_, []) | (Segment::Literal(_), [Segment::Globstar]) => true,
                        (Segment::Literal(_), _) => entry.is_dir || entry.is_link,
                        _ => entry.is_dir && !entry.is_link,
                    };
                    if self.compare(segment, &entry.name)? && may_continue {
                        go(child(&path, &entry.name), 1);
                    }
                }
            }
        }
        Ok(())
    }

    /// Expands one level of a `**` followed by `rest`. `go` takes a path and the number of segments it has matched.
    fn descend(
        &mut self,
        route: &Route,
        folder: &str,
        rest: &[Segment],
        mut go: impl FnMut(String, usize),
    ) -> Result<(), OverLimit> {
        let climbs = matches!(rest.first(), Some(Segment::Literal(name)) if name == "..");
        for entry in self.entries(folder).iter().filter(|entry| !entry.name.starts_with('.')) {
            let path = || child(folder, &entry.name);
            let is_real_folder = entry.is_dir && !entry.is_link;
            let ends_here = self.compare(rest.first().unwrap_or(&Segment::Globstar), &entry.name)?;
            if is_real_folder {
                go(path(), 0);
            }
            if ends_here && rest.len() <= 1 {
                self.found.push(path());
            } else if ends_here && is_real_folder {
                go(path(), 2);
            }
            // Node tries the next segment one level further down as well, and so looks into some links.
            let looks_in = entry.is_link || (entry.is_dir && !matches!(rest.get(1), Some(Segment::Globstar)));
            if looks_in && !rest.is_empty() && (ends_here || route.dotted) {
                go(path(), 1);
            }
            if climbs && is_real_folder {
                go(folder.to_owned(), 1);
                go(folder.to_owned(), 2);
            }
        }
        Ok(())
    }

    fn entries(&mut self, folder: &str) -> Rc<[DirEntry]> {
        Rc::clone(self.listings.entry(folder.to_owned()).or_insert_with(|| (self.list)(folder).into()))
    }

    fn compare(&mut self, segment: &Segment, name: &str) -> Result<bool, OverLimit> {
        let mut steps = Steps(STEPS_PER_ENTRY);
        let accepted = match segment {
            Segment::Pattern(_) if IGNORES_CASE => segment.accepts(&name.to_lowercase(), &mut steps),
            _ => segment.accepts(name, &mut steps),
        };
        self.work.add(steps.0);
        self.comparisons += 1;
        self.steps += steps.0;
        OverLimit::check(self.comparisons, MAX_COMPARISONS, "it looks at", "folder entries")?;
        OverLimit::check(self.steps, MAX_WALK_STEPS, "expanding it takes", "steps")?;
        accepted
    }
}

/// Whether a segment can match zero path components: `**`, or the empty segment after a trailing slash.
fn matches_no_name(segment: &Segment) -> bool {
    matches!(segment, Segment::Globstar) || is_end(std::slice::from_ref(segment))
}

/// Whether nothing is left of the pattern, except perhaps a trailing slash.
fn is_end(rest: &[Segment]) -> bool {
    rest.iter().all(|segment| matches!(segment, Segment::Literal(name) if name.is_empty()))
}
