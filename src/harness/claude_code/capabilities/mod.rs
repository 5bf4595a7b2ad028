use crate::harness::Loader;
pub fn find(_loader: &mut Loader) {}
