//! The limits that keep a hostile tree from costing unbounded time or memory. `docs/limits.md` lists them.

pub const FILE_BYTES: u64 = 4 << 20;

/// The total size of all files read in one run.
pub const TOTAL_BYTES: u64 = 128 << 20;

/// The total size of the instruction files for one folder. No model accepts this much text.
pub const STACK_BYTES: usize = 6 << 20;

/// The size of one message from an editor to the language server.
pub const MESSAGE_BYTES: u64 = 64 << 20;

/// Folder entries in one walk over a repository.
pub const WALKED_ENTRIES: usize = 2_000_000;

/// The size of an archive once it is unpacked.
pub const ARCHIVE_BYTES: u64 = 256 << 20;

/// Files and folders in an archive.
pub const ARCHIVE_ENTRIES: usize = 50_000;

/// The maximum nesting depth of folders.
pub const DEPTH: usize = 256;

/// Folder entries visited plus patterns tested while loading one folder's prompt.
pub const LOAD_STEPS: usize = 250_000;

/// Like `LOAD_STEPS`, but for all folders of a repository together.
pub const SURVEY_STEPS: usize = 2_000_000;

/// How often a scan may re-enter a folder through a symlink loop. One looping link takes 40 turns; two take 2^40.
pub const LOOP_TURNS: usize = 500;

/// Folder entries searched for misplaced files, in places where the agent itself does not look.
pub const NEAR_MISS_ENTRIES: usize = 5_000;

/// Lines in one `.gitignore`.
pub const IGNORE_LINES: usize = 10_000;

/// Comparisons with `.gitignore` patterns per path that do not count towards `IGNORE_STEPS`.
pub const IGNORE_STEPS_PER_PATH: usize = 5_000;

/// The total of all further comparisons, plus the cost of parsing the files.
pub const IGNORE_STEPS: usize = 300_000_000;

/// The size of git's index, and of the file names that it expands to.
pub const INDEX_BYTES: u64 = 256 << 20;

/// The total number of path components looked up while following symlinks.
pub const LINK_STEPS: usize = 1_000_000;

/// Headings that `budget` lists for one file. The remaining text is counted under the last one.
pub const HEADINGS: usize = 5_000;

/// Findings of one rule in one file.
pub const FINDINGS_PER_FILE: usize = 100;

/// The limit in an audit is higher, so that many decoy findings cannot hide a real attack.
pub const AUDIT_FINDINGS_PER_FILE: usize = 2_000;
