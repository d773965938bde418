//! Asking results for profiles, windows and spans outside a constraint.
