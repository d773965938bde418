//! The syntax of `actorscript!`.

use syn::parse::{Parse, ParseStream};
use syn::token::{Brace, Bracket, Paren};
use syn::{Error, Expr, Ident, Token, TypePath, braced, bracketed, parenthesized};

pub(super) struct Script {
    pub network: Ident,
    pub flows: Vec<Flow>,
}

/// `period: a[X] -> b[Y] -> c;`
pub(super) struct Flow {
    pub period: Expr,
    pub links: Vec<Link>,
}

pub(super) struct Link {
    pub from: End,
    pub output: Port,
    /// Missing if the output is only logged or ignored.
    pub to: Option<End>,
}

impl Link {
    /// Its ends, each with 0 if it reads and 1 if it writes.
    pub(super) fn ends(&self) -> impl Iterator<Item = (usize, &End)> {
        [(1, &self.from)].into_iter().chain(self.to.iter().map(|to| (0, to)))
    }
}

#[derive(Clone)]
pub(super) enum End {
    /// A variable that holds a client.
    Client(Ident),
    /// An actor or port that is already in the network.
    Existing(Box<Expr>),
}

/// `[Signal as Alias]!(initial)$log`, of which every part may be missing.
#[derive(Default)]
pub(super) struct Port {
    pub signal: Option<TypePath>,
    pub alias: Option<TypePath>,
    pub bootstrap: Option<Option<Expr>>,
    pub log: Option<Option<Ident>>,
}

impl Parse for Script {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if !(input.peek(Ident) && input.peek2(Token![;])) {
            return Err(input.error("a script starts with its network, as in `network;`"));
        }
        let network = input.parse()?;
        input.parse::<Token![;]>()?;
        let flows = input.parse_terminated(Flow::parse, Token![;])?;
        Ok(Self { network, flows: flows.into_iter().collect() })
    }
}

impl Parse for Flow {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let start = input.span();
        let period = input.parse().ok().filter(|_| input.parse::<Token![:]>().is_ok());
        let period =
            period.ok_or_else(|| Error::new(start, "a flow starts with its period, as in `1:`"))?;

        let mut links = Vec::new();
        let mut from: End = input.parse()?;
        loop {
            let output: Port = input.parse()?;
            let goes_on = input.parse::<Option<Token![->]>>()?.is_some();
            if !goes_on && !input.is_empty() && !input.peek(Token![;]) {
                return Err(input.error("expected `->` or `;`"));
            }
            if !goes_on && output.is_empty() && !links.is_empty() {
                return Ok(Self { period, links });
            }
            output.check(&from, goes_on)?;
            if !goes_on || input.parse::<Option<Token![_]>>()?.is_some() {
                links.push(Link { from, output, to: None });
                return Ok(Self { period, links });
            }
            let to: End = input.parse()?;
            links.push(Link { from, output, to: Some(to.clone()) });
            from = to;
        }
    }
}

impl Parse for End {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(Brace) {
            let inside;
            braced!(inside in input);
            return inside.parse().map(Self::Existing);
        }
        let message = "expected a client's variable, or an actor or port in braces";
        input.parse().map(Self::Client).map_err(|error| Error::new(error.span(), message))
    }
}

impl quote::ToTokens for End {
    fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
        match self {
            Self::Client(name) => name.to_tokens(tokens),
            Self::Existing(expression) => expression.to_tokens(tokens),
        }
    }
}

impl Parse for Port {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut port = Self::default();
        if input.peek(Bracket) {
            let inside;
            bracketed!(inside in input);
            port.signal = if inside.peek(Token![as]) { None } else { Some(inside.parse()?) };
            if inside.parse::<Option<Token![as]>>()?.is_some() {
                port.alias = Some(inside.parse()?);
            }
        }
        loop {
            if port.bootstrap.is_none() && input.parse::<Option<Token![!]>>()?.is_some() {
                let mut initial = None;
                if input.peek(Paren) {
                    let inside;
                    parenthesized!(inside in input);
                    initial = Some(inside.parse()?);
                }
                port.bootstrap = Some(initial);
            } else if port.log.is_none() && input.parse::<Option<Token![$]>>()?.is_some() {
                port.log = Some(input.parse()?);
            } else {
                return Ok(port);
            }
        }
    }
}

impl Port {
    fn is_empty(&self) -> bool {
        self.signal.is_none()
            && self.alias.is_none()
            && self.bootstrap.is_none()
            && self.log.is_none()
    }

    fn check(&self, from: &End, goes_on: bool) -> syn::Result<()> {
        let message = match from {
            End::Client(name) if self.signal.is_none() => {
                format!("say which output this is, as in `{name}[Signal]`")
            }
            _ if !goes_on && self.log.is_none() => {
                "this output goes nowhere: link it with `->`, log it with `$` or ignore it with \
                 `-> _`"
                    .into()
            }
            _ => return Ok(()),
        };
        Err(Error::new_spanned(from, message))
    }
}
