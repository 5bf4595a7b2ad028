//! The data files, which the build script reads too.

pub const CUES: &[&str] = &[include_str!("cues.txt")];
pub const CATALOGUE: &[&str] =
    &[include_str!("tools.txt"), include_str!("style.txt"), include_str!("writing.txt"), include_str!("workflow.txt")];

/// Parses data files into keys and values. An indented line continues the previous key. A `[title]` has the key `[`.
pub fn entries(files: &[&'static str]) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut key = "";
    files.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#')).map(
        move |line| {
            let value;
            (key, value) = match line.as_bytes()[0] {
                b' ' => (key, line),
                b'[' => ("[", line.trim_matches(['[', ']'])),
                _ => match line.as_bytes().windows(2).position(|pair| pair == b": ") {
                    Some(colon) => (&line[..colon], &line[colon + 2..]),
                    None => (line, ""),
                },
            };
            (key, value.trim_ascii())
        },
    )
}
