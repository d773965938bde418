//! What the attributes on `impl` blocks share.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItem, ImplItemFn, ItemImpl, ReceiverKind, ReturnType, Signature, Type};

use crate::options::{Errors, misplaced};

/// The item as an inherent `impl` block, or else the macro's whole output.
pub(crate) fn parse(
    attribute: &str,
    of: &str,
    item: &TokenStream,
) -> Result<ItemImpl, TokenStream> {
    let is_impl = |token| matches!(token, TokenTree::Ident(ident) if ident == "impl");
    let help = match syn::parse2::<ItemImpl>(item.clone()) {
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
