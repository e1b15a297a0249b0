//! `[requires]`: the versions of spvforge and of plugins that a pipeline is written for.

use std::collections::BTreeMap;

use semver::VersionReq;

use super::document::Text;
use super::source::Source;
use crate::{ConfigError, Plugins, versions};

pub(super) fn check(
    plugins: &Plugins,
    source: &Source,
    requires: &BTreeMap<Text, Text>,
) -> Result<(), ConfigError> {
    for (name, wanted) in requires {
        let range = VersionReq::parse(wanted.get_ref()).map_err(|cause| {
            source.error(wanted.span(), format!("this is no range of versions, such as \">=1.2\": {cause}"))
        })?;
        let (version, place) = match name.get_ref().as_str() {
            "spvforge" => (versions::OURS.to_owned(), None),
            plugin => {
                let plugin = plugins.load(plugin).map_err(|error| source.error(name.span(), error))?;
                (plugin.version.clone(), plugin.file.as_ref().map(|file| format!(" in {}", file.display())))
            }
        };
        if !versions::parse(&version).is_some_and(|version| range.matches(&version)) {
            let message =
                format!("`{name}`{} is version {version}, and this needs {range}", place.unwrap_or_default());
            return Err(source.error(wanted.span(), message));
        }
    }
    Ok(())
}
