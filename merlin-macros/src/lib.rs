//! The attribute macros of Merlin. They are documented and exported by `merlin-core`.
