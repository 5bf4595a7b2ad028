//! Delays Ctrl-C while a child process runs, so that we can first stop the `--judge` program or wait for a pager to
//! exit.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

/// Shared by all signal handlers. A handler cannot be removed, so those of an earlier [`Interrupt`] must follow the
/// state of a later one.
static IS_RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// While this value lives, a signal that would end the program is only recorded. Dropping it lets that signal act.
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
}

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let interrupt = Self { signal: Arc::default() };
        IS_RELEASED.store(false, Ordering::SeqCst);
        for &signal in TERM_SIGNALS {
            flag::register_conditional_default(signal, Arc::clone(&IS_RELEASED))?;
            flag::register_usize(signal, Arc::clone(&interrupt.signal), signal as usize)?;
        }
        Ok(interrupt)
    }

    pub fn has_arrived(&self) -> bool {
        self.signal.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        IS_RELEASED.store(true, Ordering::SeqCst);
        if self.has_arrived() {
            // If this fails, the caller still reports that the child was interrupted.
            let _ = low_level::emulate_default_handler(self.signal.load(Ordering::SeqCst) as i32);
        }
    }
}
