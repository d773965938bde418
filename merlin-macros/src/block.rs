//! What the attributes on `impl` blocks share.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    Expr, FnArg, ImplItem, ImplItemFn, ItemImpl, ReceiverKind, ReturnType, Signature, Stmt, Type,
};

use crate::options::{Errors, misplaced};

/// The item as an inherent `impl` block, or else the macro's whole output.
pub(crate) fn parse(
    attribute: &str,
    of: &str,
    item: &TokenStream,
) -> Result<ItemImpl, TokenStream> {
    let is_impl = |token| matches!(token, TokenTree::Ident(ident) if ident == "impl");
    let help = match parse_signatures(item) {
        Ok(block) if block.trait_.is_none() => return Ok(block),
        Ok(_) => format!("`#[{attribute}]` goes on a plain `impl` block of {of}, without a trait"),
        Err(_) if syn::parse2::<ImplItemFn>(item.clone()).is_ok() => {
            format!("`#[{attribute}]` goes on the `impl` block of {of}, not on a function")
        }
        // The compiler words syntax errors better.
        Err(_) if item.clone().into_iter().any(is_impl) => return Err(item.clone()),
        Err(_) => format!("`#[{attribute}]` goes on an `impl` block of {of}"),
    };
    Err(misplaced(&help, item.clone()))
}

/// Parses all but the bodies of the functions, which are kept as written. A half-typed body then
/// draws only the compiler's error, and the editor still knows the activity.
fn parse_signatures(item: &TokenStream) -> syn::Result<ItemImpl> {
    let mut tokens: Vec<_> = item.clone().into_iter().collect();
    let mut bodies = Vec::new();
    if let Some(TokenTree::Group(items)) = tokens.last_mut() {
        let mut inner: Vec<_> = items.stream().into_iter().collect();
        let mut in_signature = false;
        for index in 0..inner.len() {
            // Braces in a type or in a constant's value are followed by `>`, `,` or `;`.
            let ends_item =
                !matches!(inner.get(index + 1), Some(TokenTree::Punct(p)) if p.as_char() != '#');
            match &mut inner[index] {
                TokenTree::Ident(word) if word == "fn" => in_signature = true,
                TokenTree::Punct(mark) if mark.as_char() == ';' => in_signature = false,
                TokenTree::Group(body)
                    if in_signature && ends_item && body.delimiter() == Delimiter::Brace =>
                {
                    bodies.push(refill(body, quote!(__body)));
                    in_signature = false;
                }
                _ => {}
            }
        }
        refill(items, inner.into_iter().collect());
    }
    let mut block: ItemImpl = syn::parse2(tokens.into_iter().collect())?;
    let mut bodies = bodies.into_iter();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item
            && let [Stmt::Expr(Expr::Path(stand_in), None)] = function.block.stmts.as_slice()
            && stand_in.path.is_ident("__body")
            && let Some(body) = bodies.next()
        {
            function.block.stmts = vec![Stmt::Expr(Expr::Verbatim(body), None)];
        }
    }
    Ok(block)
}

/// Replaces what stands between a pair of brackets, and returns what stood there.
fn refill(group: &mut Group, tokens: TokenStream) -> TokenStream {
    let mut refilled = Group::new(group.delimiter(), tokens);
    refilled.set_span(group.span());
    std::mem::replace(group, refilled).stream()
}

pub(crate) fn function<'a>(block: &'a ItemImpl, name: &str) -> Option<&'a Signature> {
    functions(block).find(|signature| signature.ident == name)
}

pub(crate) fn functions(block: &ItemImpl) -> impl Iterator<Item = &Signature> {
    block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(function) => Some(&function.sig),
        _ => None,
    })
}

pub(crate) fn is_shared_self(argument: &FnArg) -> bool {
    matches!(argument, FnArg::Receiver(this) if matches!(this.kind, ReceiverKind::Reference(_, _, None)))
}

/// The `T` of an argument `&T`, or of `&mut T` if `mutable`.
pub(crate) fn referent(argument: &FnArg, mutable: bool) -> Option<&Type> {
    let FnArg::Typed(argument) = argument else { return None };
    let mut ty = &*argument.ty;
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    match ty {
        Type::Reference(to) if to.mutability.is_some() == mutable => Some(&to.elem),
        _ => None,
    }
}

/// The return type, which is `()` at the function's name if none is written.
pub(crate) fn output(signature: &Signature) -> TokenStream {
    match &signature.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => quote::quote_spanned!(signature.ident.span()=> ()),
    }
}

/// Whether generated code can call the function and name its types. If not, says why.
pub(crate) fn is_concrete(signature: &Signature, errors: &mut Errors) -> bool {
    let Signature { ident, generics, output, .. } = signature;
    if generics.type_params().next().is_some() || generics.const_params().next().is_some() {
        errors.at(generics, format!("`{ident}` cannot be generic; name the types that it uses"));
    } else if let ReturnType::Type(_, ty) = output
        && let Type::ImplTrait(_) = **ty
    {
        errors.at(ty, format!("name the type that `{ident}` returns"));
    } else {
        return true;
    }
    false
}

/// Quiets the lints about signatures, which the macro dictates.
pub(crate) fn allow_dictated_signatures() -> TokenStream {
    quote! {
        #[allow(clippy::unused_self, clippy::unused_async, clippy::trivially_copy_pass_by_ref)]
    }
}
