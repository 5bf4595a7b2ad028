//! What a request costs.

use crate::budget::owners::Share;
use crate::budget::plan::Plan;
use crate::budget::tree::Node;
use crate::budget::{Counted, Size};
use crate::model::Usage;

/// What trusting the project would change.
pub struct TrustGain {
    /// How the user can trust the project, such as with a flag.
    pub by: &'static str,
    pub files: usize,
    /// The request's tokens without and with trust. `None` if the prompt cannot be built with trust.
    pub tokens: Option<(usize, usize)>,
}

/// The first request of the folder's newest session, in tokens.
#[derive(Clone, Copy)]
pub struct LastSession {
    pub tokens: usize,
    /// The tokens that extensions and MCP servers added.
    pub added: usize,
    /// The provider's own count, which includes the first message.
    pub by_provider: Option<usize>,
}

/// In dollars for 1,000 requests.
#[derive(Clone, Copy)]
pub struct Cost {
    pub uncached: f64,
    /// `None` when the model has no price for reading from a cache.
    pub cached: Option<f64>,
}

pub struct Budget {
    pub counted: Counted,
    pub sections: Vec<Node>,
    pub tools: Vec<Node>,
    pub on_demand: Vec<Node>,
    /// The largest first. They add up to the request.
    pub owners: Vec<Share>,
    pub plan: Plan,
    /// How often skills and tools were used, if sessions were read.
    pub usage: Option<Usage>,
    pub cost: Option<Cost>,
    /// `None` with `--last-session`, because the whole budget is then that session's.
    pub last_session: Option<LastSession>,
    pub context_window: Option<usize>,
    /// The session file that was counted, with `--last-session`.
    pub session: Option<String>,
    /// How many levels of the tree a terminal shows.
    pub depth: usize,
}

pub struct FolderCost {
    pub folder: String,
    pub prompt: Size,
    pub tools: Size,
    pub users: Size,
    pub files: usize,
    pub skills: usize,
}
