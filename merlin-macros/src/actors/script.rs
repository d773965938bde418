//! Expands `actorscript!` into calls on a network. The compiler checks signals and periods.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, PathArguments, TypePath};

use super::flows::{End, Link, Script};

/// A client, and the periods of the first flows in which it reads and writes.
struct Actor<'a> {
    name: &'a Ident,
    periods: [Option<&'a Expr>; 2],
}

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let Script { network, flows } = syn::parse2(input)?;
    let links = flows.iter().flat_map(|flow| flow.links.iter().map(|link| (&flow.period, link)));

    let mut actors: Vec<Actor> = Vec::new();
    for (period, link) in links.clone() {
        for (side, end) in link.ends() {
            let End::Client(name) = end else { continue };
            let known = actors.iter().position(|actor| actor.name == name);
            let index = known.unwrap_or_else(|| {
                actors.push(Actor { name, periods: [None; 2] });
                actors.len() - 1
            });
            actors[index].periods[side].get_or_insert(period);
        }
    }

    for (period, link) in links.clone() {
        for (side, end) in link.ends() {
            let End::Client(name) = end else { continue };
            let Some(actor) = actors.iter().find(|actor| actor.name == name) else { continue };
            // The flow either gives the actor a period, or is resampled to the one it has.
            let own = actor.periods[side].filter(|&own| !std::ptr::eq(own, period));
            check_periods(name, period, own.or(actor.periods[1 - side]).unwrap_or(period))?;
        }
    }

    let actors = actors.iter().map(|Actor { name, periods: [reads, writes] }| {
        let (input, output, label) =
            (reads.or(*writes), writes.or(*reads), name.unraw().to_string());
        quote_spanned! {at(name)=>
            let #name: ::merlin_actors::Actor<_, { #input }, { #output }> =
                #network.add(#label, #name);
        }
    });
    let links = links.map(|(period, link)| expand_link(&network, period, link));
    Ok(quote!(#(#actors)* #(#links)*))
}

/// The network checks all periods, but only once code is generated. Literal ones can be checked
/// here, where an editor shows the error and it can name the actor.
fn check_periods(actor: &Ident, flow: &Expr, other: &Expr) -> syn::Result<()> {
    let literal = |period: &Expr| {
        syn::parse2::<syn::LitInt>(period.to_token_stream()).ok()?.base10_parse::<u64>().ok()
    };
    let message = match (literal(flow), literal(other)) {
        (Some(0), _) => "a period is at least 1".into(),
        (Some(a), Some(b)) if !a.is_multiple_of(b) && !b.is_multiple_of(a) => {
            format!("`{actor}` joins the periods {a} and {b}, but neither divides the other")
        }
        _ => return Ok(()),
    };
    Err(syn::Error::new_spanned(flow, message))
}

fn expand_link(network: &Ident, period: &Expr, Link { from, output, to }: &Link) -> TokenStream {
    let carried = Ident::new("carried", Span::mixed_site().located_at(from.span()));

    let mut port = match output.signal.as_ref().map(value) {
        Some(signal) => quote_spanned!(at(from)=> ::merlin_actors::Actor::output(#from, #signal)),
        None => quote_spanned!(at(from)=> ::merlin_actors::Output::clone(&(#from))),
    };
    port.extend(output.alias.as_ref().map(value).map(|alias| quote!(.alias(#alias))));
    port.extend(output.bootstrap.as_ref().map(|initial| match initial {
        Some(sample) => quote!(.bootstrap_with(#sample)),
        None => quote!(.bootstrap()),
    }));
    if to.is_none() && output.log.is_none() {
        return quote!(#network.ignore(#port););
    }

    let mut code = quote_spanned! {at(from)=>
        let #carried: ::merlin_actors::Output<_, { #period }> = #network.resample(#port);
    };
    code.extend(output.log.as_ref().map(|name| {
        let binding = name.as_ref().map(|name| quote!(let #name =));
        quote_spanned!(at(from)=> #binding #network.log(#carried.clone());)
    }));
    code.extend(to.as_ref().map(|to| {
        quote_spanned! {at(to)=>
            let #carried = #network.resample(#carried);
            #network.link(#carried, #to);
        }
    }));
    code
}

/// A span that puts errors at this part of the script, while lints see generated code.
fn at(tokens: &impl ToTokens) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// A signal's type as an expression, which takes a turbofish.
fn value(signal: &TypePath) -> TypePath {
    let mut signal = signal.clone();
    for segment in &mut signal.path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    signal
}
