//! The imports in `src/` go only downwards, never in a circle, and never from a query to a kernel.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The rows of a folder, from the top, as in `docs/architecture.md`. A place may import only those
/// in lower rows.
const ROWS: [(&str, &[&str]); 3] = [
    (
        "",
        &[
            "cli",
            "server",
            "service",
            "solver",
            "tour walk",
            "distance",
            "model",
            "resources",
            "error",
            "limits",
            "json text",
        ],
    ),
    (
        "server",
        &["options", "net", "http", "rpc", "auth memory observe shutdown stall", "protocol"],
    ),
    ("solver", &["queries", "engine", "store"]),
];

/// All that a query may name in `distance`. Searches it leaves to the engine.
const NO_KERNELS: [&str; 7] = [
    "CostField",
    "Diameter",
    "Field",
    "Reach",
    "Heuristic",
    "paths::check_path_length",
    "waypoints",
];

/// A module's path from the crate's root, which is the empty one.
type Module = Vec<String>;
/// Each module's source.
type Sources = BTreeMap<Module, String>;
/// For the places in one folder, those of them that each imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// Stands for a folder's own file, `mod.rs` or `lib.rs`.
const OWN_FILE: &str = "mod.rs";

fn read_sources(folder: &Path, module: &[String], sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = [module, &[name.to_owned()]].concat();
        if name == "tests" {
            continue;
        }
        if path.is_dir() {
            read_sources(&path, &inner, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let module =
                if ["mod", "lib", "main"].contains(&name) { module.to_vec() } else { inner };
            *sources.entry(module).or_default() += &fs::read_to_string(&path).unwrap();
        }
    }
}

/// Every path that is written, in an import or anywhere else, with `a::{b, c}` as two.
fn written_paths(tokens: TokenStream, prefix: &[String], paths: &mut Vec<Vec<String>>) {
    let mut path = prefix.to_vec();
    let mut colons = 0;
    let mut in_tests = false;
    for token in tokens {
        let goes_on = colons == 2;
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if goes_on => path.push(name.to_string()),
            TokenTree::Punct(glob) if goes_on && glob.as_char() == '*' => path.push("*".into()),
            TokenTree::Group(group) if goes_on && group.delimiter() == Delimiter::Brace => {
                written_paths(group.stream(), &std::mem::take(&mut path), paths);
            }
            _ => {
                let ended = std::mem::replace(&mut path, prefix.to_vec());
                match &token {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) if !in_tests => {
                        written_paths(group.stream(), &[], paths)
                    }
                    _ => {}
                }
                in_tests = ended == ["mod"] && path == ["tests"];
                paths.extend((ended != prefix).then_some(ended));
            }
        }
        colons = 0;
    }
    paths.extend((path != prefix).then_some(path));
}

/// The file that a path written in `from` leads to, if it is one of the crate's.
fn resolve(from: &Module, path: &[String], sources: &Sources) -> Option<Module> {
    let mut module = from.clone();
    let is_child =
        |name: &String| sources.contains_key(&[from, std::slice::from_ref(name)].concat());
    if path.len() < 2 || !(["crate", "self", "super"].contains(&&*path[0]) || is_child(&path[0])) {
        return None;
    }
    for name in path {
        match name.as_str() {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ => module.push(name.clone()),
        }
    }
    while !sources.contains_key(&module) {
        module.pop()?;
    }
    Some(module)
}

/// By folder. An import counts between the two places in the innermost folder that has both files.
fn imports(sources: &Sources) -> BTreeMap<String, Imports> {
    let mut folders = BTreeMap::<String, Imports>::new();
    for (from, source) in sources {
        let mut paths = Vec::new();
        written_paths(source.parse().unwrap(), &[], &mut paths);
        for to in
            paths.iter().filter_map(|path| resolve(from, path, sources)).filter(|to| to != from)
        {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let place = |module: &Module| module.get(shared).map_or(OWN_FILE.into(), String::clone);
            let folder = folders.entry(from[..shared].join("/")).or_default();
            folder.entry(place(from)).or_default().insert(place(&to));
        }
    }
    folders
}

