//! Rules about what a repository can do to the person who opens it.

pub mod scan;
