//! The scenes that `test` is to run: those that are named, and those in the folders that are.

use super::import::listed;
use crate::{
    Error, Result,
    base::files::{self, paths::resolved},
    golden::GoldenFolder,
    import,
    scene::{
        document::{Data, Node},
        schema::top_level_keys,
        shipped,
    },
};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct Suite {
    /// Each once, in order.
    pub scenes: Vec<PathBuf>,
    /// About the files that could be meant as scenes, and are left out.
    pub warnings: Vec<String>,
}

/// How far a file is known to be a scene that should be tested.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// It was named, or is a TOML file.
    Certain,
    /// A JSON file with layers.
    Json,
    /// Another tool's effect, or a file that is damaged or only partly like a scene.
    Doubtful,
    /// It looks like no scene or effect, but there are goldens of its name.
    Recorded,
}

impl Suite {
    /// Names that differ only in case clash, as their folders would on macOS and Windows.
    pub fn find(given: &[PathBuf], golden: &Path) -> Result<Self> {
        let found = given.iter().map(|path| expand(path, golden)).collect::<Result<Vec<_>>>()?;
        let found = found.concat();
        let mut owners = BTreeMap::new();
        for wanted in [Claim::Certain, Claim::Json, Claim::Doubtful, Claim::Recorded] {
            for (path, _) in found.iter().filter(|(_, claim)| *claim == wanted) {
                let owner = *owners.entry(name(path).to_lowercase()).or_insert(path);
                if wanted == Claim::Certain && resolved(owner) != resolved(path) {
                    return Err(Error::input(clash(owner, path)));
                }
            }
        }
        let (mut suite, mut seen) = (Self::default(), BTreeSet::new());
        for (path, claim) in &found {
            let owner = owners[&name(path).to_lowercase()];
            let is_owner = resolved(owner) == resolved(path);
            match claim {
                _ if !seen.insert((name(path).to_lowercase(), resolved(path))) => {}
                Claim::Json if !is_owner => {
                    let clash = clash(owner, path);
                    suite.warnings.push(format!("{} is not tested: {clash}", path.display()));
                }
                // An effect lies beside the scene that was imported from it.
                _ if !is_owner => {}
                Claim::Doubtful
                    if !GoldenFolder::has(golden, &name(path)) && !given.contains(path) =>
                {
                    suite.warnings.push(format!(
                        "{} is not tested, as it is not plainly a scene and has no goldens; name \
                         it with --update to record some",
                        path.display()
                    ));
                }
                _ => suite.scenes.push(path.clone()),
            }
        }
        Ok(suite)
    }
}

/// What a scene's goldens are kept under.
pub fn name(scene: &Path) -> String {
    scene.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn clash(first: &Path, second: &Path) -> String {
    format!(
        "{} and {} have the same name, `{}`, and would share goldens; rename one",
        first.display(),
        second.display(),
        name(second)
    )
}

fn expand(path: &Path, golden: &Path) -> Result<Vec<(PathBuf, Claim)>> {
    if !path.is_dir() {
        return Ok(vec![(path.into(), Claim::Certain)]);
    }
    let claimed = |file: PathBuf| claim(&file, golden).map(|claim| (file, claim));
    let found: Vec<_> = listed(path)?.into_iter().filter_map(claimed).collect();
    if found
        .iter()
        .any(|(file, claim)| *claim != Claim::Doubtful || GoldenFolder::has(golden, &name(file)))
    {
        Ok(found)
    } else if shipped::SCENES.iter().any(|scene| path.as_os_str() == scene.name) {
        Ok(vec![(path.into(), Claim::Certain)])
    } else {
        let hint = found.first().map(|(file, _)| format!("; name {} to test it", file.display()));
        Err(Error::input(format!(
            "found no scenes: {} has no .toml files, and no .json scenes{}",
            path.display(),
            hint.unwrap_or_default()
        )))
    }
}

/// `None` is for what else lies among scenes: images, recordings, atlases, the schema.
fn claim(file: &Path, golden: &Path) -> Option<Claim> {
    if name(file).starts_with('.') || file.is_dir() {
        return None;
    }
    let by_content = match file.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "toml" => Some(Claim::Certain),
        _ if !import::may_be_effect(file) => return None,
        "json" => json_claim(file),
        _ => effect_claim(file),
    };
    by_content.or_else(|| GoldenFolder::has(golden, &name(file)).then_some(Claim::Recorded))
}

fn json_claim(file: &Path) -> Option<Claim> {
    let Some(root) = files::read_text(file).ok().and_then(|text| Node::parse_json(&text).ok())
    else {
        return Some(Claim::Doubtful);
    };
    let is_table = |node: &Node| matches!(node.data, Data::Table(_));
    let is_layers = |node: &Node| match &node.data {
        Data::List(layers) => layers.iter().all(is_table),
        _ => is_table(node),
    };
    let known = top_level_keys();
    // Files of every kind have these two.
    let is_own = |key| known.contains(&key) && !["version", "$schema"].contains(&key);
    if root.get("layer").is_some_and(is_layers) {
        Some(Claim::Json)
    } else if root.entries().iter().any(|entry| is_own(entry.key.as_str())) {
        Some(Claim::Doubtful)
    } else {
        effect_claim(file)
    }
}

fn effect_claim(file: &Path) -> Option<Claim> {
    let is_effect = files::read(file).map_or(true, |bytes| import::is_effect(&bytes, file));
    is_effect.then_some(Claim::Doubtful)
}
