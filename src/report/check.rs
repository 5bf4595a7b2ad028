//! The outcome of a check.

pub struct Checked {
    /// Each folder that was checked, with the tokens of its stack and skill list.
    pub stacks: Vec<(String, usize)>,
    /// The instruction files of samples, templates and the like, and their folders of settings or skills.
    pub passed_over: Vec<String>,
    pub passed: bool,
}