fn leads_back(imports: &Imports, start: &str) -> bool {
    let mut seen = BTreeSet::new();
    let mut to_visit = vec![start];
    while let Some(place) = to_visit.pop() {
        let imported = imports.get(place).into_iter().flatten();
        to_visit.extend(imported.map(String::as_str).filter(|&next| seen.insert(next)));
    }
    seen.contains(start)
}

fn kernels_in_queries(sources: &Sources) -> Vec<String> {
    let mut paths = Vec::new();
    for (_, source) in
        sources.iter().filter(|(file, _)| file.join("/").starts_with("solver/queries"))
    {
        written_paths(source.parse().unwrap(), &[], &mut paths);
    }
    let in_distance = |path: &Vec<String>| {
        let at = path.iter().position(|name| name == "distance").filter(|&at| at > 0)?;
        Some(path[at + 1..].join("::"))
    };
    let kernels = paths.iter().filter_map(in_distance);
    let kernels = kernels.filter(|path| !NO_KERNELS.iter().any(|name| path.starts_with(name)));
    kernels.map(|path| format!("src/solver: a query imports the kernel {path}")).collect()
}

fn faults(sources: &Sources) -> Vec<String> {
    let mut faults = kernels_in_queries(sources);
    for (folder, imports) in imports(sources) {
        let circle: Vec<_> = imports.keys().filter(|place| leads_back(&imports, place)).collect();
        if !circle.is_empty() {
            faults.push(format!("src/{folder}: a circle through {circle:?}"));
        }
        let rows = ROWS.iter().find(|(own, _)| *own == folder).map(|(_, rows)| rows);
        let row = |place: &str| rows?.iter().position(|row| row.split(' ').any(|own| own == place));
        for (from, to) in
            imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)))
        {
            if to == OWN_FILE {
                faults.push(format!("src/{folder}: {from} imports the folder's own file"));
            } else if rows.is_some() && row(to) <= row(from) {
                faults.push(format!("src/{folder}: {from} imports {to}, which is in no lower row"));
            }
        }
    }
    faults
}

#[test]
fn imports_go_downwards_and_never_in_a_circle() {
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut sources);
    assert!(imports(&sources)[""]["solver"].contains("distance"));
    assert_eq!(faults(&sources), [""; 0]);
}

#[test]
fn each_kind_of_fault_is_found_however_it_is_written() {
    let files = ["", "model", "model/board", "model/piece", "solver", "tour", "walk"];
    let cases = [
        ("solver/queries/path", "use crate::distance as all;", "the kernel"),
        ("solver/queries/path", "use crate::distance::{Field, tiles::Pair};", "the kernel tiles"),
        (
            "solver/queries/path",
            "fn f() { crate::distance::search_array() }",
            "the kernel search_array",
        ),
        ("model/board", "use crate::{solver::Solver};", "model imports solver"),
        (
            "model/board",
            "fn f() { println!(\"{}\", crate::solver::name()) }",
            "model imports solver",
        ),
        ("model/board", "use super::super::solver;", "model imports solver"),
        ("tour", "use crate::walk::*;", "tour imports walk"),
        (
            "model/board",
            "use super::{piece::{self, Piece}};",
            r#"circle through ["board", "piece"]"#,
        ),
        ("model/board", "use super::Piece;", "board imports the folder's own file"),
        ("model/board", "use super::*;", "board imports the folder's own file"),
        ("tour", "use crate::*;", "tour imports the folder's own file"),
        ("tour", "use crate::Board;", "tour imports the folder's own file"),
    ];
    let module = |file: &str| file.split_terminator('/').map(String::from).collect::<Module>();
    let mut sound: Sources = files.iter().map(|file| (module(file), String::new())).collect();
    sound.insert(
        module("model/piece"),
        "use crate::model::{board::Board, board::Side,}; mod tests { use crate::solver; }".into(),
    );
    assert_eq!(faults(&sound), [""; 0]);
    for (file, source, words) in cases {
        let mut sources = sound.clone();
        sources.insert(module(file), source.into());
        let faults = faults(&sources);
        assert!(faults.iter().any(|fault| fault.contains(words)), "{source}: {faults:?}");
    }
}
