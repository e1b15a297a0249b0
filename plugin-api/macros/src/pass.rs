//! `#[pass]`: describes a function, and its parameters as options, to the host.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::{Attribute, Error, Expr, ExprLit, FnArg, Ident, ItemFn, Lit, LitStr, Pat, PatType, Result};

pub fn expand(arguments: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(function)?;
    let (ident, visibility) = (function.sig.ident.clone(), function.vis.clone());
    let mut name = spelled(&ident);
    let mut preserves = quote!(Nothing);
    let mut extras = TokenStream::new();
    let parser = syn::meta::parser(|meta| {
        if meta.path.is_ident("name") {
            name = meta.value()?.parse::<LitStr>()?.value();
        } else if meta.path.is_ident("preserves") {
            let what: Ident = meta.value()?.parse()?;
            preserves = quote!(#what);
        } else if meta.path.is_ident("check") {
            let check: Expr = meta.value()?.parse()?;
            extras.extend(quote!(.checked_by(#check)));
        } else if meta.path.is_ident("imports") {
            let recognises: Expr = meta.value()?.parse()?;
            extras.extend(quote!(.importing(#recognises)));
        } else if ["sees_everything", "changes_results", "inexact"]
            .iter()
            .any(|name| meta.path.is_ident(name))
        {
            let method = &meta.path;
            extras.extend(quote!(.#method()));
        } else {
            return Err(meta.error("expected `name`, `preserves`, `check`, `imports`, `sees_everything`, `changes_results` or `inexact`"));
        }
        Ok(())
    });
    parser.parse2(arguments)?;

    let mut options = Vec::new();
    for parameter in function.sig.inputs.iter_mut().skip(1) {
        let FnArg::Typed(parameter) = parameter else { continue };
        options.push(describe_option(parameter)?);
        parameter
            .attrs
            .retain(|attribute| !["doc", "option"].iter().any(|name| attribute.path().is_ident(name)));
    }
    let (help, positions) = (first_paragraph(&function.attrs), 0..options.len());
    Ok(quote! {
        #function

        // A type of the same name, so that one path names both the function and its description.
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #visibility struct #ident {}

        impl ::spvforge_plugin_api::DescribesPass for #ident {
            const PASS: ::spvforge_plugin_api::Pass = ::spvforge_plugin_api::Pass::new(
                #name,
                #help,
                ::spvforge_plugin_api::Preserves::#preserves,
                || ::std::vec![#(#options),*],
                |module, _values| #ident(module #(, ::spvforge_plugin_api::OptionType::from_value(&_values[#positions]))*),
            ) #extras;
        }
    })
}

fn describe_option(parameter: &PatType) -> Result<TokenStream> {
    let Pat::Ident(binding) = &*parameter.pat else {
        return Err(Error::new_spanned(&parameter.pat, "an option needs a plain name"));
    };
    let (name, help, ty) = (spelled(&binding.ident), first_paragraph(&parameter.attrs), &parameter.ty);
    let mut default = quote!(::core::default::Default::default());
    let mut limits = TokenStream::new();
    for attribute in parameter.attrs.iter().filter(|attribute| attribute.path().is_ident("option")) {
        attribute.parse_nested_meta(|meta| {
            let (key, value) = (meta.path.require_ident()?, meta.value()?.parse::<Expr>()?);
            match (key.to_string().as_str(), &value) {
                ("default", Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) => default = quote!(#value.into()),
                ("default", _) => default = quote!(#value),
                ("min" | "max" | "choices", _) => limits.extend(quote!(.#key(#value))),
                _ => return Err(meta.error("expected `default`, `min`, `max` or `choices`")),
            }
            Ok(())
        })?;
    }
    Ok(quote!(::spvforge_plugin_api::OptionSpec::new::<#ty>(#name, #help, #default) #limits))
}

fn spelled(ident: &Ident) -> String {
    ident.to_string().trim_start_matches("r#").trim_start_matches('_').replace('_', "-")
}

fn first_paragraph(attributes: &[Attribute]) -> String {
    let lines =
        attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
            match &attribute.meta.require_name_value().ok()?.value {
                Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
                _ => None,
            }
        });
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
