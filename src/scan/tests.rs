//! Tests of the scanners through their public interface.
