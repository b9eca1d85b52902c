use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::Value;

use super::fake::{Fake, leaf, node};
use crate::model::Node;
use crate::model::Role::{Button, ListBox};

fn snapshots(app: &Fake) -> PathBuf {
    app.home.path().join("state/snapshots")
}

/// A binary tree in which each node earns a ref and is named by the way to it.
fn branches(name: &str, depth: usize) -> Node {
    node(
        ListBox,
        name,
        (0..2).filter(|_| depth > 0).map(|side| branches(&format!("{name}{side}"), depth - 1)).collect(),
    )
}

fn refs_in(tree: &Value, found: &mut BTreeSet<(String, String)>) {
    found.extend(tree["ref_id"].as_str().map(|id| (tree["name"].as_str().unwrap().to_owned(), id.to_owned())));
    tree["children"].as_array().into_iter().flatten().for_each(|child| refs_in(child, found));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..super::seeded() })]

    #[test]
    fn a_drill_retires_exactly_the_refs_below_its_root(drills in prop::collection::vec((any::<prop::sample::Index>(), 0..4u8), 1..7)) {
        let app = Fake::new(vec![branches("n", 3)]);
        let (mut live, mut retired) = (BTreeSet::new(), BTreeSet::new());
        refs_in(&app.data(&["snapshot", "--skeleton"])["tree"], &mut live);
        for (pick, depth) in drills {
            let (root_name, root) = live.iter().nth(pick.index(live.len())).unwrap().clone();
            let below: BTreeSet<_>;
            (below, live) = live.into_iter().partition(|(name, _)| name.starts_with(&root_name) && *name != root_name);
            retired.extend(below);
            let drilled = app.data(&["snapshot", "--root", &root, "--max-depth", &depth.to_string()]);
            refs_in(&drilled["tree"], &mut live);
            prop_assert_eq!(&drilled["ref_count"], live.len());
        }
        for (name, id) in live {
            prop_assert_eq!(&app.data(&["get", &id, "--property", "title"])["value"], &name);
        }
        for (_, id) in retired {
            prop_assert_eq!(app.code(&["get", &id]), "STALE_REF");
        }
    }

    #[test]
    fn a_damaged_map_never_gives_another_element(cut in any::<prop::sample::Index>(), length in 1..200usize) {
        let app = Fake::new(["A", "B", "C"].map(|name| leaf(Button, name)).into());
        let id = app.data(&["snapshot"])["snapshot_id"].as_str().unwrap().to_owned();
        let file = snapshots(&app).join(&id).join("refmap.json");
        let mut bytes = fs::read(&file).unwrap();
        let start = cut.index(bytes.len());
        bytes.drain(start..bytes.len().min(start + length));
        fs::write(&file, bytes).unwrap();
        app.run(&["click", &format!("@{id}:e2")]);
        prop_assert!(app.sent.take().iter().all(|(address, _)| address == "B"));
    }
}

#[test]
fn a_map_of_format_1_opens() {
    let app = Fake::new(vec![leaf(Button, "A")]);
    let id = app.data(&["snapshot"])["snapshot_id"].as_str().unwrap().to_owned();
    let file = snapshots(&app).join(&id).join("refmap.json");
    serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap();
    let stored = concat!(
        r#"[{"version":1,"app":{"name":"fake","pid":7,"instance":"1","handle":"fake"},"window":null,"issued":1,"drills":[],"retired":[]}"#,
        "\n",
        r#",{"number":1,"is":{"at":"A","role":"button","name":"A"}}"#,
        "\n]\n"
    );
    fs::write(&file, stored).unwrap();
    assert_eq!(app.data(&["get", &format!("@{id}:e1")])["value"], "A");
    fs::write(&file, stored.replace(r#""version":1"#, r#""version":2"#)).unwrap();
    assert_eq!(app.code(&["get", &format!("@{id}:e1")]), "SNAPSHOT_NOT_FOUND");
}

#[test]
fn past_128_snapshots_the_newest_96_are_kept() {
    let app = Fake::new(vec![leaf(Button, "A")]);
    let oldest = app.ref_of("A");
    let folder = fs::read_dir(snapshots(&app)).unwrap().next().unwrap().unwrap().path();
    fs::File::open(folder).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let newest = (0..128).map(|_| app.ref_of("A")).last().unwrap();
    assert_eq!(fs::read_dir(snapshots(&app)).unwrap().count(), 96);
    assert_eq!(app.code(&["get", &oldest]), "SNAPSHOT_NOT_FOUND");
    app.data(&["get", &newest]);
}
