//! Catches Ctrl-C while a judge runs. On Unix the judge has its own process group, so the terminal does not signal it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

/// While this value lives, a signal that would end the program is only recorded. Dropping it lets that signal act.
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
    is_released: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let interrupt = Self { signal: Arc::default(), is_released: Arc::default() };
        for &signal in TERM_SIGNALS {
            flag::register_conditional_default(signal, Arc::clone(&interrupt.is_released))?;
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
        self.is_released.store(true, Ordering::SeqCst);
        if self.has_arrived() {
            // If this fails, the caller still reports that the judge was interrupted.
            let _ = low_level::emulate_default_handler(self.signal.load(Ordering::SeqCst) as i32);
        }
    }
}
