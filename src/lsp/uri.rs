//! Converts between `file:` URIs and paths. The `url` crate can do that only for the system that it runs on.

use lsp_types::Url;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::platform::Style;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `None` for a buffer that is no file on this machine, such as `untitled:1` or git's version of a file.
pub fn to_path(style: Style, uri: &Url) -> Option<String> {
    if uri.scheme() != "file" {
        return None;
    }
    let file = style.expand(&format!("file://{}{}", uri.host_str().unwrap_or_default(), uri.path()), None);
    style.is_absolute(&file).then(|| style.resolve(&file, "."))
}

pub fn from_path(style: Style, file: &str) -> Option<Url> {
    let file = style.forward_slashes(file);
    let escaped = utf8_percent_encode(&file, ESCAPED);
    let start = match style {
        Style::Windows if file.starts_with("//") => "file:",
        Style::Windows => "file:///",
        Style::Posix => "file://",
    };
    Url::parse(&format!("{start}{escaped}")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Style::{Posix, Windows};

    #[test]
    fn paths_and_uris_convert_both_ways() {
        for (style, file, uri) in [
            (Posix, "/code/a b/项/AGENTS.md", "file:///code/a%20b/%E9%A1%B9/AGENTS.md"),
            (Posix, r"/c#/100%/[id]/a\b?.md", "file:///c%23/100%25/%5Bid%5D/a%5Cb%3F.md"),
            (Windows, r"C:\My Code\项\AGENTS.md", "file:///C:/My%20Code/%E9%A1%B9/AGENTS.md"),
            (Windows, r"\\host\share\AGENTS.md", "file://host/share/AGENTS.md"),
            (Windows, r"\\wsl.localhost\Ubuntu\AGENTS.md", "file://wsl.localhost/Ubuntu/AGENTS.md"),
        ] {
            assert_eq!(from_path(style, file).unwrap().as_str(), uri);
            assert_eq!(to_path(style, &Url::parse(uri).unwrap()).unwrap(), file);
        }
    }

    #[test]
    fn each_editor_s_spelling_is_understood() {
        for (style, uri, file) in [
            (Windows, "file:///c%3A/code/AGENTS.md", Some(r"c:\code\AGENTS.md")),
            (Windows, "file://C:/code/AGENTS.md", Some(r"C:\code\AGENTS.md")),
            (Windows, r"file:///C:\code\AGENTS.md", Some(r"C:\code\AGENTS.md")),
            (Posix, "file://localhost/code/项目/x/../AGENTS.md", Some("/code/项目/AGENTS.md")),
            (Posix, "file:/code/AGENTS.md", Some("/code/AGENTS.md")),
            (Posix, "file://host/share/AGENTS.md", None),
            (Posix, "untitled:Untitled-1", None),
            (Posix, "git:/code/AGENTS.md?HEAD", None),
        ] {
            assert_eq!(to_path(style, &Url::parse(uri).unwrap()).as_deref(), file, "{uri}");
        }
    }
}
