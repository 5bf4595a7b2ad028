//! The outcome of a check.

pub struct Checked {
    /// Each folder that was checked, with the tokens of its stack and skill list.
    pub stacks: Vec<(String, usize)>,
    pub passed: bool,
}
