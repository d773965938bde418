//! The pages of the manual, whose examples run as tests.
