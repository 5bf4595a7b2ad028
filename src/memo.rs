//! A thread-safe cache with string keys.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

pub struct Memo<T>(RwLock<FxHashMap<String, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn copy_if(&self, keep: impl Fn(&str) -> bool) -> Self {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Self(RwLock::new(
            known.iter().filter(|(key, _)| keep(key)).map(|(key, value)| (key.clone(), value.clone())).collect(),
        ))
    }

    pub fn known(&self, key: &str) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    /// `make` runs without the lock, so it may use this cache. If two threads race, both get the first result.
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        if let Some(known) = self.known(key) {
            return known;
        }
        let value = make();
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_insert(value).clone()
    }
}
