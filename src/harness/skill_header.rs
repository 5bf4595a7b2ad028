//! Mistakes in a skill's frontmatter that several agents misread in the same way.

use super::Loader;
use crate::model::{Location, MisreadingKind};
use crate::phrase;

pub const COLON_FIX: &str = "Put an ASCII colon and an ordinary space after the key.";

/// Finds a key whose colon looks right but is not YAML, as a Chinese keyboard or a web page can leave it.
/// Returns the index of the line and the reason.
pub fn mistyped_colon<'a>(lines: impl Iterator<Item = &'a str>) -> Option<(usize, String)> {
    lines.enumerate().find_map(|(index, line)| {
        let after_key = line.strip_prefix("description").or_else(|| line.strip_prefix("name"))?;
        let mut characters = after_key.chars();
        let mistake = match (characters.next()?, characters.next()) {
            ('：', _) => "a full-width colon after a key",
            (':', None | Some(' ' | '\t')) => return None,
            (':', Some(next)) if next.is_whitespace() => "a no-break or full-width space after a colon",
            (':', _) => "no space after a colon",
            _ => return None,
        };
        Some((index, format!("its frontmatter has {mistake}")))
    })
}

/// `lost` is the rest of the description's line, from the `#`.
pub fn report_cut_description(loader: &mut Loader, place: Location, lost: &str) {
    let message = format!("YAML reads ` #` as a comment, so the description loses \"{}\"", phrase::clip(lost, 80));
    loader.misreading(MisreadingKind::CutDescription, vec![place], message, "Put the description in double quotes.");
}
