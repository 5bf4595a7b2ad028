//! Node's path rules as pure functions, so that the Windows rules can be tested on any platform.
//!
//! Paths are strings, as they are in Node. Agents cannot open a file whose name is not valid Unicode.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Posix,
    Windows,
}

impl Style {
    pub const NATIVE: Self = if cfg!(windows) { Self::Windows } else { Self::Posix };

    fn separator(self) -> &'static str {
        if self == Self::Windows { "\\" } else { "/" }
    }

    pub fn is_separator(self, character: char) -> bool {
        character == '/' || (self == Self::Windows && character == '\\')
    }

    /// Splits off `/`, `C:\`, `C:` or `\\server\share\`.
    pub fn split_root(self, path: &str) -> (&str, &str) {
        let separator_at =
            |index: usize| path.as_bytes().get(index).is_some_and(|&byte| self.is_separator(byte.into()));
        let length = if self == Self::Posix {
            usize::from(separator_at(0))
        } else if matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic()) {
            2 + usize::from(separator_at(2))
        } else if separator_at(0) && separator_at(1) {
            path.match_indices(['/', '\\']).nth(3).map_or(path.len(), |(index, _)| index + 1)
        } else {
            usize::from(separator_at(0))
        };
        path.split_at(length)
    }

    pub fn is_absolute(self, path: &str) -> bool {
        self.split_root(path).0.contains(|character| self.is_separator(character))
    }

    /// Appends `rest` without resolving `.` or `..`.
    pub fn join(self, folder: &str, rest: &str) -> String {
        let separator = if folder.ends_with(|last| self.is_separator(last)) { "" } else { self.separator() };
        let rest = if self == Self::Windows { Cow::Owned(rest.replace('/', "\\")) } else { Cow::Borrowed(rest) };
        [folder, separator, &rest].concat()
    }

    /// Makes `path` absolute relative to `base`. Resolves `.` and `..` without accessing the disk.
    pub fn resolve(self, base: &str, path: &str) -> String {
        let ((base_root, base_rest), (root, rest)) = (self.split_root(base), self.split_root(path));
        let same_drive = root.len() == 2 && base_root.get(..2).is_some_and(|drive| drive.eq_ignore_ascii_case(root));
        let (root, inherited) = match root.len() {
            _ if root.is_empty() || same_drive => (base_root, base_rest),
            1 => (if self == Self::Windows { base_root } else { root }, ""),
            _ => (root, ""),
        };
        let mut resolved = String::with_capacity(base.len() + path.len() + 1);
        resolved += &root.replace('/', self.separator());
        if !resolved.ends_with(self.separator()) {
            resolved += self.separator();
        }
        let top = resolved.len();
        for name in self.names(inherited).chain(self.names(rest)) {
            match name {
                "." => {}
                ".." => resolved.truncate(resolved.rfind(self.separator()).unwrap_or(0).max(top)),
                _ => resolved.extend([if resolved.len() > top { self.separator() } else { "" }, name]),
            }
        }
        resolved
    }

    fn names(self, path: &str) -> impl Iterator<Item = &str> {
        // Separators are ASCII, and splitting bytes is faster than decoding characters.
        let names = path.as_bytes().split(move |&byte| self.is_separator(byte.into())).filter(|name| !name.is_empty());
        names.map(|name| &path[name.as_ptr().addr() - path.as_ptr().addr()..][..name.len()])
    }

    /// Splits a path into its parent and its file name. Returns `None` for a root.
    #[inline]
    pub fn split(self, path: &str) -> Option<(&str, &str)> {
        let (root, rest) = self.split_root(path);
        match memchr::memrchr2(b'/', self.separator().as_bytes()[0], rest.as_bytes()) {
            Some(index) => Some((&path[..root.len() + index], &rest[index + 1..])),
            None => (!rest.is_empty()).then_some((root, rest)),
        }
    }

    /// The form of a path to use in comparisons: lower case on Windows.
    pub fn key(self, path: &str) -> Cow<'_, str> {
        if self == Self::Windows { Cow::Owned(path.to_lowercase()) } else { Cow::Borrowed(path) }
    }

    /// Whether `path` is `folder` or lies below it.
    pub fn contains(self, folder: &str, path: &str) -> bool {
        let separator = self.separator();
        let (folder, path) = (self.key(folder), self.key(path));
        path.strip_prefix(&*folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(separator) || folder.ends_with(separator))
    }

    /// The relative path from one absolute path to another, with forward slashes.
    pub fn relative(self, from: &str, to: &str) -> String {
        // Most paths are plainly below `from`.
        if let Some(below) = to.strip_prefix(from).and_then(|rest| rest.strip_prefix('/'))
            && self == Self::Posix
            && !below.split('/').any(str::is_empty)
        {
            return below.to_owned();
        }
        let ((from_root, from_rest), (to_root, to_rest)) = (self.split_root(from), self.split_root(to));
        if self.key(from_root) != self.key(to_root) {
            return self.forward_slashes(to);
        }
        let pairs = self.names(from_rest).zip(self.names(to_rest));
        let shared = pairs.take_while(|(left, right)| self.key(left) == self.key(right)).count();
        let up = self.names(from_rest).skip(shared).map(|_| "..");
        up.chain(self.names(to_rest).skip(shared)).collect::<Vec<_>>().join("/")
    }

    pub fn forward_slashes(self, path: &str) -> String {
        if self == Self::Windows { path.replace('\\', "/") } else { path.to_owned() }
    }

    /// Expands `~`, `file://` URLs and, on Windows, the drive forms of Git Bash, WSL and Cygwin.
    pub fn expand(self, path: &str, home: Option<&str>) -> String {
        if let (Some(home), Some(rest)) = (home, path.strip_prefix('~'))
            && rest.chars().next().is_none_or(|first| self.is_separator(first))
        {
            let expanded = self.resolve(home, &format!(".{rest}"));
            return if rest.len() > 1 && rest.ends_with('/') { self.join(&expanded, "") } else { expanded };
        }
        if let Some(url) = path.strip_prefix("file://") {
            let decoded = percent_encoding::percent_decode_str(url.trim_start_matches("localhost")).decode_utf8_lossy();
            return match (self, decoded.strip_prefix('/')) {
                (Self::Posix, _) => decoded.into_owned(),
                (Self::Windows, Some(local)) => local.replace('/', "\\"),
                (Self::Windows, None) => format!(r"\\{}", decoded.replace('/', "\\")),
            };
        }
        let drive_form = (self == Self::Windows).then(|| shell_drive(path)).flatten();
        drive_form.unwrap_or_else(|| path.to_owned())
    }

    /// Removes the `\\?\` prefix that Windows adds to resolved paths. Agents never print it.
    pub fn plain(self, path: &str) -> String {
        match (self, path.strip_prefix(r"\\?\")) {
            (Self::Windows, Some(rest)) => {
                rest.strip_prefix(r"UNC\").map_or(rest.to_owned(), |unc| format!(r"\\{unc}"))
            }
            _ => path.to_owned(),
        }
    }

    /// Whether a file can have exactly this name. Windows drops a final dot or space, reads `a:b` as a hidden stream of
    /// `a`, and opens a device for names such as `NUL` or `con.md`.
    pub fn allows_name(self, name: &str) -> bool {
        if self == Self::Posix {
            return true;
        }
        let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_uppercase();
        let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
        let is_device = matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
            || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number));
        !is_device
            && !name.ends_with(['.', ' '])
            && !name.contains(|next: char| next < ' ' || "<>:\"|?*".contains(next))
    }

    /// The variable that names the home folder.
    pub fn home_variable(self) -> &'static str {
        if self == Self::Windows { "USERPROFILE" } else { "HOME" }
    }

    /// The file names that a program can have in a `PATH` folder.
    pub fn program_names(self, program: &str) -> Vec<String> {
        let endings: &[&str] = if self == Self::Windows { &[".exe", ".cmd", ".bat"] } else { &[""] };
        endings.iter().map(|ending| format!("{program}{ending}")).collect()
    }
}

