//! The macros of `spvforge-plugin-api`, which documents and re-exports them.

mod pass;
mod rules;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn pass(arguments: TokenStream, function: TokenStream) -> TokenStream {
    pass::expand(arguments.into(), function.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    rules::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
