//! The verified fixes, as changes to files.

use crate::model::FileChange;

#[derive(Default)]
pub struct Patch {
    /// The folder where the patch's paths start.
    pub root: String,
    pub files: Vec<FileChange>,
    /// The title of each fix in the patch.
    pub fixed: Vec<String>,
    /// The title of each fix that was left out, with the reason.
    pub left_out: Vec<(String, String)>,
    /// How many problems have only an unsafe fix. Those fixes were not requested, so they were not verified.
    pub unsafe_fixes: usize,
    /// Whether a second run, after this patch is applied, may have more fixes.
    pub has_more: bool,
    /// Whether some fixes are for files in the home folder, outside `root`.
    pub has_personal_fixes: bool,
    pub tokens: Vec<TokenChange>,
    /// The shell command that makes this patch and applies it.
    pub command: String,
}

pub struct TokenChange {
    /// What was counted, such as "your text for pi in pkg".
    pub what: String,
    pub before: usize,
    pub after: usize,
}