fn shell_drive(path: &str) -> Option<String> {
    let rest = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|prefix| path.strip_prefix(prefix))?;
    let (drive, below) = rest.split_once('/').unwrap_or((rest, ""));
    let is_drive = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic()) && !path.contains('\\');
    is_drive.then(|| format!(r"{}:\{}", drive.to_uppercase(), below.replace('/', "\\")))
}

#[cfg(test)]
mod tests {
    use super::Style::{Posix, Windows};

    #[test]
    fn resolving_collapses_dots_and_keeps_the_drive() {
        for (style, base, path, resolved) in [
            (Posix, "/a/b", "../c/./d/", "/a/c/d"),
            (Posix, "/a", "/x//y", "/x/y"),
            (Posix, "/a", "../../..", "/"),
            (Posix, "/a", r"b\c", r"/a/b\c"),
            (Windows, r"C:\a\b", "../c/d", r"C:\a\c\d"),
            (Windows, r"C:\a", "D:/x", r"D:\x"),
            (Windows, r"C:\a", r"\x", r"C:\x"),
            (Windows, r"C:\a", "c:x", r"C:\a\x"),
            (Windows, r"C:\a", "D:x", r"D:\x"),
            (Windows, r"\\host\share\a", r"..\..\x", r"\\host\share\x"),
        ] {
            assert_eq!(style.resolve(base, path), resolved, "{base} + {path}");
        }
    }

