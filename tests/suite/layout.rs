//! The source's imports point one way, as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each may use only those after it.
const FOLDERS: [&str; 14] = [
    "ffi",
    "replay",
    "world",
    "recording",
    "debug",
    "schedule",
    "visibility",
    "cull",
    "query",
    "history",
    "index",
    "geometry",
    "api",
    "base",
];

/// A module's path below the crate.
type Module = Vec<String>;

fn read_sources(folder: &Path, module: &Module, sources: &mut BTreeMap<Module, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = [&module[..], &[name.to_owned()]].concat();
        if path.is_dir() {
            read_sources(&path, &inner, sources);
        } else {
            sources.insert(inner, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The paths that a file's code names from `crate` or `super`, with a braced list taken apart.
fn imports(module: &Module, source: &str) -> Vec<Module> {
    let code = source.split("#[cfg(test)]").next().unwrap().split("#[cfg(all(test").next().unwrap();
    let code: String = code.lines().map(|line| line.split("//").next().unwrap()).collect();
    let mut found = Vec::new();
    for (prefix, base) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
        for rest in code.split(prefix).skip(1) {
            let (path, after) =
                rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap());
            let listed = after.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
            for last in listed.split(',') {
                let parts = path.split("::").chain([last.trim()]).filter(|part| !part.is_empty());
                found.push(base.iter().cloned().chain(parts.map(str::to_owned)).collect());
            }
        }
    }
    found
}

fn faults(sources: &BTreeMap<Module, String>) -> Vec<String> {
    let rank = |name: &String| FOLDERS.iter().position(|folder| folder == name);
    let is_module = |path: &[String]| sources.keys().any(|module| module.starts_with(path));
    let (mut faults, mut edges) = (Vec::new(), BTreeSet::new());
    for (from, source) in sources.iter().filter(|(module, _)| module[0] != "lib") {
        if rank(&from[0]).is_none() {
            faults.push(format!("{from:?} is in no known folder"));
        }
        // The C exports are written against the crate's public names.
        for to in imports(from, source).into_iter().filter(|to| from[0] != "ffi" || is_module(&to[..1])) {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            if shared == from.len() || shared == to.len() {
                continue;
            } else if !is_module(&to[..=shared]) {
                faults.push(format!("{from:?} takes {to:?} through a re-export above it"));
            } else if shared == 0 && rank(&to[0]) < rank(&from[0]) {
                faults.push(format!("{from:?} imports {to:?} from above"));
            } else {
                edges.insert((from[..=shared].to_vec(), to[..=shared].to_vec()));
            }
        }
    }
    // An import of something that imports nothing is in no circle. What cannot be peeled off so, is in one.
    while let Some(edge) = edges.iter().find(|(_, to)| edges.iter().all(|(from, _)| from != to)).cloned() {
        edges.remove(&edge);
    }
    faults.extend(edges.iter().map(|(from, to)| format!("{from:?} imports {to:?}, which leads to a circle")));
    faults
}

fn todays_sources() -> BTreeMap<Module, String> {
    let mut sources = BTreeMap::new();
    read_sources(&PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut sources);
    sources
}

#[test]
fn imports_point_one_way() {
    assert_eq!(faults(&todays_sources()), [""; 0]);
}

#[test]
fn each_kind_of_wrong_import_is_found() {
    for (file, import, fault) in [
        ("index/store", "use crate::schedule::Queue;", "from above"),
        ("index/tree", "use super::store::Index;", "circle"),
        ("cull/occlusion/volume", "use crate::cull::{camera, kernels};", "circle"),
        ("index/tree", "use super::Index;", "re-export"),
    ] {
        let mut sources = todays_sources();
        sources
            .get_mut(&file.split('/').map(str::to_owned).collect::<Module>())
            .unwrap()
            .insert_str(0, import);
        assert!(faults(&sources).iter().any(|found| found.contains(fault)), "{import} in {file}");
    }
}
