//! The limits that keep a hostile tree from costing unbounded time or memory. `docs/limits.md` lists them.

pub const FILE_BYTES: u64 = 4 << 20;

/// All files of one run together.
pub const TOTAL_BYTES: u64 = 128 << 20;

/// The instruction files that load together in one folder. No model takes this much.
pub const STACK_BYTES: usize = 6 << 20;

/// Folder entries in one walk over a repository.
pub const WALKED_ENTRIES: usize = 2_000_000;

/// Folders inside folders.
pub const DEPTH: usize = 256;

/// Folder entries looked at, and patterns tried on a file, to load one folder's prompt.
pub const LOAD_STEPS: usize = 250_000;

/// The same, over all the folders of a repository.
pub const SURVEY_STEPS: usize = 2_000_000;

/// Times that a scan may enter a folder that it is already in. One looping link needs 40; two need 2^40.
pub const LOOP_TURNS: usize = 500;

/// Folder entries searched for near misses, where the harness itself does not look.
pub const NEAR_MISS_ENTRIES: usize = 5_000;

/// Lines in one `.gitignore`.
pub const IGNORE_LINES: usize = 10_000;

/// Comparisons with `.gitignore` patterns that each path may take freely.
pub const IGNORE_STEPS_PER_PATH: usize = 5_000;

/// Comparisons beyond that, and the parsing of the files, in all.
pub const IGNORE_STEPS: usize = 300_000_000;

/// Git's index, and the names that it unpacks to.
pub const INDEX_BYTES: u64 = 256 << 20;

/// Names looked up in the targets of links, in all.
pub const LINK_STEPS: usize = 1_000_000;

/// Headings that a budget tells apart in one file; the last one takes the rest.
pub const HEADINGS: usize = 5_000;

/// Findings of one rule in one file.
pub const FINDINGS_PER_FILE: usize = 100;

/// The same in an audit, where a crowd of decoys must not push the one real order out.
pub const AUDIT_FINDINGS_PER_FILE: usize = 2_000;
