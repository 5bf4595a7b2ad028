//! What starts a capability, and the environment variables that it sets.

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Hook,
    Server,
    Setting,
    /// The user types the skill's name.
    Skill,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// It decides what runs or where requests go. Only then is its value shown.
    pub steers: bool,
}
