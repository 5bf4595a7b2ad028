//! Tracks values through calls of the functions that a file defines. Each pass over the file records arguments and
//! results for the next pass to use.

use rustc_hash::FxHashMap;

use super::{Search, Taint, Value};

#[derive(Default)]
pub struct Function {
    /// How many functions with this name the current pass has seen. If there are several, calls are not followed.
    definitions: usize,
    is_ambiguous: bool,
    /// The arguments that calls pass to this function, keyed by position or keyword.
    arguments: FxHashMap<String, Argument>,
    result: Taint,
    /// Whether another pass is needed, because an argument changed or a call was seen before the result was known.
    is_stale: bool,
    is_called: bool,
}

/// A summary of all the values that calls pass to one parameter.
#[derive(Default)]
struct Argument {
    /// The most suspicious value, carrying the taint of all the values.
    value: Value,
    rank: u8,
    /// The taint of the data written to the files that the values name.
    written: Taint,
}

impl Search {
    pub(super) fn define(&mut self, name: &str) {
        let function = self.functions.entry(name.to_owned()).or_default();
        function.definitions += 1;
        function.is_ambiguous |= function.definitions > 1;
    }

    /// Returns the most suspicious argument recorded so far for a parameter. `slots` are its position and its keyword.
    pub(super) fn parameter(&mut self, function: &str, slots: &[&str]) -> Option<Value> {
        let function = self.functions.get(function).filter(|function| !function.is_ambiguous)?;
        let arguments = slots.iter().filter_map(|slot| function.arguments.get(*slot));
        let Argument { value, written, .. } = arguments.max_by_key(|argument| argument.rank)?;
        let (value, written) = (value.clone(), *written);
        self.write(&value.text, written);
        Some(value)
    }

    pub(super) fn pass(&mut self, function: &str, slot: &str, value: &Value) {
        let (written, is_template) = (self.written_to(&value.text), value.text.contains(' '));
        let rank = match value.taint | self.read(&value.text) {
            0 if value.text.contains('|') => 2,
            0 if value.text.contains('/') && !is_template => 1,
            0 => return,
            _ if is_template || !value.items.is_empty() => 2,
            _ => 3,
        };
        let function = self.functions.entry(function.to_owned()).or_default();
        let known = function.arguments.entry(slot.to_owned()).or_default();
        let (taint, written) = (known.value.taint | value.taint, known.written | written);
        function.is_stale |= rank > known.rank || taint != known.value.taint || written != known.written;
        if rank > known.rank {
            (known.value, known.rank) = (value.clone(), rank);
        }
        (known.value.taint, known.written) = (taint, written);
    }

    pub(super) fn returns(&mut self, function: &str, taint: Taint) {
        let Some(function) = self.functions.get_mut(function) else { return };
        function.is_stale |= function.is_called && taint & !function.result != 0;
        function.result |= taint;
    }

    pub(super) fn result_of(&mut self, function: &str) -> Taint {
        let function = self.functions.entry(function.to_owned()).or_default();
        function.is_called = true;
        if function.is_ambiguous { 0 } else { function.result }
    }

    /// Returns the search for the next pass, or `None` if another pass cannot change the result.
    pub(super) fn next_pass(&mut self) -> Option<Self> {
        self.functions.retain(|_, function| function.definitions > 0);
        if !self.functions.values().any(|function| function.is_stale && !function.is_ambiguous) {
            return None;
        }
        let mut functions = std::mem::take(&mut self.functions);
        for function in functions.values_mut() {
            (function.definitions, function.is_stale, function.is_called) = (0, false, false);
        }
        let downloads = std::mem::take(&mut self.downloads);
        Some(Self { functions, downloads, checked: self.checked, ..Self::default() })
    }
}