    #[test]
    fn the_walk_upwards_ends_at_a_root() {
        assert_eq!(Posix.split("/a"), Some(("/", "a")));
        assert_eq!(Windows.split(r"C:\a\项目"), Some((r"C:\a", "项目")));
        assert_eq!(Windows.split(r"C:\a"), Some((r"C:\", "a")));
        assert_eq!([Posix.split("/"), Windows.split(r"C:\"), Windows.split(r"\\host\share\")], [None; 3]);
    }

    #[test]
    fn only_windows_folds_case() {
        assert!(Windows.contains(r"C:\Users\Ann", r"c:\users\ANN\code"));
        assert!(!Windows.contains(r"C:\Users\Ann", r"C:\Users\Anna"));
        assert!(!Posix.contains("/home/Ann", "/home/ann/code"));
        assert!(Posix.contains("/", "/home"));
        assert_eq!(Windows.relative(r"C:\Repo\a", r"c:\repo\B\c.md"), "../B/c.md");
        assert_eq!(Windows.relative(r"C:\repo", r"D:\x"), "D:/x");
    }

    #[test]
    fn expansion_knows_each_platform_s_forms() {
        for (path, expanded) in [
            (r"~\skills", r"C:\Users\Ann\skills"),
            ("~", r"C:\Users\Ann"),
            ("/c/code/x", r"C:\code\x"),
            ("/mnt/d", r"D:\"),
            ("/cygdrive/e/x", r"E:\x"),
            ("/code/x", "/code/x"),
            ("file:///C:/my%20skills", r"C:\my skills"),
        ] {
            assert_eq!(Windows.expand(path, Some(r"C:\Users\Ann")), expanded);
        }
        for (path, expanded) in [("~/a", "/h/a"), ("~ann/a", "~ann/a"), (r"~\a", r"~\a"), ("/c/x", "/c/x")] {
            assert_eq!(Posix.expand(path, Some("/h")), expanded);
        }
    }

    #[test]
    fn windows_does_not_allow_devices_streams_or_a_final_dot() {
        for name in ["NUL", "con.md", "Aux .tar.gz", "com1", "LPT².md", "AGENTS.md:x", "AGENTS.md.", ".. ", "a?"] {
            assert!(!Windows.allows_name(name) && Posix.allows_name(name), "{name}");
        }
        for name in ["AGENTS.md", ".con", "console.md", "com", "com12", "a b", "项目"] {
            assert!(Windows.allows_name(name), "{name}");
        }
    }

    #[test]
    fn windows_has_its_own_names() {
        assert_eq!(Windows.plain(r"\\?\C:\a"), r"C:\a");
        assert_eq!(Windows.plain(r"\\?\UNC\host\share\a"), r"\\host\share\a");
        assert_eq!((Windows.home_variable(), Posix.home_variable()), ("USERPROFILE", "HOME"));
        assert_eq!(Windows.program_names("npm"), ["npm.exe", "npm.cmd", "npm.bat"]);
    }
}
