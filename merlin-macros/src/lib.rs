//! The macros of Merlin, a framework for spacecraft mission models.
//!
//! Do not depend on this crate directly. `merlin-core` exports and documents the macros for models,
//! `merlin-actors` those for control loops, and `merlin-runtime` the one for scheduling goals.
//!
//! ```
//! use merlin_core::prelude::*;
//!
//! #[configuration]
//! struct Battery {
//!     #[parameter(default = 40.0, unit = "Ah")]
//!     capacity: f64,
//! }
//!
//! assert_eq!(Battery::default().capacity, 40.0);
//! ```
//!
//! A macro that finds a mistake still emits the user's item and its best guess at the impls, so
//! that one mistake draws one error.
#![allow(missing_docs, reason = "documented where merlin-core exports them")]

mod actors;
mod block;
mod constraint;
mod data;
mod effect_model;
mod goal;
mod mission_model;
mod options;
mod validations;

use proc_macro::TokenStream;

use data::Kind;

#[proc_macro_attribute]
pub fn auto_value_mapper(options: TokenStream, item: TokenStream) -> TokenStream {
    data::attribute(Kind::Value, options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn activity_type(options: TokenStream, item: TokenStream) -> TokenStream {
    data::attribute(Kind::Activity, options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn configuration(options: TokenStream, item: TokenStream) -> TokenStream {
    data::attribute(Kind::Configuration, options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(Mapped, attributes(merlin, parameter, value))]
pub fn mapped(item: TokenStream) -> TokenStream {
    // The compiler has reported any syntax error.
    syn::parse(item).map(|input| data::derive(&input)).unwrap_or_default().into()
}

#[proc_macro_attribute]
pub fn effect_model(options: TokenStream, item: TokenStream) -> TokenStream {
    effect_model::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn mission_model(options: TokenStream, item: TokenStream) -> TokenStream {
    mission_model::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn validations(options: TokenStream, item: TokenStream) -> TokenStream {
    validations::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn constraint(options: TokenStream, item: TokenStream) -> TokenStream {
    constraint::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn goal(options: TokenStream, item: TokenStream) -> TokenStream {
    goal::expand(options.into(), item.into()).into()
}

#[proc_macro_derive(Signal, attributes(signal))]
pub fn signal(item: TokenStream) -> TokenStream {
    actors::signal(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
pub fn actorscript(script: TokenStream) -> TokenStream {
    actors::script(script.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

// In their proper places these two are read by an enclosing macro, and never get here.

#[proc_macro_attribute]
pub fn parameter(_: TokenStream, item: TokenStream) -> TokenStream {
    let help =
        "`#[parameter]` goes on a field of an `#[activity_type]` or `#[configuration]` struct";
    options::misplaced(help, item.into()).into()
}

#[proc_macro_attribute]
pub fn validation(_: TokenStream, item: TokenStream) -> TokenStream {
    let help = "`#[validation]` goes on a method of an `impl` block marked `#[validations]`";
    options::misplaced(help, item.into()).into()
}
